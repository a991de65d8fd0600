"""A perceptron's scores: by a matrix product, and as in training where the sign is in doubt."""

import threading

import numpy as np

from strate.arrays import Array, Rows, is_sparse, row_blocks
from strate.engine.blas import single_threaded_blas
from strate.engine.perceptron import Points
from strate.engine.threads import share_out
from strate.inputs import check_inputs
from strate.parameters import Architecture

#: The values in a pass that make another thread worth its while.
SHARED_WORK = 500_000


def unit_scores(X: Rows, weights: Array, biases: Array) -> Array:
    """A column for each unit. Every score is on the same side of zero as in training."""
    X = _checked(X, scan=False)
    with np.errstate(over="ignore", invalid="ignore"):
        if is_sparse(X):
            scores, largest = X @ weights.T + biases, _largest(X.data)
        else:
            scores, largest = _dense_scores(X, weights, biases)
        if not np.isfinite(largest):
            _checked(X)  # which names the value
        # A matrix product sums in its own order, which may move a score by this much.
        size = np.max(largest * np.abs(weights).sum(axis=1) + np.abs(biases))
        clear = np.abs(scores) > 2 * (X.shape[1] + 1) * np.finfo(float).eps * size
    if not clear.all():
        points = as_points(X[close := np.flatnonzero(~clear.all(axis=1))])
        scores[close] = np.column_stack(list(map(points.scores, weights, biases)))
    return np.asarray(scores)


@single_threaded_blas()  # its threads would meet after each block, at great cost on busy cores
def _dense_scores(X: Array, weights: Array, biases: Array) -> tuple[Array, float]:
    """With X's largest size. In blocks, so that X is read once and never copied whole."""
    scores, columns = np.empty((len(X), len(weights))), np.ascontiguousarray(weights.T)

    def multiply(rows: slice, _: threading.Event) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            np.matmul(X[rows].astype(float, copy=False), columns, out=scores[rows])
            scores[rows] += biases
        return _largest(X[rows])

    return scores, np.max(share_out(multiply, row_blocks(X), X.size // SHARED_WORK))


def _largest(values: Array) -> float:
    return float(np.maximum(-float(values.min(initial=0)), float(values.max(initial=0))))


def as_points(X: Rows) -> Points:
    X = _checked(X)
    return Points(X if not is_sparse(X) or X.has_sorted_indices else X.sorted_indices())


def _checked(X: Rows, *, scan: bool = True) -> Rows:
    shape = Architecture((X.shape[1], 1), (), "sigmoid", False, False, np.dtype(np.float64))
    return check_inputs(shape, X, scan=scan, shuffled=False)
