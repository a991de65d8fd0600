"""A table model's figures, beside those of its baselines."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli import terminal
from strate.cli.scoring import Measurement, Metrics, Score, held_out_from, measure, rows_to_score
from strate.cli.tables.baselines import Linear
from strate.cli.tables.labelled import Fingerprint, Labelled, LabelledFile, joined
from strate.cli.tables.model import TableModel
from strate.data.dataset import Part
from strate.data.tables.digests import count_seen
from strate.data.tables.joining import rows_to_hold
from strate.data.tables.streams.settling import Settler

# A table with few columns repeats itself by chance, so repeats are reported and not removed.
_NOTABLE_REPEATS, _MOSTLY_REPEATS = 0.05, 0.5


class TableScore(NamedTuple):
    score: Score
    #: Those that were scored, or a sample of them if they are many; and the answers for these.
    rows: Labelled
    answers: Array
    #: The metrics of "constant" and "linear" on the same rows, where they are known.
    baselines: dict[str, Metrics]

    @property
    def n_rows(self) -> int:
        return len(self.score.part.X)

    def as_json(self) -> dict[str, Any]:
        return self.score.as_json() | {"baselines": self.baselines}

    def as_facts(self) -> dict[str, str]:
        rivals = (f"{name + ':':9} {terminal.listed(x)}" for name, x in self.baselines.items())
        return self.score.as_facts() | ({"Baselines": "\n".join(rivals)} if self.baselines else {})


class Exam(NamedTuple):
    """Settled rows to score, and what can be said of them."""

    pieces: Iterable[Labelled]
    n_rows: int
    source: str
    held_out: bool | None
    #: False if they were picked from the training file.
    whole: bool


def exam_of_file(model: TableModel, given: LabelledFile, settler: Settler) -> Exam:
    """This takes a pass, since only the last row tells whether it is the training file."""
    origin, fingerprint, picked = model.provenance, Fingerprint(), []
    for rows in given.settled(settler):
        if origin:
            places = origin.held_out - fingerprint.n_rows
            picked.append(rows.take(np.unique(places[(places >= 0) & (places < len(rows.y))])))
        fingerprint.add(rows.digests(model.schema))
    count = fingerprint.n_rows
    chosen, source, held_out = rows_to_score(origin, given.name, count, str(fingerprint))
    if chosen is not None:
        return Exam(picked, len(chosen), source, held_out, whole=False)
    again = given.settled(Settler(model.schema, given.inputs))
    return Exam(again, count, source, held_out, whole=True)


def exam_of_held_out(model: TableModel, rows: Labelled) -> Exam:
    pieces = rows.settled(Settler(model.schema, rows.table), model.target.n_outputs)
    return Exam(pieces, len(rows.y), held_out_from(rows.name, len(rows.y)), True, whole=False)


def score(model: TableModel, exam: Exam, training: Labelled | None = None) -> TableScore:
    """The linear baseline is fitted now, so it needs the `training` rows."""
    task, schema = model.target.task, model.schema
    linear = None if training is None else Linear(model.target, schema, training)
    known = {"model": True, "constant": model.constant is not None, "linear": bool(linear)}
    figures = {name: Measurement(task) for name in known if known[name]}
    n_kept = min(exam.n_rows, rows_to_hold(len(schema.columns) + model.target.n_outputs))
    places = np.sort(np.random.default_rng(0).choice(exam.n_rows, n_kept, replace=False))
    sample, sampled_answers, seen, unknown = [], [], np.zeros(2, int), 0
    for rows in (rows for rows in exam.pieces if len(rows.y)):
        figures["model"].add(answers := model.answers(rows.table), rows.y)
        if model.constant is not None:
            figures["constant"].add(np.broadcast_to(model.constant, answers.shape), rows.y)
        if linear:
            figures["linear"].add(linear.answers(rows.table), rows.y)
        if model.seen is not None:
            seen += count_seen(rows.digests(schema), model.seen)
        unknown += 0 if task == "regression" else int((rows.y < 0).sum())
        here, later = np.split(places, [places.searchsorted(len(rows.y))])
        sample.append(rows.take(here))
        sampled_answers.append(answers[here])
        places = later - len(rows.y)
    source, held_out, repeats = exam.source, exam.held_out, seen[0] / max(1, seen[1])
    if held_out and repeats >= _NOTABLE_REPEATS:
        source += f"; {repeats:.0%} of them repeat a training row"
        if repeats >= _MOSTLY_REPEATS and exam.whole:
            held_out = None
    metrics = {name: measurement.metrics() for name, measurement in figures.items()}
    part = Part(sample[0].name, np.empty((exam.n_rows, 0)), None)
    result = Score(metrics.pop("model"), part, source, held_out, unknown)
    return TableScore(result, joined(sample), np.vstack(sampled_answers), metrics)


def error_name(task: str) -> str:
    """The metric that training lowers."""
    return "rmse" if task == "regression" else "log_loss"


def error_of(model: TableModel, rows: Labelled) -> float:
    task = model.target.task
    return measure(task, model.answers(rows.table), rows.y)[error_name(task)] or 0.0
