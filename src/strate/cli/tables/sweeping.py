"""The runs of `strate sweep` on a table."""

import itertools
import math
import time
from typing import Any, NamedTuple

import numpy as np

from strate.cli import terminal
from strate.cli.scoring import Metrics, measure
from strate.cli.tables.fitting import TableRun, conclude, fit, fit_model
from strate.cli.tables.model import TableModel
from strate.cli.tables.problem import Problem
from strate.cli.tables.scoring import error_name
from strate.display import Table, counted, shown
from strate.errors import DataError, DivergenceError, SettingError
from strate.training.grid import MOST_RUNS
from strate.training.trials import label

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


def fit_best(
    problem: Problem, given: dict[str, Any], jobs: int | None
) -> tuple[TableRun, TableSweep]:
    """Choose on validation rows, then train on those too. The values to try are lists."""
    fixed = {name: x[0] if isinstance(x, list) else x for name, x in given.items()}
    grid, task = _grid(given), problem.target.task
    rng = np.random.default_rng(fixed["seed"])
    training, aside = problem.training.split(problem.target, _VALIDATION_SHARE, rng)
    if not len(aside):
        raise DataError(f"{len(training.y)} rows are too few to set any aside for comparing runs.")
    validation, start = problem.training.take(aside), time.perf_counter()
    runs: list[tuple[dict[str, Any], Metrics]] = []
    kept: TableModel | None = None
    best, lowest, failure = 0, math.inf, None
    try:
        with terminal.share_progress() as show:
            for varied in grid:
                try:
                    model, interrupted = fit_model(problem, training, fixed | varied, jobs, None)
                except DivergenceError as error:
                    failure = error
                    runs.append((varied, {}))
                    continue
                if interrupted:
                    raise KeyboardInterrupt
                metrics = measure(task, model.answers(validation.table), validation.y)
                if (figure := metrics[error_name(task)]) is not None and figure < lowest:
                    kept, best, lowest = model, len(runs), figure
                runs.append((varied, metrics))
                if show:
                    show(len(runs) / len(grid))
        if kept is None and failure:
            raise failure
        run = fit(problem, fixed | grid[best], jobs)
    except KeyboardInterrupt:
        if kept is None or best >= len(runs):
            raise
        run = conclude(problem._replace(training=training), kept, fixed | grid[best], 0, True)
    return run._replace(seconds=time.perf_counter() - start), TableSweep(runs, best, len(aside))


def _grid(given: dict[str, Any]) -> list[dict[str, Any]]:
    varied = {name: x for name, x in given.items() if isinstance(x, list) and len(x) > 1}
    varied = varied or {"learning_rate": given.get("learning_rate", _RATES)}
    if (count := math.prod(map(len, varied.values()))) > MOST_RUNS:
        raise SettingError(f"These values make {count:,} runs; the limit is {MOST_RUNS:,}.")
    return [dict(zip(varied, x, strict=True)) for x in itertools.product(*varied.values())]
