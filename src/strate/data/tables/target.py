"""The column to predict: which it is, what task it sets, and which rows have it."""

import re
from typing import Any, NamedTuple

import numpy as np

from strate import options
from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.column import Column
from strate.data.tables.gaps import may_be_gap
from strate.data.tables.kinds import as_number, is_numeric, mostly_dates
from strate.data.tables.levels import learn_levels, level_of, match_levels
from strate.data.tables.limits import MAX_CLASSES
from strate.data.tables.names import listed, words
from strate.data.tables.parsing import Parsed, parse_numbers
from strate.data.tables.table import Table
from strate.errors import DataError

_USUAL_NAMES = ("target", "label", "class", "y")
_FEW_CLASSES = 20
_ROWS_PER_CLASS = 5
_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}")


class Target(NamedTuple):
    #: As `Column.kind`: a number to regress on, or a category to classify into.
    column: Column
    #: None for regression.
    classes: Array | None

    @property
    def task(self) -> str:
        return "regression" if self.classes is None else "classification"

    def read(self, table: Table) -> tuple[Array, Array]:
        """The rows that have a target, and its value or class index (-1 if unknown) in each."""
        cells = table.columns[table.index.require(self.column.name, "to compare predictions with")]
        if self.classes is None:
            values = self.column.parse(cells, table.notation).values
            present = ~np.isnan(values)
        else:
            values = match_levels(cells, [level_of(str(label)) for label in self.classes.tolist()])
            blank = np.array([may_be_gap(text) for text in cells.texts], bool)
            present = (values >= 0) | ~cells.spread(blank, ~np.isfinite(cells.numbers))
        if not present.any():
            raise DataError(f"No row has a value for {self.column.name!r}.")
        return np.flatnonzero(present), values[present]


def find_target(table: Table, name: str | None) -> int:
    if name is not None:
        return table.index.require(name, "to predict")
    usual = [place for place, name in enumerate(table.names) if name.casefold() in _USUAL_NAMES]
    if len(usual) != 1:
        raise DataError(f"Say which column to predict with --target: {listed(table.names)}.")
    return usual[0]


def learn_target(table: Table, place: int, task: str | None = None) -> Target:
    name, cells = table.names[place], table.columns[place]
    if task is not None:
        options.choice("task", task, ("classification", "regression"))
    if task != "classification" and (cells.dated or mostly_dates(cells)):
        raise DataError(f"{name!r} holds dates. Make it a number of days to predict it.")
    parsed = parse_numbers(cells, table.notation)
    if not is_numeric(parsed):
        if task == "regression":
            raise DataError(
                f"Regression needs numbers, but {name!r} holds {listed(list(parsed.strays)[:3])}."
            )
        return _as_classes(name, cells, numeric=False, asked=task is not None)
    if task == "classification" or (task is None and _looks_like_classes(name, parsed)):
        return _as_classes(name, cells, numeric=True, asked=task is not None)
    if np.nanmin(parsed.values) == np.nanmax(parsed.values):
        raise DataError(f"{name!r} is the same in every row: there is nothing to learn.")
    return Target(as_number(name, parsed.settled(name)), None)


def _looks_like_classes(name: str, parsed: Parsed) -> bool:
    present = parsed.values[~np.isnan(parsed.values)]
    values = np.unique(present)
    if (values != np.floor(values)).any() or parsed.unit:
        return False
    few = len(values) <= _FEW_CLASSES or bool({"class", "label", "category"} & set(words(name)))
    return len(values) <= 2 or (few and len(present) >= _ROWS_PER_CLASS * len(values))


def _as_classes(name: str, cells: Cells, *, numeric: bool, asked: bool) -> Target:
    levels, codes = learn_levels(cells)
    labels = [x for x in levels if x is not None and not (numeric and may_be_gap(x))]
    if len(labels) < 2:
        holds = f"is {labels[0]!r} in every row" if labels else "has no values"
        raise DataError(f"{name!r} {holds}: there is nothing to learn.")
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"{name!r} has {len(labels):,} different values; the limit for classes is "
            f"{MAX_CLASSES:,}. For quantities, use --task regression."
        )
    if not asked and len(labels) > max(_FEW_CLASSES, len(codes) / 2):
        raise DataError(
            f"{name!r} holds {len(labels):,} different texts in {len(codes):,} rows, such as "
            f"{listed(labels[:3])}. If these are classes, give --task classification."
        )
    # A code such as 007 is matched as a number, but written back as it came.
    padded = {level_of(text): text.strip() for text in cells.texts if text.strip().isdecimal()}
    classes: list[Any] = [padded.get(label, label) for label in labels]
    if all(_WHOLE.fullmatch(label) for label in classes):
        classes = list(map(int, classes))
    return Target(Column(name, "category"), np.array(sorted(classes)))
