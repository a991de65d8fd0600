"""Whether data lies in a range that a network learns well from as it is."""

import math
from typing import NamedTuple

import numpy as np

from strate.arrays import Array, Rows, is_sparse
from strate.engine.threads import map_slices
from strate.inputs import check_finite


class Usual(NamedTuple):
    #: The most that a column's root mean square may be.
    size: float
    #: The least that its values may span, as a share of 1 or of the largest of them.
    span: float
    #: The furthest from zero that its mean may be, if that is also two deviations.
    offset: float = math.inf


#: Wide enough for measurements in centimetres and for small counts.
INPUTS = Usual(16, 0.05)
#: By output. Learning an offset takes most of a default fit on a few hundred rows.
TARGETS = {"identity": Usual(10, 0.5, offset=3), "exp": Usual(10, 0.25)}
#: A column that is mostly zero is judged by its largest value. This is below a pixel's 1/255.
TINY = 1e-3
#: Fewer rows than this say little about the data that they come from.
FEW_ROWS = 10
_SAMPLE_ROWS = 256
_SLICE_BYTES = 1 << 20
# Beside other columns, one this much smaller is rounding error, such as PCA's last components.
_ROUNDING = 1e-12


def is_usual(X: Rows, usual: Usual) -> bool:
    """Refuses values that are not finite, so that X is read once for both purposes."""
    n_rows = X.shape[0]
    with np.errstate(over="ignore"):
        sizes = np.sqrt(column_squares(X) / n_rows)
    if not sizes.max() <= usual.size:
        check_finite(X.data if is_sparse(X) else X, "X", np.dtype(np.float64))
        return False
    if n_rows < FEW_ROWS:
        return not 0 < sizes.max() < TINY
    if sizes.max() > usual.offset and _off_centre(X, usual).any():
        return False
    # A column spans at least as much as a sample of it, so a sample clears most of them.
    floor = _ROUNDING * sizes.max()
    suspects = _narrow(X[:: n_rows // _SAMPLE_ROWS + 1], usual, floor)
    return not (suspects.any() and _narrow(X[:, suspects], usual, floor).any())


def column_squares(X: Rows) -> Array:
    if is_sparse(X):
        return np.bincount(X.indices, np.square(X.data, dtype=np.float64), X.shape[1])
    dtype = X.dtype if X.dtype.kind == "f" else np.float32

    def squares(block: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->j", block, block, dtype=dtype))

    return np.asarray(np.sum(map_slices(squares, X, _SLICE_BYTES), axis=0, dtype=np.float64))


def _off_centre(X: Array, usual: Usual) -> Array:
    return np.asarray(np.abs(X.mean(axis=0)) > np.maximum(usual.offset, 2 * X.std(axis=0)))


def _narrow(X: Rows, usual: Usual, floor: float) -> Array:
    extremes = X.min(axis=0), X.max(axis=0)
    low, high = (np.ravel(x.toarray() if is_sparse(x) else x).astype(float) for x in extremes)
    largest, span = np.maximum(-low, high), high - low
    mostly_zero = 2 * np.ravel((X != 0).sum(axis=0)) < X.shape[0]
    narrow = np.where(mostly_zero, largest < TINY, span < usual.span * np.maximum(largest, 1))
    return np.asarray(narrow & (span > floor))
