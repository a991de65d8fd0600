"""Fitting an ensemble as the flags say, and the account of it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from strate.analysis.diagnosis import Finding
from strate.atomic import PathLike
from strate.cli import signals, terminal
from strate.cli.parsing import in_flags
from strate.cli.tables import summary
from strate.cli.tables.baselines import constant_answer
from strate.cli.tables.labelled import Labelled
from strate.cli.tables.model import TableModel
from strate.cli.tables.problem import Problem
from strate.cli.tables.reading import Flags
from strate.cli.tables.scoring import TableScore, exam_of_file, exam_of_held_out, score
from strate.cli.tables.stocking import stock_of
from strate.data.tables.streams.settling import Settler
from strate.engine.threads import thread_count
from strate.ensembles.learning import fit_table
from strate.ensembles.orders import Orders, checked_overrides, draw_seed
from strate.ensembles.recipe import OVERRIDES
from strate.ensembles.streaming.fitting import fit_streamed
from strate.errors import SettingError
from strate.training.checkpoint import Checkpoint

_OF_THE_NETWORK = ("activation", "init", "layer_norm", "residual")


class TableRun(NamedTuple):
    problem: Problem
    model: TableModel
    settings: dict[str, Any]
    result: TableScore
    findings: list[Finding]
    seconds: float
    interrupted: bool

    def record(self) -> dict[str, Any]:
        """What the model file keeps. It has no timings, so that one command gives one file."""
        return {
            "data": self.problem.training.name,
            "training_rows": self.problem.n_training,
            "settings": self.settings,
            "scored_on": self.result.score.source,
            "metrics": self.result.score.metrics,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            **account(self.problem, self.settings),
            **self.record(),
            **self.result.as_json(),
            "findings": [vars(each) for each in self.findings],
            "seconds": self.seconds,
        }

    def as_facts(self) -> dict[str, str]:
        problem, training = self.problem, self.problem.training
        how = f", streamed within {problem.budget}" * problem.streams(training)
        return {
            "Data": f"{training.name}: {problem.n_training:,} rows to train on{how}",
            "Model": self.model.description(),
            "Settings": terminal.listed(self.settings),
            "Trained": f"in {self.seconds:.1f} s",
        }


def account(problem: Problem, settings: dict[str, Any]) -> dict[str, Any]:
    """The part of the JSON that is known before training."""
    return summary.as_json(problem.target, problem.schema) | {
        "rows_without_target": problem.unlabelled,
        "streamed": problem.streams(problem.training),
        "notes": summary.notes(problem),
        "data": problem.training.name,
        "training_rows": problem.n_training,
        "settings": settings,
    }


def overrides(given: dict[str, Any], flags: Flags) -> dict[str, Any]:
    """All the settings that the user gave. One that the recipe cannot take is refused."""
    given = given | {name: flags[name] for name in _OF_THE_NETWORK if flags[name]}
    for name in given:
        if name not in (*OVERRIDES, "seed"):
            known = ", ".join(f"--{each.replace('_', '-')}" for each in OVERRIDES)
            raise SettingError(f"{name} has no effect on a table. Its recipe takes {known}.")
    return given


def fit_model(
    problem: Problem,
    rows: Labelled,
    settings: dict[str, Any],
    threads: int | None,
    progress: Callable[[float], None] | None,
    checkpoint: PathLike | Checkpoint | None = None,
) -> tuple[TableModel, bool]:
    """A model of these rows, and whether Ctrl-C cut it short."""
    target, arguments = problem.target, settings | problem.selections
    seed = settings["seed"]
    arguments["random_state"] = arguments.pop("seed")
    if "batch_size" in arguments:
        arguments["batch_size"] = arguments["batch_size"] or problem.n_training
    given, kept = checked_overrides(arguments), Checkpoint.at(checkpoint)
    orders = Orders(given, seed, thread_count(threads), progress or (lambda done: None), kept)
    if problem.streams(rows):
        stock = problem.stock or stock_of(rows, problem.schema, target, problem.budget, seed)
        ensemble, interrupted = fit_streamed(stock, orders)
        constant = stock.mean_answer()
    else:  # the same model as the estimator's with this random_state
        orders = orders._replace(seed=draw_seed(np.random.RandomState(seed)))
        selections = problem.selections
        ensemble, interrupted = fit_table(rows.table, rows.y, target.classes, orders, selections)
        constant = constant_answer(target, rows.y)
    model = TableModel(
        ensemble, arguments, target, problem.provenance, constant, problem.seen, threads
    )
    return model, interrupted


def fit(
    problem: Problem,
    settings: dict[str, Any],
    threads: int | None,
    checkpoint: PathLike | Checkpoint | None = None,
) -> TableRun:
    start = time.perf_counter()
    with terminal.share_progress() as show:
        model, interrupted = fit_model(
            problem, problem.training, settings, threads, show, checkpoint
        )
    return conclude(problem, model, settings, time.perf_counter() - start, interrupted)


def conclude(
    problem: Problem, model: TableModel, settings: dict[str, Any], seconds: float, interrupted: bool
) -> TableRun:
    """Score a trained model, and write its story into it."""
    signals.finishing()
    findings = [replace(each, advice=in_flags(each.advice)) for each in model.ensemble.findings]
    if given := problem.test_file:
        exam = exam_of_file(model, given, Settler(model.schema, given.inputs))
    else:
        exam = exam_of_held_out(model, problem.test)
    result = score(model, exam, problem.training)
    run = TableRun(problem, model, settings, result, findings, seconds, interrupted)
    provenance = problem.provenance._replace(details=run.record())
    return run._replace(model=model._replace(provenance=provenance))
