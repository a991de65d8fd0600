"""Some rows of one file, as its format's reader gives them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from strate.data.tables.cells import Cells
from strate.data.tables.notation import Notation


class Piece(NamedTuple):
    names: Sequence[str]
    columns: Sequence[Cells]
    #: Takes the whole table's columns.
    notation: Callable[[Sequence[Cells]], Notation]
    notes: Sequence[str] = ()
    #: Notes with a place for a number of rows, which is summed over the pieces.
    counts: Mapping[str, int] = MappingProxyType({})
    #: The names that were made up. Such a column is left out if it is empty in every piece.
    unnamed: Collection[str] = ()
