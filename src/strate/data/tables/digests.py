"""Recognising rows that a model has seen, in any format of file and in any order."""

import numpy as np

from strate.arrays import Array
from strate.data.tables.schema import Columns

_REMEMBERED = 4_096
_ODD = np.uint64(0x9E3779B97F4A7C15)


def row_digests(columns: Columns, y: Array) -> Array:
    """A 64-bit number for each row, from its target and from what a model sees of it."""
    digests = np.ones(len(y), np.uint64)
    for values in (y, *columns.numbers.T, *columns.codes.T):
        # Single precision forgives the last digits, which formats round differently.
        with np.errstate(over="ignore"):
            plain = (values + 0).astype(np.float32)
        plain[np.isnan(plain)] = np.inf
        stir(digests, plain.view(np.uint32))
    return digests


def stir(digests: Array, bits: Array) -> None:
    """Make each row's digest depend on one more value, given as an unsigned integer."""
    digests ^= bits
    digests *= _ODD
    digests ^= digests >> np.uint64(29)


def remember(digests: Array, remembered: Array | None = None) -> Array:
    """The lowest digests: a sample of the rows that any other table can be compared with."""
    if remembered is not None:
        digests = np.append(remembered, _comparable(digests, remembered))
    return np.unique(digests)[:_REMEMBERED]


def count_seen(digests: Array, remembered: Array) -> Array:
    """How many rows training had too, and of how many. Past 4,096 training rows, of a sample."""
    digests = _comparable(digests, remembered)
    return np.array([np.isin(digests, remembered).sum(), len(digests)])


def _comparable(digests: Array, remembered: Array) -> Array:
    return digests[digests <= remembered[-1]] if len(remembered) == _REMEMBERED else digests
