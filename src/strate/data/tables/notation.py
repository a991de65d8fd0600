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
        cast_with: The mark by which a reader turned text into the columns' numbers, if one did.
        points_are_usual: False where 1.234 may well be a thousand, as between semicolons.
    """

    def __init__(
        self,
        columns: Sequence[Cells],
        *,
        decimal: str | None = None,
        date_order: str | None = None,
        cast_with: str | None = None,
        points_are_usual: bool = True,
    ) -> None:
        self.decimal = decimal
        self.date_order = date_order
        self.points_are_usual = points_are_usual
        self._cast_with = np.array([mark == cast_with for mark in DECIMALS])
        self._samples = [
            cells.texts[:: len(cells.texts) // _SAMPLED + 1] for cells in columns if cells.texts
        ]
        self._cast_fractions = bool(cast_with) and any(self.cast_votes(x).any() for x in columns)

    def cast_votes(self, cells: Cells) -> Array:
        """A vote for the decimal mark that a column's fractions were written with."""
        cast = self._cast_with.any() and (np.floor(cells.numbers) < cells.numbers).any()
        return np.asarray(self._cast_with & cast)

    @cached_property
    def shown_decimal(self) -> str | None:
        shown = self._shown([[parse_numeral(t)[:2] for t in texts] for texts in self._samples])
        shown |= {int(self._cast_with.argmax())} if self._cast_fractions else set()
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
