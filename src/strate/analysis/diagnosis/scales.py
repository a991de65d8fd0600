"""Inputs and targets far from unit size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from strate.analysis.diagnosis.evidence import Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.arrays import Array, Rows, is_sparse

LARGE, SMALL, UNEVEN = 50, 0.01, 1_000
STANDARDISE = "Standardise the inputs: subtract each column's mean and divide by its deviation."


def unscaled_input(run: Evidence, names: Sequence[Any] | None) -> Finding | None:
    columns, sizes = column_sizes(run.sample.X)
    if not len(sizes):
        return None
    largest, lesser = sizes.max(), np.sort(sizes)[len(sizes) // 4]
    column = int(columns[sizes.argmax()])
    name = column if names is None else repr(str(list(names)[column]))
    if largest > (10 if largest > LARGE else UNEVEN) * lesser:
        message = (
            f"Column {name} has values of about {largest:.3g}, "
            f"and drowns out columns with values of about {lesser:.3g}."
        )
    elif not SMALL <= largest <= LARGE:
        message = (
            f"The largest input, column {name}, has values of about {largest:.3g}; "
            "starting weights and learning rates suit values near 1."
        )
    else:
        return None
    keep_zeros = "Standardise the inputs without centring: divide each column by its typical size."
    return Finding(
        "unscaled_input", message, keep_zeros if is_sparse(run.sample.X) else STANDARDISE
    )


def column_sizes(X: Rows) -> tuple[Array, Array]:
    """The columns that hold anything, and the mean size of their values other than zero."""
    if is_sparse(X):
        columns, places = np.unique(X.indices, return_inverse=True)
        totals, counts = np.bincount(places, np.abs(X.data)), np.bincount(places, X.data != 0)
    else:
        columns = np.arange(X.shape[1])
        totals, counts = np.abs(X).sum(axis=0, dtype=float), np.count_nonzero(X, axis=0)
    used = counts > 0
    return columns[used], totals[used] / counts[used]


def target_advice(run: Evidence) -> str | None:
    """What to do about a regression's targets, if they are far from unit size."""
    size = float(np.abs(run.sample.targets).mean(dtype=float))
    if run.network.output != "identity" or 0.1 < size < 10 or not size:
        return None
    return f"Standardise the targets, which are of size {size:.3g}."
