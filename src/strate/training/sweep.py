"""`strate.sweep`."""

import math
import warnings
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from strate import options
from strate.arrays import Rows
from strate.atomic import PathLike
from strate.display import counted
from strate.errors import DivergenceError, InterruptedWarning, SettingError
from strate.inputs import Examples, check_examples
from strate.maths.outputs import CLASSIFYING
from strate.network import Network
from strate.training import origins, states
from strate.training.api import check_validation, train
from strate.training.checkpoint import Checkpoint, State
from strate.training.grid import Candidate, candidates, redrawn
from strate.training.history import History
from strate.training.members import Member, train_members
from strate.training.scoring import score
from strate.training.settings import Settings, fresh_seed
from strate.training.trials import Sweep, Trial
from strate.training.workers import Workers


def sweep(
    network: Network,
    X: Rows,
    y: ArrayLike,
    *,
    validation: tuple[Any, ...],
    metric: str | None = None,
    baseline: bool = False,
    n_jobs: int | None = None,
    sample_weight: ArrayLike | None = None,
    on_trial: Callable[[Trial], object] | None = None,
    checkpoint: PathLike | None = None,
    **settings: Any,
) -> Sweep:
    """Train a copy of a network for each combination of the settings given as lists.

    A run that diverges stops, and is a row of the result. Ctrl-C ends the whole sweep with a
    warning, and the result has the runs that had finished.

    Args:
        validation: `(X, y)` or `(X, y, sample_weight)`, on which the best run is chosen.
        metric: "accuracy" or "loss". By default accuracy, where the network has one.
        baseline: Also train a network with no hidden layer, with the best run's settings.
        n_jobs: Runs at a time; by default one per core. It never changes the result. They are
            threads, unless `joblib.parallel_config` names another back end.
        on_trial: Called with each trial as it comes back.
        checkpoint: A file that keeps each finished run. The same sweep again does the others.
        settings: The options of `train`, and `hidden` (a width, or a tuple of them),
            `activation` and `init`. Any of these three, or a list of seeds, draws new starting
            weights from the run's seed. Otherwise each run starts from the network's own.
    """
    if not isinstance(network, Network):
        raise SettingError(f"sweep takes a Network first; got {type(network).__name__}.")
    metrics = ("accuracy", "loss") if network.output in CLASSIFYING else ("loss",)
    metric = metrics[0] if metric is None else options.choice("metric", metric, metrics)
    if n_jobs is not None and n_jobs != -1:
        options.whole("n_jobs", n_jobs)
    if (held_out := check_validation(network, validation)) is None:
        raise SettingError("A sweep chooses on validation data: pass validation=(X, y).")
    runner = _Runner(check_examples(network.architecture, X, y, sample_weight), held_out)
    if (kept := Checkpoint.at(checkpoint)) and settings.get("seed", Settings.seed) is None:
        settings["seed"] = kept.seed(fresh_seed())
    runs, baseline = candidates(network, settings), options.flag("baseline", baseline)
    names = _claim(kept, runs, runner) if kept else [""] * len(runs)

    finished: dict[int, Trial] = {}
    result = Sweep(tuple(runs[0].varied), [], metric)
    try:
        with warnings.catch_warnings(), Workers(runner, n_jobs) as workers:
            warnings.simplefilter("ignore", InterruptedWarning)  # that of a single run
            threads = workers.threads(len(runs))
            members = [_member(run, threads, name) for run, name in zip(runs, names, strict=True)]
            with closing(train_members(members, workers, kept)) as trials:
                for index, trial in trials:
                    finished[index] = trial
                    result.trials[:] = [finished[each] for each in sorted(finished)]
                    if on_trial is not None:
                        on_trial(trial)
            if baseline and (best := result.best):
                index = next(index for index, trial in finished.items() if trial is best)
                flat = _one_layer(network, runs[index].settings)
                member = _member(flat, workers.threads(1), f"one layer like {names[index]}")
                [(_, trial)] = train_members([member], workers, kept)
                result = replace(result, baseline=trial)
    except KeyboardInterrupt:
        result = replace(result, interrupted=True)
        message = f"Interrupted after {len(result)} of {counted(len(runs), 'run')}."
        warnings.warn(message, InterruptedWarning, stacklevel=2)
    finally:
        runner.stopped = True
    return result


@dataclass
class _Runner:
    examples: Examples
    validation: Examples
    #: Ctrl-C reaches the main thread alone. The others see this at the end of their epoch.
    stopped: bool = False

    def run(self, candidate: Candidate, threads: int | None) -> Trial:
        varied, network, settings = candidate
        settings = {"threads": threads} | settings
        callback = settings.pop("callback", None)

        def watch(history: History) -> object:
            return self.stopped or (callback and callback(history))

        X, y, weights = self.examples
        try:
            history = train(
                network,
                X,
                y,
                sample_weight=weights,
                validation=self.validation,
                callback=watch,
                **settings,
            )
        except DivergenceError as error:
            accuracy = math.nan if network.output in CLASSIFYING else None
            return Trial(varied, network, error.history, math.nan, accuracy)
        if history.stop_reason == "interrupted":
            raise KeyboardInterrupt
        loss, accuracy, _ = score(network, self.validation, settings["threads"])
        return Trial(varied, network, history, loss, accuracy)


def _member(candidate: Candidate, threads: int | None, name: str) -> Member[Trial]:
    def pack(trial: Trial) -> State:
        figures = [trial.loss] if trial.accuracy is None else [trial.loss, trial.accuracy]
        return {
            "parameters": states.pack_network(trial.network),
            "history": states.pack_history(trial.history),
            "figures": np.array(figures),
        }

    def unpack(state: State) -> Trial:
        network = states.unpack_network(candidate.network, state["parameters"])
        history = states.unpack_history(state["history"], candidate.checked_settings())
        classifies = network.output in CLASSIFYING
        loss, *accuracy = states.unpack_floats(state["figures"], 1 + classifies).tolist()
        return Trial(candidate.varied, network, history, loss, accuracy[0] if accuracy else None)

    return Member(name, partial(_Runner.run, candidate=candidate, threads=threads), pack, unpack)


def _claim(checkpoint: Checkpoint, runs: list[Candidate], runner: _Runner) -> list[str]:
    """Refuse the checkpoint of another sweep. Returns each run's name in it."""
    if any(run.settings.get("seed", Settings.seed) is None for run in runs):
        raise SettingError("A checkpoint cannot tell runs apart by a seed of None. List numbers.")
    each = [
        origins.of_settings(run.checked_settings())
        | origins.of_network(run.network)
        | {"the starting weights' digest": origins.digest(run.network.parameters)}
        for run in runs
    ]
    values = {name: [*dict.fromkeys(origin[name] for origin in each)] for name in each[0]}
    origin = {name: tried if len(tried) > 1 else tried[0] for name, tried in values.items()}
    origin |= origins.of_examples(runner.examples, runner.validation)
    checkpoint.claim("a sweep", origin, origins.of_settings(Settings()))
    # By the place of each value, which does not depend on the order of the keywords.
    varied = [name for name, tried in values.items() if len(tried) > 1]
    return [str([values[name].index(origin[name]) for name in varied]) for origin in each]


def _one_layer(network: Network, settings: dict[str, Any]) -> Candidate:
    flat = redrawn(network, settings.get("seed", Settings.seed), hidden=())
    return Candidate({}, flat, settings | {"dropout": 0.0})
