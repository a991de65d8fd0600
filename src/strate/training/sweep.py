"""`strate.sweep`."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from strate import options
from strate.arrays import Rows
from strate.display import counted
from strate.engine.threads import thread_count
from strate.errors import DivergenceError, InterruptedWarning, SettingError
from strate.inputs import Examples, check_examples
from strate.network import Network
from strate.training.api import check_validation, train
from strate.training.grid import Candidate, candidates, redrawn
from strate.training.history import History
from strate.training.scoring import score
from strate.training.settings import Settings
from strate.training.trials import Sweep, Trial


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
        settings: The options of `train`, and `hidden` (a width, or a tuple of them),
            `activation` and `init`. Any of these three, or a list of seeds, draws new starting
            weights from the run's seed. Otherwise each run starts from the network's own.
    """
    if not isinstance(network, Network):
        raise SettingError(f"sweep takes a Network first; got {type(network).__name__}.")
    metrics = ("accuracy", "loss") if network.output in ("softmax", "sigmoid") else ("loss",)
    metric = metrics[0] if metric is None else options.choice("metric", metric, metrics)
    if n_jobs is not None and n_jobs != -1:
        options.whole("n_jobs", n_jobs)
    if (held_out := check_validation(network, validation)) is None:
        raise SettingError("A sweep chooses on validation data: pass validation=(X, y).")
    runner = _Runner(check_examples(network.architecture, X, y, sample_weight), held_out)
    runs, baseline = candidates(network, settings), options.flag("baseline", baseline)

    finished: dict[int, Trial] = {}
    result = Sweep(tuple(runs[0].varied), [], metric)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InterruptedWarning)  # that of a single run
            for index, trial in runner.run_all(runs, n_jobs):
                finished[index] = trial
                result.trials[:] = [finished[each] for each in sorted(finished)]
                if on_trial is not None:
                    on_trial(trial)
            if baseline and (best := result.best):
                like_best = next(runs[at].settings for at, x in finished.items() if x is best)
                result = replace(result, baseline=runner.run(_one_layer(network, like_best)))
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

    def run_all(self, runs: list[Candidate], n_jobs: int | None) -> Iterable[tuple[int, Trial]]:
        from joblib import Parallel, delayed, parallel

        backend, configured = parallel.get_active_backend()
        n_jobs = min(backend.effective_n_jobs(n_jobs or configured or -1), len(runs))
        threads = max(1, thread_count(None) // n_jobs)
        # Results that come one by one survive Ctrl-C.
        return_as = "generator_unordered" if backend.supports_return_generator else "list"
        workers = Parallel(n_jobs, prefer="threads", batch_size=1, return_as=return_as)
        jobs = (delayed(self._numbered)(index, run, threads) for index, run in enumerate(runs))
        results: Iterable[tuple[int, Trial]] = workers(jobs)
        return results

    def run(self, candidate: Candidate, threads: int | None = None) -> Trial:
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
            accuracy = math.nan if network.output in ("softmax", "sigmoid") else None
            return Trial(varied, network, error.history, math.nan, accuracy)
        if history.stop_reason == "interrupted":
            raise KeyboardInterrupt
        loss, accuracy, _ = score(network, self.validation, settings["threads"])
        return Trial(varied, network, history, loss, accuracy)

    def _numbered(self, index: int, candidate: Candidate, threads: int) -> tuple[int, Trial]:
        return index, self.run(candidate, threads)


def _one_layer(network: Network, settings: dict[str, Any]) -> Candidate:
    flat = redrawn(network, settings.get("seed", Settings.seed), hidden=())
    return Candidate({}, flat, settings | {"dropout": 0.0})
