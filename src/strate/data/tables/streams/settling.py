"""Reading each piece of a column as the whole column would be read.

A piece alone may not show whether 01/02 is in January, or may hold nothing but stray text.
"""

import copy
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from strate.data.tables.cells import Cells, moment_text
from strate.data.tables.column import Column
from strate.data.tables.dates import FEATURES
from strate.data.tables.gaps import may_be_gap
from strate.data.tables.kinds import as_number
from strate.data.tables.names import quoted
from strate.data.tables.notation import Notation
from strate.data.tables.parsing import Parsed, parse_moments, parse_numbers, parse_truths
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.display import counted

_MOST_UNREAD = 1000
_VALUES = "the values themselves"


class ColumnSettler:
    """It keeps an account of the pieces that it has settled."""

    def __init__(self, column: Column, whole: Cells, notation: Notation) -> None:
        """`whole` is the column, or its stand-in. One that cannot be read is refused now."""
        self.column, self._notation = column, copy.copy(notation)
        self.n_filled = self.n_gaps = 0
        #: Text that became a gap, or levels that training never saw.
        self.unread = Counter[str]()
        #: The least and the greatest of the values, and of a date's features.
        self._ends = {name: [math.inf, -math.inf] for name in (_VALUES, *column.ranges)}
        self._as_truths = False
        if column.kind == "category":
            return
        parsed = column.parse(whole, notation)
        self._unit, habits = parsed.unit, dict(parsed.habits)
        self._notation.date_order = habits.pop("01/02", notation.date_order)
        self._notation.decimal = next(iter(habits.values()), notation.decimal)
        if column.kind != "date" and len(whole.texts) < _MOST_UNREAD and self._parse(whole).strays:
            self._as_truths = not parse_truths(whole).strays

    def settle(self, cells: Cells) -> Cells:
        """The same values, with no text left to parse. A category stays as it is."""
        self.n_filled += int(cells.filled().sum())
        if self.column.kind == "category":
            self._count_levels(cells)
            return cells
        parsed = self._parse(cells).settled(self.column.name)
        self.n_gaps += int(np.isnan(parsed.values).sum())
        for name, (low, high) in self._ends.items():
            values = parsed.values if name == _VALUES else FEATURES[name].compute(parsed.values)
            self._ends[name] = [
                float(np.fmin.reduce(values, initial=low)),
                float(np.fmax.reduce(values, initial=high)),
            ]
        self._count_unread(parsed.unread)
        return Cells(parsed.values, dated=self.column.kind == "date")

    @property
    def strays(self) -> dict[str, int]:
        """What was unread and is not a usual way to write a gap, the commonest first."""
        found = sorted(self.unread.items(), key=lambda item: (-item[1], item[0]))
        return {x: n for x, n in found if self.column.kind == "category" or not may_be_gap(x)}

    def recounted(self) -> Column:
        """The column, with the figures of all the pieces in place of its stand-in's."""
        column = replace(self.column, gaps=self.n_gaps)
        if column.kind == "category":
            return column
        unread = dict(self.unread.most_common())
        ends = Parsed(np.array(self._ends[_VALUES]), unread, {}, column.unit)
        told = as_number(column.name, ends)
        note = told.note if column.kind == "number" else column.note
        if ranges := {feature: self._ends[feature] for feature in column.ranges}:
            first, last = map(moment_text, self._ends[_VALUES])
            note = f"{first} to {last}, as {', '.join(ranges)}"
        return replace(
            column,
            note=note,
            ranges=ranges,
            warning=told.warning or column.warning,
            unread=told.unread,
        )

    def _parse(self, cells: Cells) -> Parsed:
        if self.column.kind == "date":
            return parse_moments(cells, self._notation, self.column.habits)
        if self._as_truths:
            return parse_truths(cells)
        return parse_numbers(cells, self._notation, self.column.habits, self._unit)

    def _count_levels(self, cells: Cells) -> None:
        codes, levels = self.column.codes(cells), self.column.levels
        if levels and levels[-1] is None:
            self.n_gaps += int((codes == len(levels) - 1).sum())
        if len(unseen := np.flatnonzero(codes < 0)):
            self._count_unread(Counter(cells.take(unseen).written().tolist()))

    def _count_unread(self, counts: dict[str, int]) -> None:
        """Past a limit, new texts are counted under the last one, so that the total is right."""
        for text, count in counts.items():
            known = text in self.unread or may_be_gap(text) or len(self.unread) < _MOST_UNREAD
            self.unread[text if known else self._last_stray()] += count

    def _last_stray(self) -> str:
        return next(text for text in reversed(self.unread) if not may_be_gap(text))


class Settler:
    """The same for all the columns that a schema uses."""

    def __init__(self, schema: Schema, whole: Table) -> None:
        self.schema = schema
        self.columns: Sequence[ColumnSettler] = [
            ColumnSettler(column, cells, whole.notation) for column, cells in schema.match(whole)
        ]

    def settle(self, piece: Table) -> Table:
        """The schema's columns, the unused ones empty. They read the same however they are cut."""
        pairs = zip(self.columns, self.schema.match(piece), strict=True)
        settled = {each.column.name: each.settle(cells) for each, (_, cells) in pairs}
        idle = Cells(np.broadcast_to(np.nan, len(piece)))
        names = [column.name for column in self.schema.columns]
        return Table(names, [settled.get(name, idle) for name in names], Notation([]))

    def surprises(self) -> list[str]:
        """What the rows that it has settled hold, and training did not."""
        found = []
        for each in self.columns:
            name, kind, strays = each.column.name, each.column.kind, each.strays
            if not each.n_filled:
                found.append(f"{name!r} is empty in every row.")
            elif count := sum(strays.values()):
                what = "that training never saw" if kind == "category" else "read as gaps"
                such = quoted(example) if (example := next(iter(strays))) else "a gap"
                found.append(f"{name!r} has {counted(count, 'value')} {what}, such as {such}.")
        return found

    def recounted(self) -> Schema:
        columns = {each.column.name: each.recounted() for each in self.columns}
        return replace(self.schema, columns=[columns.get(x.name, x) for x in self.schema.columns])
