"""What targets ask for, and the link between class labels and output units."""

import numpy as np

from strate.arrays import Array
from strate.errors import DataError

TASKS = ("classification", "regression", "multilabel")
_FEW_CLASSES = 20


def infer_task(y: Array) -> str:
    if y.ndim == 2:
        if not _is_indicator(y):
            return "regression"
        return "classification" if _is_one_hot(y) else "multilabel"
    if y.dtype.kind in "Ub":
        return "classification"
    values = np.unique(y).astype(np.float64)
    if (values != np.floor(values)).any():
        return "regression"
    rows_each = len(y) / len(values)
    few = len(values) <= 2 or (len(values) <= _FEW_CLASSES and rows_each >= 2)
    numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    return "classification" if few or (numbered and rows_each >= 5) else "regression"


def as_labels(y: Array) -> Array:
    """One class label for each row."""
    if y.ndim == 1:
        return y
    if not _is_one_hot(y):
        raise DataError(
            f"Classification takes one label per row, or one-hot rows; y has shape {y.shape}."
        )
    return np.asarray(y.argmax(axis=1))


def as_columns(y: Array, task: str) -> Array:
    """One column of numbers for each output unit."""
    if y.dtype.kind == "U":
        raise DataError(f"The targets are text, but {task} needs numbers.")
    if task == "multilabel" and not _is_indicator(y):
        raise DataError("This task takes targets of 0 or 1, one column for each label.")
    return y.reshape(len(y), -1)


def class_indices(labels: Array, classes: Array) -> Array:
    """Each label's place among the classes, or -1 for one that is not there."""
    places = {label: place for place, label in enumerate(classes.tolist())}
    distinct, inverse = np.unique(labels, return_inverse=True)
    return np.asarray(np.array([places.get(label, -1) for label in distinct.tolist()])[inverse])


def _is_indicator(y: Array) -> bool:
    return y.dtype.kind != "U" and bool(((y == 0) | (y == 1)).all())


def _is_one_hot(y: Array) -> bool:
    return _is_indicator(y) and bool((y.sum(axis=1) == 1).all())
