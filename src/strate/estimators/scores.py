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
        product, largest = (
            (X @ weights.T, _largest(X.data)) if is_sparse(X) else _product(X, weights)
        )
        if not np.isfinite(largest):
            _checked(X)  # which names the value
        scores = product + biases
        # A matrix product sums in its own order, which may move a score by this much.
        sizes = largest * np.abs(weights).sum(axis=1) + np.abs(biases)
        clear = np.abs(scores) > 2 * (X.shape[1] + 1) * np.finfo(float).eps * sizes
    if not clear.all():
        points = as_points(X[close := np.flatnonzero(~clear.all(axis=1))])
        scores[close] = np.column_stack(list(map(points.scores, weights, biases)))
    return np.asarray(scores)


@single_threaded_blas()  # its threads would meet after each block, at great cost on busy cores
def _product(X: Array, weights: Array) -> tuple[Array, float]:
    """With X's largest size. In blocks, so that X is read once and never copied whole."""
    product, columns = np.empty((len(X), len(weights))), np.ascontiguousarray(weights.T)

    def multiply(rows: slice, _: threading.Event) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            np.matmul(X[rows].astype(float, copy=False), columns, out=product[rows])
        return _largest(X[rows])

    return product, np.max(share_out(multiply, row_blocks(X), X.size // SHARED_WORK))


def _largest(values: Array) -> float:
    return float(np.maximum(-float(values.min(initial=0)), float(values.max(initial=0))))


def as_points(X: Rows) -> Points:
    X = _checked(X)
    return Points(X if not is_sparse(X) or X.has_sorted_indices else X.sorted_indices())


def _checked(X: Rows, *, scan: bool = True) -> Rows:
    shape = Architecture((X.shape[1], 1), (), "sigmoid", False, False, np.dtype(np.float64))
    return check_inputs(shape, X, scan=scan, shuffled=False)
