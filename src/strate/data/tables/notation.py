"""Settling the forms that can be read two ways: 1,234 and 01/02/2024."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.dates import parse_moment
from strate.data.tables.numerals import parse_numeral

DECIMALS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")
_SAMPLED = 200


class Notation:
    """How a table writes numbers and dates: what the user said, and what its columns show.

    Args:
        columns: All the columns, which may settle what one of them leaves open.
        decimal: One of `DECIMALS`, if the user said.
        date_order: One of `DATE_ORDERS`, if the user said.
        semicolons: Whether semicolons split the file, as they do where 1.234 is a thousand.
    """

    def __init__(
        self,
        columns: Sequence[Cells],
        *,
        decimal: str | None = None,
        date_order: str | None = None,
        semicolons: bool = False,
    ) -> None:
        self.decimal = decimal
        self.date_order = date_order
        self.semicolons = semicolons
        self._samples = [
            cells.texts[:: len(cells.texts) // _SAMPLED + 1] for cells in columns if cells.texts
        ]
        self._fractions = semicolons and any(has_fractions(cells) for cells in columns)

    @cached_property
    def shown_decimal(self) -> str | None:
        shown = self._shown([[parse_numeral(t)[:2] for t in texts] for texts in self._samples])
        shown |= {0} if self._fractions else set()
        return DECIMALS[shown.pop()] if len(shown) == 1 else None

    @cached_property
    def shown_date_order(self) -> str | None:
        shown = self._shown([[parse_moment(text) for text in texts] for texts in self._samples])
        return DATE_ORDERS[shown.pop()] if len(shown) == 1 else None

    @staticmethod
    def _shown(columns: list[list[tuple[float, float]]]) -> set[int]:
        # Only a column that is mostly numbers, or mostly dates, is a witness.
        readings = [np.array(column) for column in columns]
        witnesses = [pairs for pairs in readings if np.isnan(pairs).all(axis=1).mean() < 0.5]
        return {side for pairs in witnesses for side in np.flatnonzero(votes(pairs)).tolist()}


def votes(readings: Array) -> Array:
    """For each of two readings, how many texts allow it alone."""
    possible = ~np.isnan(readings)
    return np.asarray((possible & ~possible[:, ::-1]).sum(axis=0))


def has_fractions(cells: Cells) -> bool:
    return bool((np.floor(cells.numbers) < cells.numbers).any())
