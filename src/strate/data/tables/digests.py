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
            plain = np.where(np.isnan(values), np.inf, values + 0).astype(np.float32)
        digests = (digests ^ plain.view(np.uint32)) * _ODD
        digests ^= digests >> np.uint64(29)
    return digests


def remember(digests: Array) -> Array:
    """The lowest digests: a sample of the rows that any other table can be compared with."""
    return np.unique(digests)[:_REMEMBERED]


def share_seen(digests: Array, remembered: Array) -> float:
    """The share of rows that training had too. Past 4,096 training rows, an estimate."""
    if len(remembered) == _REMEMBERED:
        digests = digests[digests <= remembered[-1]]
    return float(np.isin(digests, remembered).mean()) if len(digests) else 0.0
