"""Predictions beside the truth."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from strate.arrays import Array
from strate.errors import DataError
from strate.inputs import as_numbers
from strate.reports.style import BLUE, GREY, literal, prepared

_MOST_CLASSES = 20


def confusion_matrix(y: ArrayLike, predicted: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """How often each class is taken for each other, shaded by the share of the true class.

    Past 20 classes, those with the most mistakes are shown, and the others pooled.
    """
    pair = _paired(np.asarray(y), np.asarray(predicted))
    classes, indices = np.unique(pair, return_inverse=True)
    indices, names = indices.reshape(pair.shape), [literal(label, 16) for label in classes]
    if len(classes) > _MOST_CLASSES:
        mistakes = np.bincount(indices[:, indices[0] != indices[1]].ravel(), minlength=len(names))
        kept = np.sort(np.argsort(-mistakes, kind="stable")[: _MOST_CLASSES - 1])
        indices = np.where(np.isin(indices, kept), np.searchsorted(kept, indices), len(kept))
        names = [*(names[index] for index in kept), f"{len(names) - len(kept):,} others"]
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, tuple(indices), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    ax = prepared(ax, "predicted", "true")
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    size = min(10, 100 / len(names) + 1)
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.6 else "black"
        ax.text(column, row, counts[row, column], ha="center", va="center", color=ink, size=size)
    crowded = max(map(len, names)) * len(names) > 45
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(len(names)), names, minor=False, size=max(size, 8), **slant)
    ax.set_yticks(range(len(names)), names, size=max(size, 8))
    return ax


def residuals(y: ArrayLike, predicted: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Each error against its prediction. A good fit is a level band around zero."""
    truth, guess = _paired(as_numbers(y, "y"), as_numbers(predicted, "predicted")).astype(float)
    ax = prepared(ax, "predicted", "true − predicted")
    ax.axhline(0, color=GREY, linewidth=1)
    opacity = float(np.clip(20 / np.sqrt(len(truth)), 0.1, 0.8))
    ax.scatter(guess, truth - guess, 14, color=BLUE, alpha=opacity, linewidths=0, rasterized=True)
    return ax


def _paired(y: Array, predicted: Array) -> Array:
    if not y.size or y.shape[1:] not in ((), (1,)) or predicted.size != y.size:
        raise DataError(
            "y and predicted must each hold one value for each row; "
            f"got shapes {y.shape} and {predicted.shape}."
        )
    return np.stack([y.ravel(), predicted.ravel()])
