"""What each column of a table is, learnt once from training rows and applied to any later table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.column import Column
from strate.data.tables.kinds import as_category, as_number, understand
from strate.data.tables.levels import Level
from strate.data.tables.names import listed
from strate.data.tables.parsing import parse_numbers
from strate.data.tables.table import Table, as_table
from strate.errors import DataError, SettingError

#: Columns by name or by position.
Selection = str | int | Iterable[str | int] | None


class Columns(NamedTuple):
    #: float64, (rows, numbers), column-major, with NaN for a gap.
    numbers: Array
    #: int32, (rows, categories): the place among the category's levels, or -1 if unseen.
    codes: Array


@dataclass(frozen=True)
class Schema:
    """How each column was understood, or why it was left out, in the order of the table."""

    columns: Sequence[Column]
    #: False if training had no column names, so that columns are matched by position.
    named: bool = True

    @classmethod
    def learn(
        cls,
        frame: Any,
        *,
        drop: Selection = (),
        categorical: Selection = (),
        numeric: Selection = (),
    ) -> "Schema":
        """Decide from training rows, without the target, what each column is."""
        table = as_table(frame)
        if 0 in table.shape:
            raise DataError("The table is empty: it has no rows.")
        orders = _orders(table, drop=drop, categorical=categorical, numeric=numeric)
        columns = [_learn_column(table, p, orders.get(p)) for p in range(len(table.names))]
        if not any(column.used for column in columns):
            reasons = "; ".join(f"{column.name!r}: {column.note}" for column in columns[:5])
            raise DataError(f"No column is left to learn from ({reasons}).")
        return cls(columns, table.named)

    @property
    def number_names(self) -> list[str]:
        return [name for column in self.columns for name in column.number_names]

    @property
    def category_names(self) -> list[str]:
        return [column.name for column in self.columns if column.kind == "category"]

    @property
    def levels(self) -> list[list[Level]]:
        """The values of each category, as text. None, the last if present, is a gap."""
        return [column.levels for column in self.columns if column.kind == "category"]

    def read(self, frame: Any) -> Columns:
        table = as_table(frame)
        numbers = np.empty((len(self.number_names), len(table)))
        codes = np.empty((len(self.category_names), len(table)), np.int32)
        number_rows, code_rows = iter(numbers), iter(codes)
        for column, cells in self.match(table):
            if column.kind == "category":
                next(code_rows)[:] = column.codes(cells)
            else:
                for values in column.numbers(cells, table.notation):
                    next(number_rows)[:] = values
        return Columns(numbers.T, codes.T)

    def match(self, table: Table) -> list[tuple[Column, Cells]]:
        """Each column in use, with its cells in this table."""
        known = {column.name for column in self.columns}
        # A frame's columns 0, 1, 2 are only positions, until they come as 2, 1, 0.
        if not (self.named and table.named) and known != set(table.names):
            if len(table.names) != len(self.columns):
                raise DataError(
                    f"X has {len(table.names)} features, but the model is expecting "
                    f"{len(self.columns)} features as input. Without names, they go by position."
                )
            return [pair for pair in zip(self.columns, table.columns, strict=True) if pair[0].used]
        found, missing = [], []
        for column in (column for column in self.columns if column.used):
            place = table.index.find(column.name)
            # Where training had both "x" and "X", neither can stand in for the other.
            if place is None or (table.names[place] != column.name and table.names[place] in known):
                missing.append(column.name)
            else:
                found.append((column, table.columns[place]))
        if missing:
            near = [name for name in table.index.near(missing[0]) if name not in known]
            hint = f" Is {near[0]!r} another name for {missing[0]!r}?" if near else ""
            what = "a column that is" if len(missing) == 1 else "columns that are"
            raise DataError(f"The model needs {what} missing: {listed(missing)}.{hint}")
        return found


def _learn_column(table: Table, place: int, order: str | None) -> Column:
    name, cells = table.names[place], table.columns[place]
    match order:
        case "drop":
            return Column(name, "left out", "as asked")
        case "categorical":
            return as_category(name, cells)
        case "numeric":
            return as_number(name, parse_numbers(cells, table.notation).settled(name))
    return understand(name, cells, table.notation, guess_role=table.named and len(table.names) > 1)


def _orders(table: Table, **selections: Selection) -> dict[int, str]:
    """What the user said of each column."""
    orders: dict[int, str] = {}
    for order, selection in selections.items():
        chosen = [selection] if isinstance(selection, str | int | np.integer) else selection
        for column in () if chosen is None else chosen:
            if isinstance(column, str):
                place = table.index.require(column, f"for {order}")
            elif isinstance(column, bool | np.bool_):
                raise SettingError(f"{order} takes column names or positions, not True and False.")
            elif isinstance(column, int | np.integer) and 0 <= column < len(table.names):
                place = int(column)
            else:
                raise SettingError(f"{order} takes column names or positions; got {column!r}.")
            if orders.setdefault(place, order) != order:
                raise SettingError(f"{column!r} is given for both {orders[place]} and {order}.")
    return orders
