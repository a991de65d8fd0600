"""Named columns of cells, whether they came from a file, a data frame or an array."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from strate.arrays import Array, is_sparse
from strate.data.tables.cells import Cells, from_array
from strate.data.tables.limits import MAX_COLUMNS
from strate.data.tables.names import Names
from strate.data.tables.notation import Notation
from strate.errors import DataError


@dataclass(frozen=True, eq=False)
class Table:
    names: Sequence[str]
    columns: Sequence[Cells] = field(repr=False)
    notation: Notation
    #: False if the names were made up (x0, x1...) or are only positions (0, 1...).
    named: bool = True
    #: What was left out or assumed in reading a file.
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.columns[0].numbers) if self.columns else 0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.names)

    @cached_property
    def index(self) -> Names:
        return Names(self.names)

    def take(self, rows: Array) -> "Table":
        return replace(self, columns=[cells.take(rows) for cells in self.columns])

    def select(self, places: Sequence[int]) -> "Table":
        names = [self.names[place] for place in places]
        return replace(self, names=names, columns=[self.columns[place] for place in places])


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise DataError(f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def as_table(data: Any) -> Table:
    """A Table from a data frame of any library, an array or a list of rows."""
    if isinstance(data, Table):
        return data
    if is_sparse(data):
        raise DataError("A table cannot be sparse. Pass X.toarray(), or use an MLP estimator.")
    names, columns = _columns_of(data)
    named = names not in ([], list(range(len(columns))))
    names = [str(name) for name in names] or [f"x{i}" for i in range(len(columns))]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"Two columns have the same name: {repeated[0]!r}.")
    return Table(names, columns, Notation(columns), named)


def _columns_of(data: Any) -> tuple[list[Any], list[Cells]]:
    if not isinstance(data, np.ndarray | list | tuple):
        from strate.data.tables import frames  # this imports Narwhals

        if (frame := frames.as_frame(data)) is not None:
            check_width(len(frame.columns))
            return frame.columns, frames.cells_of(frame)
    return [], _from_rows(data)


def _from_rows(data: Any) -> list[Cells]:
    # Left to itself, NumPy would write a list's numbers as text if any cell were text.
    rows = np.array(data, object) if isinstance(data, list | tuple) else np.asanyarray(data)
    if rows.ndim != 2:
        raise DataError(
            f"Expected a 2D array or a data frame, with rows of one length; got shape "
            f"{rows.shape}. Reshape your data: X.reshape(-1, 1) makes one column."
        )
    check_width(rows.shape[1])
    if isinstance(rows, np.matrix):
        rows = np.asarray(rows)
    return [from_array(column) for column in rows.T]
