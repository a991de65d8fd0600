"""A table that can be gone through again and again, whether or not it fits in memory."""

import pickle
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from strate.data.tables.cells import Cells
from strate.data.tables.files.reader import Reader
from strate.data.tables.joining import bulk
from strate.data.tables.notation import Notation
from strate.data.tables.scratch import Scratch
from strate.data.tables.streams.ahead import one_ahead
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.survey import Focus, Survey
from strate.data.tables.table import Table


class Source(NamedTuple):
    #: The table itself; or, if it is streamed, columns that stand in for its own.
    table: Table
    #: Gives the rows in order. Their text is to be read as `table` shows, by a `Settler`.
    pieces: Callable[[], Iterator[Table]]
    #: None unless it is streamed.
    survey: Survey | None = None

    @classmethod
    def holding(cls, table: Table) -> "Source":
        return cls(table, lambda: iter([table]))


def open_source(reader: Reader, budget: Budget, focus: Callable[[Table], Focus]) -> Source:
    """Read it once. `focus` gets its first rows, as soon as it proves too large to hold."""
    pieces, held, n_bytes = reader.pieces(), [], 0
    for columns in pieces:
        held.append(columns)
        n_bytes += bulk(columns)
        if n_bytes > budget.table and reader.kind != "Excel":  # a sheet is only ever read whole
            break
    else:
        return Source.holding(reader.joined(held))
    names = reader.first.names
    first = Table(names, held[0], Notation([]), notes=reader.notes)
    survey = Survey(first, focus(first), budget)
    # Splitting text is slow, so it is done once.
    kept = _Kept(budget) if reader.kind == "text" else None
    del first, columns
    for columns in chain((held.pop(0) for _ in range(len(held))), one_ahead(pieces)):
        survey.add(columns)
        if kept:
            kept.add(columns)
    table = reader.table(survey.stand_ins())
    in_use = set(table.names)
    places = [place for place, name in enumerate(names) if name in in_use]

    def again() -> Iterator[Table]:
        for columns in one_ahead((kept or reader).pieces()):
            yield Table(names, columns, table.notation).select(places)

    return Source(table, again, survey)


class _Kept:
    """Pickles that never leave this process: their file has no name."""

    def __init__(self, budget: Budget) -> None:
        self._scratch, self._spans = Scratch(budget.piece), list[tuple[int, int]]()

    def add(self, columns: list[Cells]) -> None:
        content = pickle.dumps(columns)
        self._spans.append((self._scratch.append(content), len(content)))

    def pieces(self) -> Iterator[list[Cells]]:
        return (pickle.loads(self._scratch.read(*span)) for span in self._spans)
