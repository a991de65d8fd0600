"""The runs of `strate sweep` on a table."""

import math
import time
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from strate.archive import Archive
from strate.atomic import PathLike
from strate.cli import terminal
from strate.cli.scoring import Metrics, measure
from strate.cli.tables.fitting import TableRun, conclude, fit, fit_model
from strate.cli.tables.model import TableModel
from strate.cli.tables.problem import Problem
from strate.cli.tables.scoring import error_name
from strate.display import Table, counted, shown
from strate.errors import DataError, DivergenceError
from strate.storage.ensembles import pack_ensemble, unpack_ensemble
from strate.training import History
from strate.training.checkpoint import Checkpoint, State
from strate.training.grid import combinations
from strate.training.members import Member, train_members
from strate.training.states import unpack_floats
from strate.training.trials import label
from strate.training.workers import Workers, on_dask

_VALIDATION_SHARE = 0.2
#: To try when no flag has several values.
_RATES = [0.1, 0.03, 0.01, 0.003, 0.001]


class TableSweep(NamedTuple):
    #: The values tried, and their metrics on the validation rows: none if the run diverged.
    runs: list[tuple[dict[str, Any], Metrics]]
    best: int
    n_rows: int

    def table(self) -> Table:
        varied, figures = self.runs[self.best]
        rows = [
            [
                *map(label, settings.values()),
                *(shown(metrics[name]) if metrics else "–" for name in figures),
                "best" if place == self.best else "" if metrics else "diverged",
            ]
            for place, (settings, metrics) in enumerate(self.runs)
        ]
        header = [name.replace("_", " ") for name in (*varied, *figures, "")]
        caption = f"{counted(len(rows), 'run')}, compared on {self.n_rows:,} validation rows"
        return Table(header, rows, caption, self.best)

    def as_json(self) -> dict[str, Any]:
        runs = [
            {"settings": settings, "diverged": not metrics}
            | {f"validation_{name}": figure for name, figure in metrics.items()}
            for settings, metrics in self.runs
        ]
        return {"runs": runs, "best": runs[self.best]}


class _Outcome(NamedTuple):
    #: On the validation rows. Empty if the run diverged.
    metrics: Metrics
    #: The message of its divergence.
    failure: str = ""
    #: None if it diverged.
    model: TableModel | None = None


def fit_best(
    problem: Problem, given: dict[str, Any], jobs: int | None, path: PathLike | None = None
) -> tuple[TableRun, TableSweep]:
    """Choose on validation rows, then train on those too. The values to try are lists."""
    fixed = {name: x[0] if isinstance(x, list) else x for name, x in given.items()}
    grid, error = _grid(given), error_name(problem.target.task)
    rng = np.random.default_rng(fixed["seed"])
    training, aside = problem.training.split(problem.target, _VALIDATION_SHARE, rng)
    if not len(aside):
        raise DataError(f"{len(training.y)} rows are too few to set any aside for comparing runs.")
    contest = problem._replace(training=training, test=problem.training.take(aside))
    if checkpoint := Checkpoint.at(path):
        checkpoint.claim("a sweep on a table", given | _origin(problem))
    start, runs = time.perf_counter(), dict[int, Metrics]()
    kept: TableModel | None = None
    best, failure = (math.inf, 0), ""
    try:
        # Here the runs take turns, since each fills the cores with its own networks.
        with Workers(contest, 1) as workers, terminal.share_progress() as show:
            threads = 1 if on_dask() else jobs
            members = [
                _member(place, fixed | each, threads, contest) for place, each in enumerate(grid)
            ]
            with closing(train_members(members, workers, checkpoint)) as outcomes:
                for place, outcome in outcomes:
                    runs[place], failure = outcome.metrics, outcome.failure or failure
                    figure = outcome.metrics.get(error)
                    if figure is not None and (figure, place) < best:
                        kept, best = outcome.model, (figure, place)
                    if show:
                        show(len(runs) / len(grid))
        if failure and best[0] == math.inf:
            raise DivergenceError(failure, History(), 0, math.nan)
        run = fit(problem, fixed | grid[best[1]], jobs, checkpoint and checkpoint.part("best"))
    except KeyboardInterrupt:
        if kept is None:
            raise
        run = conclude(problem._replace(training=training), kept, fixed | grid[best[1]], 0, True)
    places = sorted(runs)
    table = TableSweep([(grid[at], runs[at]) for at in places], places.index(best[1]), len(aside))
    return run._replace(seconds=time.perf_counter() - start), table


def _member(
    place: int, settings: dict[str, Any], threads: int | None, contest: Problem
) -> Member[_Outcome]:
    def pack(outcome: _Outcome) -> State:
        model = outcome.model
        figures = [np.array([] if x is None else [x]) for x in outcome.metrics.values()]
        return {
            "metrics": dict(zip(outcome.metrics, figures, strict=True)),
            "failure": outcome.failure,
            "estimator": model and pack_ensemble(model.ensemble, model.arguments)._asdict(),
            "constant": model and model.constant,
        }

    def unpack(state: State) -> _Outcome:
        metrics = {
            name: float(x.item()) if x.size else None for name, x in state["metrics"].items()
        }
        if state["estimator"] is None:
            return _Outcome(metrics, str(state["failure"]))
        ensemble, arguments = unpack_ensemble(Archive(**state["estimator"]))
        constant = unpack_floats(state["constant"], contest.target.n_outputs)
        model = TableModel(
            ensemble, arguments, contest.target, contest.provenance, constant, contest.seen, threads
        )
        return _Outcome(metrics, model=model)

    return Member(f"run {place}", partial(_try, settings, threads), pack, unpack)


def _try(settings: dict[str, Any], threads: int | None, contest: Problem) -> _Outcome:
    try:
        model, interrupted = fit_model(contest, contest.training, settings, threads, None)
    except DivergenceError as error:
        return _Outcome({}, str(error))
    if interrupted:
        raise KeyboardInterrupt
    answers = model.answers(contest.test.table)
    return _Outcome(measure(contest.target.task, answers, contest.test.y), model=model)


def _origin(problem: Problem) -> dict[str, Any]:
    fingerprint, held_out, _ = problem.provenance
    return {name: names for name, names in problem.selections.items() if names} | {
        "target": problem.target.column.name,
        "task": problem.target.task,
        "the table's digest": fingerprint[:16],
        "the number of rows held out": len(held_out),
    }


def _grid(given: dict[str, Any]) -> list[dict[str, Any]]:
    varied = {name: x for name, x in given.items() if isinstance(x, list) and len(x) > 1}
    return combinations(varied or {"learning_rate": given.get("learning_rate", _RATES)})
