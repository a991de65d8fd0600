"""A model's figures, with a plain statement of the rows that they come from."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from strate.arrays import Array
from strate.cli import terminal
from strate.data.dataset import Part
from strate.data.targets import as_columns, as_labels, class_indices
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
    part, source, held_out = rows_to_score(model.provenance, part, part.fingerprint())
    targets = _targets(model, part)
    predict = model.predict if model.task == "regression" else model.predict_proba
    metrics = measure(model.task, predict(part.X, threads=threads), targets)
    unknown = int((targets < 0).sum()) if model.task == "classification" else 0
    return Score(metrics, part, source, held_out, unknown)


def measure(task: str, answers: Array, targets: Array) -> Metrics:
    """`answers` are values or probabilities. A class index of -1 counts as a mistake."""
    if task == "regression":
        return _regression_metrics(answers.reshape(targets.shape), targets)
    if task == "classification":
        known = np.flatnonzero(targets >= 0)
        right, of_the_truth = answers.argmax(axis=1) == targets, answers[known, targets[known]]
    else:
        right = ((answers >= 0.5) == targets).all(axis=1)
        of_the_truth = np.where(targets == 1, answers, 1 - answers)
    log_loss = abs(np.log(np.maximum(of_the_truth, _LEAST_PROBABILITY, dtype=float)).mean())
    return {"accuracy": float(right.mean()), "log_loss": float(log_loss)}


def rows_to_score(
    origin: Provenance | None, part: Part, fingerprint: str
) -> tuple[Part, str, bool | None]:
    """Of the very rows that a model was trained from, only those that were held out."""
    count = len(part.X)
    if origin is None:
        return part, f"the {count:,} rows of {part.name}, which it may have been trained on", None
    if origin.fingerprint != fingerprint:
        return part, f"the {count:,} rows of {part.name}", True
    rows = np.flatnonzero(np.isin(np.arange(count), origin.held_out))
    if len(rows):
        return part.take(rows), f"{len(rows):,} rows of {part.name}, held out from training", True
    return part, f"the {count:,} training rows: no guide to new data", False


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


def _regression_metrics(predicted: Array, targets: Array) -> Metrics:
    errors = predicted - targets
    with np.errstate(all="ignore"):  # constant targets have no R²
        figures = {
            "rmse": np.sqrt(np.mean(errors**2)),
            "mae": np.mean(np.abs(errors)),
            "r2": np.mean(1 - np.mean(errors**2, axis=0) / (targets - targets[0]).var(axis=0)),
        }
    return {name: float(x) if math.isfinite(x) else None for name, x in figures.items()}
