"""What training learnt about one column, and how that column is read from then on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.dates import FEATURES
from strate.data.tables.levels import Level, LevelIndex
from strate.data.tables.names import listed
from strate.data.tables.notation import Notation
from strate.data.tables.parsing import Parsed, parse_moments, parse_numbers, parse_truths
from strate.errors import DataError

Kind = Literal["number", "boolean", "date", "category", "identifier", "left out"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    #: For people: what the column holds, or why it is left out.
    note: str = ""
    #: How many training rows had no value.
    gaps: int = 0
    #: What its reader should check, if the kind was a close call.
    warning: str = ""
    levels: list[Level] = field(default_factory=list)
    #: A date's features, each with its least and greatest value in training.
    ranges: dict[str, list[float]] = field(default_factory=dict)
    unit: str = ""
    habits: dict[str, str] = field(default_factory=dict)
    #: The commonest texts that training read as gaps.
    unread: list[str] = field(default_factory=list)

    @property
    def used(self) -> bool:
        return self.kind not in ("identifier", "left out")

    @property
    def number_names(self) -> list[str]:
        if self.kind == "date":
            return [f"{self.name}: {feature}" for feature in self.ranges]
        return [self.name] if self.kind in ("number", "boolean") else []

    def parse(self, cells: Cells, notation: Notation) -> Parsed:
        """The values of a number, boolean or date column. One that holds none is refused."""
        if self.kind == "date":
            parsed = parse_moments(cells, notation, self.habits)
        else:
            parsed = parse_numbers(cells, notation, self.habits, self.unit or None)
            if parsed.strays and not (truths := parse_truths(cells)).strays:
                parsed = truths
        strays = {text: n for text, n in parsed.strays.items() if text not in self.unread}
        if strays and sum(strays.values()) > np.count_nonzero(~np.isnan(parsed.values)):
            raise DataError(
                f"Column {self.name!r} held {self.kind}s in training, but here it holds "
                f"{listed(list(strays)[:3])}."
            )
        return parsed.settled(self.name)

    def codes(self, cells: Cells) -> Array:
        """Each cell's place among a category's levels, or -1."""
        return self._index.match(cells)

    @cached_property
    def _index(self) -> LevelIndex:
        """Kept, so that the time to read one row does not grow with the levels."""
        return LevelIndex(self.levels)

    def numbers(self, cells: Cells, notation: Notation) -> list[Array]:
        """One array for each of `number_names`."""
        values = self.parse(cells, notation).values
        if self.kind != "date":
            return [values]
        # Held within the training range, a later date cannot push the network off its data.
        return [
            FEATURES[f].compute(values).clip(low, high) for f, (low, high) in self.ranges.items()
        ]
