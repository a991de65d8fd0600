"""A model's figures, with a plain statement of the rows that they come from."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from strate.arrays import Array
from strate.cli import terminal
from strate.data.dataset import Part
from strate.data.targets import as_columns, as_labels, class_indices
from strate.errors import DataError
from strate.model import Model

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
    part, source, held_out = _rows_to_score(model, part)
    targets, unknown = _targets(model, part), 0
    if model.task == "regression":
        predicted = model.predict(part.X, threads=threads).reshape(targets.shape)
        return Score(_regression_metrics(predicted, targets), part, source, held_out, 0)
    chances = model.predict_proba(part.X, threads=threads)
    if model.task == "classification":
        known = np.flatnonzero(targets >= 0)
        unknown = len(targets) - len(known)
        right, of_the_truth = chances.argmax(axis=1) == targets, chances[known, targets[known]]
    else:
        right = ((chances >= 0.5) == targets).all(axis=1)
        of_the_truth = np.where(targets == 1, chances, 1 - chances)
    log_loss = abs(np.log(np.maximum(of_the_truth, _LEAST_PROBABILITY, dtype=float)).mean())
    metrics: Metrics = {"accuracy": float(right.mean()), "log_loss": float(log_loss)}
    return Score(metrics, part, source, held_out, unknown)


def _rows_to_score(model: Model, part: Part) -> tuple[Part, str, bool | None]:
    count, origin = len(part.X), model.provenance
    if origin is None:
        return part, f"the {count:,} rows of {part.name}, which it may have been trained on", None
    if origin.fingerprint != part.fingerprint():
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
