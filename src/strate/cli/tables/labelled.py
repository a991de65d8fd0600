"""The rows of a table that have a target."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli.problem import split_rows
from strate.data.tables.digests import row_digests
from strate.data.tables.joining import join_columns, slices
from strate.data.tables.schema import Schema
from strate.data.tables.streams.settling import ColumnSettler, Settler
from strate.data.tables.streams.source import Source
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.display import counted
from strate.errors import DataError


class Labelled(NamedTuple):
    name: str
    #: The other columns.
    table: Table
    #: Values, or class indices with -1 for a class that training did not have.
    y: Array

    def take(self, rows: Array) -> "Labelled":
        return self._replace(table=self.table.take(rows), y=self.y[rows])

    def split(
        self, target: Target, share: float, rng: np.random.Generator
    ) -> tuple["Labelled", Array]:
        """The rows that stay, and the numbers of those set aside."""
        kept, aside = split_rows(self.strata(target), share, rng)
        return self.take(kept), aside

    def strata(self, target: Target) -> Array:
        return np.zeros(len(self.y), bool) if target.classes is None else self.y

    def digests(self, schema: Schema) -> Array:
        return row_digests(schema.read(self.table), self.y)

    def settled(self, settler: Settler, n_outputs: int = 1) -> Iterator["Labelled"]:
        """A few rows at a time, with no text left to parse."""
        whole = self._replace(table=settler.settle(self.table))
        runs = slices(len(self.y), len(whole.table.names) + n_outputs)
        return map(whole.take, runs) if len(runs) > 1 else iter([whole])


def joined(parts: Sequence[Labelled]) -> Labelled:
    first = parts[0]
    columns = join_columns(first.table.names, [list(part.table.columns) for part in parts])
    y = np.concatenate([part.y for part in parts])
    return first._replace(table=replace(first.table, columns=columns), y=y)


class LabelledFile:
    def __init__(self, name: str, source: Source, target: Target) -> None:
        self.name, self.source, self.target = name, source, target
        whole, column = source.table, target.column
        self._place = whole.index.require(column.name, "to compare predictions with")
        self._others = [place for place in range(len(whole.names)) if place != self._place]
        #: The other columns, or their stand-ins.
        self.inputs = whole.select(self._others)
        self.target_cells, self._numbers = whole.columns[self._place], None
        if target.classes is None:
            self._numbers = ColumnSettler(column, self.target_cells, whole.notation)
        #: Known after a pass: how many rows have no target.
        self.unlabelled = 0

    @property
    def notes(self) -> list[str]:
        left_out = f"Left out {counted(self.unlabelled, 'row')} with no target."
        return [*self.source.table.notes, *[left_out] * bool(self.unlabelled)]

    def pieces(self, tables: Iterator[Table] | None = None) -> Iterator[Labelled]:
        """`tables` is a pass over the source, if the caller has begun one."""
        name, classes = self.target.column.name, self.target.classes
        n_rows = n_labelled = n_known = 0
        for piece in tables or self.source.pieces():
            rows, y = self._targets(piece)
            n_rows, n_labelled = n_rows + len(piece), n_labelled + len(y)
            n_known += len(y) if classes is None else int((y >= 0).sum())
            if len(y):
                inputs = piece.select(self._others)
                yield Labelled(self.name, inputs if len(y) == len(piece) else inputs.take(rows), y)
        self.unlabelled = n_rows - n_labelled
        if not n_labelled:
            raise DataError(f"No row has a value for {name!r}.")
        if classes is not None and not n_known:
            raise DataError(
                f"No {name!r} in {self.name} is one of the model's classes, "
                f"such as {classes.tolist()[0]!r}."
            )

    def settled(
        self, settler: Settler, tables: Iterator[Table] | None = None
    ) -> Iterator[Labelled]:
        n_outputs = self.target.n_outputs
        return (rows for piece in self.pieces(tables) for rows in piece.settled(settler, n_outputs))

    def _targets(self, piece: Table) -> tuple[Array, Array]:
        own = piece.select([self._place])
        if self._numbers:
            own = replace(own, columns=[self._numbers.settle(own.columns[0])])
        try:
            return self.target.read(own)
        except DataError:  # no row of this piece has one
            return np.zeros(0, int), np.zeros(0)


class Fingerprint:
    """Of a table's rows, in order, from their digests."""

    def __init__(self) -> None:
        self._hasher, self.n_rows = hashlib.sha256(), 0

    def add(self, digests: Array) -> None:
        self._hasher.update(digests.astype("<u8").data)
        self.n_rows += len(digests)

    def __str__(self) -> str:
        return self._hasher.hexdigest()
