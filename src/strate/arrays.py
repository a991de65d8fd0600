"""Array types, blocks of rows, and the alignment that vector loads want."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
#: Rows of inputs: a two-dimensional array or a SciPy sparse matrix.
Rows: TypeAlias = Any

CACHE_LINE = 64
#: The types of dense input that the engine converts as it goes.
READ_IN_PLACE = (np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.uint8))
_BLOCK_VALUES = 1 << 17


class Csr(NamedTuple):
    """Sound sparse rows for the engine, without importing SciPy."""

    data: Array
    indices: Array
    indptr: Array
    shape: tuple[int, int]


def is_sparse(X: object) -> bool:
    # Whoever holds a sparse matrix has imported SciPy; the others need not pay for it.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(X))


def blocks(n_rows: int, rows_each: int) -> Iterator[slice]:
    """Runs of rows, of at least one each."""
    step = max(1, rows_each)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def row_blocks(X: Array) -> Iterator[slice]:
    """Runs of rows short enough for a float64 copy to stay in the cache."""
    return blocks(len(X), _BLOCK_VALUES * len(X) // max(1, X.size))


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def row_stride(width: int, itemsize: int) -> int:
    """Room for a row, in elements: an odd number of cache lines.

    With an even number, walking down a column would crowd into a few sets of the cache.
    """
    per_line = CACHE_LINE // itemsize
    return (-(-width // per_line) | 1) * per_line


def aligned_zeros(count: int, dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, and share no line with another array."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype)


def address(array: Array | None) -> int:
    return 0 if array is None else int(array.ctypes.data)
