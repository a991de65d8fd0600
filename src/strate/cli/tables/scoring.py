"""A table model's figures, beside those of its baselines."""

from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli import terminal
from strate.cli.scoring import Metrics, Score, measure, rows_to_score
from strate.cli.tables.baselines import linear_answers
from strate.cli.tables.model import TableModel
from strate.cli.tables.problem import Labelled, fingerprint
from strate.data.dataset import Part
from strate.data.tables.digests import share_seen

# A table with few columns repeats itself by chance, so repeats are reported and not removed.
_NOTABLE_REPEATS, _MOSTLY_REPEATS = 0.05, 0.5


class TableScore(NamedTuple):
    score: Score
    rows: Labelled
    answers: Array
    #: The metrics of "constant" and "linear" on the same rows, where they are known.
    baselines: dict[str, Metrics]

    def as_json(self) -> dict[str, Any]:
        return self.score.as_json() | {"baselines": self.baselines}

    def as_facts(self) -> dict[str, str]:
        rivals = (f"{name + ':':9} {terminal.listed(x)}" for name, x in self.baselines.items())
        return self.score.as_facts() | ({"Baselines": "\n".join(rivals)} if self.baselines else {})


def score(model: TableModel, given: Labelled, training: Labelled | None = None) -> TableScore:
    """The linear baseline is fitted now, so it needs the `training` rows."""
    numbered = Part(given.name, np.arange(len(given.y)), given.y)
    digests = given.digests(model.schema)
    part, source, held_out = rows_to_score(model.provenance, numbered, fingerprint(digests))
    repeats = 0.0 if model.seen is None else share_seen(digests[part.X], model.seen)
    if held_out and repeats >= _NOTABLE_REPEATS:
        source += f"; {repeats:.0%} of them repeat a training row"
        if repeats >= _MOSTLY_REPEATS and len(part.X) == len(given.y):
            held_out = None
    rows, task = given.take(part.X), model.target.task
    answers, rivals = model.answers(rows.table), {}
    if model.constant is not None:
        rivals["constant"] = np.broadcast_to(model.constant, answers.shape)
    if training is not None:
        rivals["linear"] = linear_answers(model.target, model.schema, training, rows.table)
    baselines = {name: measure(task, rival, rows.y) for name, rival in rivals.items()}
    unknown = 0 if task == "regression" else int((rows.y < 0).sum())
    result = Score(measure(task, answers, rows.y), part, source, held_out, unknown)
    return TableScore(result, rows, answers, baselines)


def error_name(task: str) -> str:
    """The metric that training lowers."""
    return "rmse" if task == "regression" else "log_loss"


def error_of(model: TableModel, rows: Labelled) -> float:
    task = model.target.task
    return measure(task, model.answers(rows.table), rows.y)[error_name(task)] or 0.0
