"""One run of `strate train`, and the account of it."""

import warnings
from typing import Any, NamedTuple

from strate.cli import recipe, terminal
from strate.cli.problem import Problem, examples
from strate.cli.scoring import Score, check_fit, score
from strate.errors import InterruptedWarning
from strate.model import Model
from strate.storage.networks import describe
from strate.training import History, train


class Run(NamedTuple):
    problem: Problem
    model: Model
    settings: dict[str, Any]
    history: History
    score: Score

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
            "scored_on": self.score.source,
            "metrics": self.score.metrics,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.model.task,
            "network": describe(self.model.network),
            **self.record(),
            **self.score.as_json(),
            "seconds": self.history.seconds,
            "loss": self.history.loss,
            "validation_loss": self.history.validation_loss,
        }

    def as_facts(self) -> dict[str, str]:
        network, history, problem = self.model.network, self.history, self.problem
        rows = f"{len(problem.training.X):,} rows to train on"
        ending = f"{history.epochs:,} epoch{'s' * (history.epochs != 1)} in {history.seconds:.1f} s"
        if problem.validation:
            rows += f", {len(problem.validation.X):,} to choose the best epoch"
            ending += f"; kept epoch {history.best_epoch:,}" if history.best_epoch else ""
        layers = ["-".join(map(str, network.sizes)), *dict.fromkeys(network.activations)]
        layers += ["normalised"] * network.layer_norm + ["residual"] * network.residual
        classes = "" if problem.classes is None else f" into {len(problem.classes):,} classes"
        return {
            "Data": f"{problem.training.name}: {rows}",
            "Task": problem.task + classes,
            "Network": f"{', '.join(layers)}, {network.n_parameters:,} parameters",
            "Settings": terminal.listed(self.settings),
            "Trained": ending,
        } | self.score.as_facts()


def fit(problem: Problem, model: Model, given: dict[str, Any], threads: int | None) -> Run:
    check_fit(model, problem.test)  # now, and not once the training is done
    settings = recipe.training_settings(
        given, model.network, len(problem.training.X), validated=problem.validation is not None
    )
    X, y = examples(model, problem.training)
    validation = examples(model, problem.validation) if problem.validation else None
    with warnings.catch_warnings(), terminal.epoch_progress(settings["epochs"]) as show:
        warnings.simplefilter("ignore", InterruptedWarning)  # the command says so in its own words
        history = train(
            model.network, X, y, validation=validation, threads=threads, callback=show, **settings
        )
    run = Run(problem, model, settings, history, score(model, problem.test, threads))
    model.provenance = problem.provenance._replace(details=run.record())
    return run
