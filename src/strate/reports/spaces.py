"""Examples as points in a plane: that of the inputs, or that of a hidden layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from strate.analysis.hidden import hidden_index
from strate.arrays import Array, Rows
from strate.errors import DataError
from strate.inputs import as_numbers, check_finite, check_inputs
from strate.maths.outputs import CLASSIFYING
from strate.network import Network
from strate.reports.style import colour, legend, literal, marker, prepared

_GRID = 250
_MOST_POINTS = 2_000
_MOST_CLASSES = 72


def decision_regions(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    names: Sequence[str] = ("x1", "x2"),
    ax: Axes | None = None,
) -> Axes:
    """The class that a model predicts at each point of the plane, under the examples.

    Args:
        model: Anything with a `predict` that gives one class for each row of two inputs.
        names: What to call the two inputs.
    """
    points = as_numbers(X, "X")
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise DataError(f"Decision regions need rows of two inputs; X has shape {points.shape}.")
    check_finite(points, "X", np.dtype(float))
    labels = _labels(y, len(points))
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    margin = np.where(high > low, high - low, 1) * (0.3 if len(points) < 10 else 0.08)
    across, up = np.meshgrid(*np.linspace(low - margin, high + margin, _GRID).T)
    grid = np.column_stack([across.ravel(), up.ravel()])
    predicted = _labels(model.predict(grid), len(grid))
    classes = np.union1d(labels, predicted)
    if len(classes) > _MOST_CLASSES:
        raise DataError(f"Decision regions are for classes; there are {len(classes):,} values.")
    ax = prepared(ax, literal(names[0]), literal(names[1]))
    for index, label in enumerate(classes):
        if (region := (predicted == label).reshape(across.shape)).any():
            ax.contourf(across, up, region, [0.5, 1.5], colors=[colour(index)], alpha=0.2)
    rows = _some_rows(len(points))
    _scatter(ax, points[rows], labels[rows], classes)
    return ax


def hidden_space(
    network: Network, X: Rows, y: ArrayLike, *, layer: int | None = None, ax: Axes | None = None
) -> Axes:
    """Where a hidden layer puts the examples, marked by `y`: labels of any kind, or quantities.

    Args:
        layer: Counted from 1; by default the last hidden layer. Two units are drawn as they
            are, and more along the two directions in which they vary most.
    """
    index = hidden_index(network, layer)
    X = check_inputs(network.architecture, X)
    rows = _some_rows(X.shape[0])
    labels = _labels(y, X.shape[0])[rows]
    points = network.forward(X[rows]).a[index].astype(float)
    check_finite(points, f"Hidden layer {index + 1}", points.dtype)
    names = ["unit 1", "unit 2" if points.shape[1] > 1 else ""]
    if points.shape[1] > 2:
        left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        points, names = (left * spreads)[:, :2], ["principal component 1", "principal component 2"]
    points = np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
    ax = prepared(ax, *names)
    if network.output in CLASSIFYING:
        _scatter(ax, points, labels, np.unique(labels))
    else:
        dots = ax.scatter(
            points[:, 0], points[:, 1], c=labels, s=14, cmap="viridis", rasterized=True
        )
        ax.figure.colorbar(dots, ax=ax, label="target")
    return ax


def _scatter(ax: Axes, points: Array, labels: Array, classes: Array) -> None:
    size = np.clip(2_500 / len(points), 12, 90)
    entries: list[tuple[Artist, str]] = []
    for index, label in enumerate(classes):
        across, up = points[labels == label].T
        style: dict[str, Any] = {"color": colour(index), "marker": marker(index)}
        dots = ax.scatter(across, up, size, edgecolors="white", linewidths=0.3, zorder=3, **style)
        entries.append((dots, literal(label, 20)))
    legend(ax, entries, loc="center left", bbox_to_anchor=(1, 0.5))


def _labels(y: ArrayLike, count: int) -> Array:
    labels = np.asarray(y)
    if labels.shape not in ((count,), (count, 1)):
        raise DataError(f"Expected one label for each of {count:,} rows; got shape {labels.shape}.")
    return labels.reshape(count)


def _some_rows(count: int) -> Array:
    """More points than this would only hide one another."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, _MOST_POINTS), replace=False))
