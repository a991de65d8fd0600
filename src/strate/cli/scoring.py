"""A model's figures, with a plain statement of the rows that they come from."""

import math
from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from strate.arrays import Array
from strate.cli import terminal
from strate.data.dataset import Part
from strate.data.targets import as_columns, as_labels, class_indices
from strate.display import counted
from strate.errors import DataError
from strate.model import Model, Provenance

Metrics: TypeAlias = dict[str, float | None]

# One confident mistake must not make the loss infinite.
_LEAST_PROBABILITY = 1e-15


class Score(NamedTuple):
    metrics: Metrics
    #: The rows scored.
    part: Part
    #: Where the rows come from, in words.
    source: str
    #: False for training rows; None when the model does not record what it was trained on.
    held_out: bool | None
    #: Rows whose label the model has no output for. They count as wrong.
    unknown_labels: int

    def as_json(self) -> dict[str, Any]:
        about = {name: getattr(self, name) for name in ("source", "held_out", "unknown_labels")}
        return {"metrics": self.metrics, "scored_on": {"rows": len(self.part.X), **about}}

    def as_facts(self) -> dict[str, str]:
        facts = {"Scored on": self.source, "Result": terminal.listed(self.metrics)}
        if self.unknown_labels:
            facts["Note"] = f"{self.unknown_labels:,} rows have a label that training never saw"
        return facts


def check_fit(model: Model, part: Part) -> None:
    """Refuse rows that the model could not be scored on."""
    model.transform(part.X)
    _targets(model, part)


def score(model: Model, part: Part, threads: int | None) -> Score:
    origin, count = model.provenance, len(part.X)
    rows, source, held_out = rows_to_score(origin, part.name, count, part.fingerprint())
    part = part if rows is None else part.take(rows)
    targets = _targets(model, part)
    predict = model.predict if model.task == "regression" else model.predict_proba
    metrics = measure(model.task, predict(part.X, threads=threads), targets)
    unknown = int((targets < 0).sum()) if model.task == "classification" else 0
    return Score(metrics, part, source, held_out, unknown)


def measure(task: str, answers: Array, targets: Array) -> Metrics:
    measurement = Measurement(task)
    measurement.add(answers, targets)
    return measurement.metrics()


class Measurement:
    """Metrics of rows that come a few at a time."""

    def __init__(self, task: str) -> None:
        self._task, self._n_rows = task, 0
        self._sums: defaultdict[str, Any] = defaultdict(lambda: np.float64(0))
        self._origin: Array | None = None

    def add(self, answers: Array, targets: Array) -> None:
        """`answers` are values or probabilities. A class index of -1 counts as a mistake."""
        self._n_rows += len(targets)
        terms = self._of_values if self._task == "regression" else self._of_labels
        with np.errstate(all="ignore"):
            for name, values in terms(answers, targets).items():
                self._sums[name] = self._sums[name] + values.sum(axis=0)

    def metrics(self) -> Metrics:
        mean = {name: total / self._n_rows for name, total in self._sums.items()}
        with np.errstate(all="ignore"):  # constant targets have no R²
            if self._task == "regression":
                variance = mean["target squared"] - mean["target"] ** 2
                figures = {
                    "rmse": np.sqrt(np.mean(mean["error squared"])),
                    "mae": np.mean(mean["error"]),
                    "r2": np.mean(1 - mean["error squared"] / variance),
                }
            else:
                figures = {"accuracy": mean["right"], "log_loss": abs(mean["log"] / mean["known"])}
        return {name: float(x) if math.isfinite(x) else None for name, x in figures.items()}

    def _of_values(self, answers: Array, targets: Array) -> dict[str, Array]:
        errors = np.abs(answers.reshape(targets.shape) - targets)
        if self._origin is None:  # from one of the targets, a large offset costs no precision
            self._origin = targets[0]
        shifted = targets - self._origin
        return {
            "error": errors,
            "error squared": errors**2,
            "target": shifted,
            "target squared": shifted**2,
        }

    def _of_labels(self, answers: Array, targets: Array) -> dict[str, Array]:
        if self._task == "classification":
            known = np.flatnonzero(targets >= 0)
            right, of_the_truth = answers.argmax(axis=1) == targets, answers[known, targets[known]]
        else:
            right = ((answers >= 0.5) == targets).all(axis=1)
            of_the_truth = np.where(targets == 1, answers, 1 - answers).ravel()
        logs = np.log(np.maximum(of_the_truth, _LEAST_PROBABILITY, dtype=float))
        return {"right": right, "log": logs, "known": np.ones(len(logs))}


def rows_to_score(
    origin: Provenance | None, name: str, count: int, fingerprint: str
) -> tuple[Array | None, str, bool | None]:
    """Of the very rows that a model was trained from, only those held out. None stands for all."""
    if origin is None:
        return (
            None,
            f"the {counted(count, 'row')} of {name}, which it may have been trained on",
            None,
        )
    if origin.fingerprint != fingerprint:
        return None, f"the {counted(count, 'row')} of {name}", True
    rows = np.unique(origin.held_out[(origin.held_out >= 0) & (origin.held_out < count)])
    if len(rows):
        return rows, held_out_from(name, len(rows)), True
    return None, f"the {count:,} training rows: no guide to new data", False


def held_out_from(name: str, count: int) -> str:
    return f"{counted(count, 'row')} of {name}, held out from training"


def _targets(model: Model, part: Part) -> Array:
    if model.classes is None:
        columns = as_columns(part.targets, model.task).astype(np.float64)
        if (found := columns.shape[1]) != (wanted := model.network.sizes[-1]):
            raise DataError(f"The model predicts {wanted} targets; {part.name} has {found}.")
        return columns
    labels = as_labels(part.targets)
    indices = class_indices(labels, model.classes)
    if (indices < 0).all():
        raise DataError(
            f"No label in {part.name} is one of the model's classes: it has labels such as "
            f"{labels[0].item()!r}, and the model has {model.classes.tolist()[0]!r}."
        )
    return indices
