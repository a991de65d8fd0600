"""The pieces of a table: weighing, cutting and joining them."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells, factorise
from strate.errors import DataError

#: What Python needs to hold a text, apart from its characters.
TEXT_BYTES = 64
_CELLS_TO_HOLD, _FEWEST_ROWS, _MOST_ROWS = 4_000_000, 400, 100_000


def length(columns: Sequence[Cells]) -> int:
    return len(columns[0].numbers) if columns else 0


def bulk(columns: Sequence[Cells]) -> int:
    """About how many bytes they take, by a count that is the same on every machine."""
    per_row = sum(8 if cells.codes is None else 12 for cells in columns)
    return per_row * length(columns) + sum(text_bulk(cells.texts) for cells in columns)


def text_bulk(texts: Collection[str]) -> int:
    return sum(map(len, texts)) + TEXT_BYTES * len(texts)


def rows_to_hold(width: int) -> int:
    """How many rows of this many cells take little memory."""
    return min(_MOST_ROWS, max(_FEWEST_ROWS, _CELLS_TO_HOLD // width))


def slices(n_rows: int, width: int) -> list[Array]:
    return np.array_split(np.arange(n_rows), -(-n_rows // rows_to_hold(width)))


def join_columns(names: Sequence[str], pieces: list[list[Cells]]) -> list[Cells]:
    """The pieces are emptied on the way, so that the table is never held twice."""
    joined = [join_cells(name, [piece.pop() for piece in pieces]) for name in reversed(names)]
    return joined[::-1]


def join_cells(name: str, parts: Sequence[Cells]) -> Cells:
    if len(parts) == 1:
        return parts[0]
    dated = any(part.dated for part in parts)
    if dated and any(part.filled().any() for part in parts if not part.dated):
        raise DataError(f"Column {name!r} has a date type in some files, and another in others.")
    numbers = np.concatenate([part.numbers for part in parts])
    if not any(part.texts for part in parts):
        return Cells(numbers, dated=dated)
    texts, places = factorise(list(chain.from_iterable(part.texts for part in parts)))
    owns = np.split(places, np.cumsum([len(part.texts) for part in parts[:-1]]))
    codes = [
        part.spread(own, np.full(len(part.numbers), -1, np.int32))
        for part, own in zip(parts, owns, strict=True)
    ]
    return Cells(numbers, np.concatenate(codes), texts)
