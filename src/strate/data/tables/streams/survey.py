"""One pass over a table, which leaves enough to tell what each column is."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.column import Column
from strate.data.tables.joining import bulk, join_columns, length
from strate.data.tables.schema import Schema
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.tally import Tally
from strate.data.tables.table import Table

_SAMPLE_BYTES, _FEWEST_SAMPLED, _MOST_SAMPLED = 20_000_000, 400, 100_000
#: Enough to show that a target has more classes than the limit.
_LEAST_TALLY_BYTES = 2_000_000


class Focus(NamedTuple):
    """What the table is read for. Columns are given by their place."""

    #: Rows where it is empty are left out.
    target: int | None = None
    categorical: Collection[int] = ()


class Survey:
    """A random sample of the rows, and a tally of each column."""

    def __init__(self, first: Table, focus: Focus, budget: Budget) -> None:
        self._names, self._target = first.names, focus.target
        labels = {focus.target, *focus.categorical}
        n_tallied = len(labels) + sum(bool(cells.texts) for cells in first.columns)
        n_bytes = max(_LEAST_TALLY_BYTES, budget.n_bytes // 4 // n_tallied)
        self.tallies = {
            name: Tally(n_bytes, as_labels=place in labels)
            for place, name in enumerate(first.names)
        }
        self.n_rows, self._rng = 0, np.random.default_rng(0)
        #: Each row draws a lot, and is in the sample while that is below `_share`.
        self._sample, self._share = list[tuple[Array, list[Cells]]](), 1.0

    def add(self, columns: Sequence[Cells]) -> None:
        if self._target is not None and not (filled := columns[self._target].filled()).all():
            columns = [cells.take(np.flatnonzero(filled)) for cells in columns]
        self.n_rows += length(columns)
        for tally, cells in zip(self.tallies.values(), columns, strict=True):
            tally.add(cells)
        self._sample.append(self._drawn(self._rng.random(length(columns)), columns))
        while self._is_too_large():
            self._share /= 2
            self._sample = [self._drawn(*part) for part in self._sample]
        if len(self._sample) > 16:
            self._merge()

    def stand_ins(self) -> list[Cells]:
        """Columns that look like the table's own. Their rows do not line up."""
        pairs = zip(self.tallies.items(), self._merge(), strict=True)
        return [tally.stand_in(name, cells) for (name, tally), cells in pairs]

    def schema(self, stand_ins: Table, **selections: Any) -> Schema:
        """Its figures are provisional, until a `Settler` has recounted them over every row."""
        schema, cells = Schema.learn(stand_ins, **selections), list(stand_ins.columns)
        for place, column in enumerate(schema.columns):
            if column.kind == "number" and not self.tallies[column.name].is_complete:
                values = column.parse(cells[place], stand_ins.notation).values
                closed = self.tallies[column.name].closed_up(values)
                if closed is not None and not (column.unit or column.habits):
                    cells[place] = Cells(closed)
        if any(new is not old for new, old in zip(cells, stand_ins.columns, strict=True)):
            schema = Schema.learn(replace(stand_ins, columns=cells), **selections)
        return replace(schema, columns=list(map(self._provisional, schema.columns)))

    def _provisional(self, column: Column) -> Column:
        if column.kind == "date":  # a sample's ranges would clip the other rows
            return replace(column, ranges={x: [-np.inf, np.inf] for x in column.ranges})
        tally = self.tallies[column.name]
        if not column.used:
            return replace(column, gaps=tally.n_rows - tally.n_numbers - tally.n_texts)
        if column.kind != "category" or tally.is_complete:
            return column
        return replace(
            column,
            warning=f"it has about {float(f'{tally.n_values:.2g}'):,.0f} values, and only "
            f"{len(column.levels):,} were kept; a larger --max-memory keeps the rare ones too",
        )

    def _drawn(self, lots: Array, columns: Sequence[Cells]) -> tuple[Array, list[Cells]]:
        rows = np.flatnonzero(lots < self._share)
        return lots[rows], [cells.take(rows) for cells in columns]

    def _is_too_large(self) -> bool:
        count = sum(len(lots) for lots, _ in self._sample)
        heavy = sum(bulk(columns) for _, columns in self._sample) > _SAMPLE_BYTES
        return count > (_FEWEST_SAMPLED if heavy else _MOST_SAMPLED)

    def _merge(self) -> list[Cells]:
        lots = np.concatenate([lots for lots, _ in self._sample])
        columns = join_columns(self._names, [list(columns) for _, columns in self._sample])
        self._sample = [(lots, columns)]
        return columns
