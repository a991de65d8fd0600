"""One run of `strate train`, or the best of a sweep, and the account of it."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from strate.analysis.diagnosis import Finding
from strate.arrays import Array
from strate.cli import recipe, signals, terminal
from strate.cli.diagnosing import find_faults
from strate.cli.problem import Problem, examples
from strate.cli.scoring import Score, check_fit, score
from strate.display import Table, counted
from strate.errors import DivergenceError
from strate.model import Model
from strate.storage.networks import describe
from strate.training import History, train
from strate.training.trials import Sweep, Trial


class ArrayRun(NamedTuple):
    problem: Problem
    model: Model
    settings: dict[str, Any]
    history: History
    #: None if training diverged.
    score: Score | None
    findings: list[Finding]
    sweep: Sweep | None = None

    @property
    def interrupted(self) -> bool:
        return self.sweep.interrupted if self.sweep else self.history.stop_reason == "interrupted"

    def failure(self) -> str:
        return (
            "Every run diverged; these findings are for the last."
            if self.sweep
            else "Training diverged."
        )

    def record(self) -> dict[str, Any]:
        """What the model file keeps. It has no timings, so that one command gives one file."""
        validation = self.problem.validation
        return {
            "data": self.problem.training.name,
            "training_rows": len(self.problem.training.X),
            "validation_rows": len(validation.X) if validation else 0,
            "settings": self.settings,
            "epochs": self.history.epochs,
            "best_epoch": self.history.best_epoch,
            "stop_reason": self.history.stop_reason,
            "scored_on": self.score and self.score.source,
            "metrics": self.score and self.score.metrics,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.model.task,
            "network": describe(self.model.network),
            **self.record(),
            **(self.score.as_json() if self.score else {}),
            "findings": [vars(each) for each in self.findings],
            "seconds": self.history.seconds,
            "loss": list(map(_finite, self.history.loss)),
            "validation_loss": list(map(_finite, self.history.validation_loss)),
            **(_sweep_json(self.sweep) if self.sweep else {}),
        }

    def sweep_table(self, sweep: Sweep) -> Table:
        rows = self.problem.validation or self.problem.training
        kind = "validation" if self.problem.validation else "training"
        caption = f"{counted(len(sweep), 'run')}, compared on {len(rows.X):,} {kind} rows"
        return sweep.table()._replace(caption=caption)

    def as_facts(self) -> dict[str, str]:
        network, history, problem = self.model.network, self.history, self.problem
        rows = f"{len(problem.training.X):,} rows to train on"
        ending = f"{counted(history.epochs, 'epoch')} in {history.seconds:.1f} s"
        if history.resumed:
            ending += f"; {history.resumed:,} from the checkpoint"
        if problem.validation:
            chosen = "run" if self.sweep else "epoch"
            rows += f", {len(problem.validation.X):,} to choose the best {chosen}"
        if self.score and history.best_epoch and history.settings.patience:
            ending += f"; kept epoch {history.best_epoch:,}"
        layers = ["-".join(map(str, network.sizes)), *dict.fromkeys(network.activations)]
        layers += ["normalised"] * network.layer_norm + ["residual"] * network.residual
        classes = "" if problem.classes is None else f" into {len(problem.classes):,} classes"
        return {
            "Data": f"{problem.training.name}: {rows}",
            "Task": problem.task + classes,
            "Network": f"{', '.join(layers)}, {network.n_parameters:,} parameters",
            "Settings": terminal.listed(self.settings),
            "Trained": ending,
        }


def fit(
    problem: Problem,
    model: Model,
    given: dict[str, Any],
    threads: int | None,
    checkpoint: Path | None,
) -> ArrayRun:
    check_fit(model, problem.test)  # now, and not once the training is done
    settings = recipe.training_settings(
        given, model.network, len(problem.training.X), validated=problem.validation is not None
    )
    X, y = examples(model, problem.training)
    validation = examples(model, problem.validation) if problem.validation else None
    with terminal.warnings_as_notes(), terminal.epoch_progress(settings["epochs"]) as show:
        try:
            history = train(
                model.network,
                X,
                y,
                validation=validation,
                threads=threads,
                callback=show,
                checkpoint=checkpoint,
                **settings,
            )
        except DivergenceError as error:
            history = error.history
    return conclude(problem, model, settings, history, (X, y), threads)


def conclude(
    problem: Problem,
    model: Model,
    settings: dict[str, Any],
    history: History,
    trained_on: tuple[Array, Array],
    threads: int | None,
) -> ArrayRun:
    """Score and diagnose a trained model, and write its story into it."""
    signals.finishing()
    result = None if history.stop_reason == "diverged" else score(model, problem.test, threads)
    held_out = result.part if result and result.held_out else None
    findings = find_faults(model, trained_on, history, held_out)
    run = ArrayRun(problem, model, settings, history, result, findings)
    model.provenance = problem.provenance._replace(details=run.record())
    return run


def _sweep_json(sweep: Sweep) -> dict[str, Any]:
    def row(trial: Trial) -> dict[str, Any]:
        return {
            "settings": trial.settings,
            "diverged": trial.diverged,
            "epochs": trial.history.epochs,
            "validation_accuracy": _finite(trial.accuracy),
            "validation_loss": _finite(trial.loss),
        }

    return {
        "runs": [row(trial) for trial in sweep],
        "best": sweep.best and row(sweep.best),
        "baseline": sweep.baseline and row(sweep.baseline),
    }


def _finite(number: float | None) -> float | None:
    """JSON has no NaN and no infinity."""
    return number if number is not None and math.isfinite(number) else None
