"""The column to predict: which it is, what task it sets, and which rows have it."""

import re
from typing import Any, NamedTuple

import numpy as np

from strate import options
from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.classes import (
    NO_LABEL,
    equal_as_numbers,
    label_of,
    learn_classes,
    match_classes,
)
from strate.data.tables.column import Column
from strate.data.tables.gaps import is_gap
from strate.data.tables.kinds import are_long_codes, as_number, is_numeric, mostly_dates
from strate.data.tables.limits import MAX_CLASSES
from strate.data.tables.names import listed, words
from strate.data.tables.parsing import Parsed, parse_numbers
from strate.data.tables.table import Table
from strate.errors import DataError

_USUAL_NAMES = ("target", "label", "class", "y")
_FEW_CLASSES = 20
_ROWS_PER_CLASS = 5
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Target(NamedTuple):
    #: As `Column.kind`: a number to regress on, or a category to classify into.
    column: Column
    #: None for regression.
    classes: Array | None

    @property
    def task(self) -> str:
        return "regression" if self.classes is None else "classification"

    @property
    def n_outputs(self) -> int:
        return 1 if self.classes is None else len(self.classes)

    @property
    def notes(self) -> list[str]:
        """Each close call in reading the target, and how to reverse it."""
        labels = [] if self.classes is None else list(map(str, self.classes.tolist()))
        notes = []
        if unread := listed(self.column.unread[:3]):
            advice = " To keep such a class, rename it in the file." * bool(labels)
            notes.append(f"Rows whose target is {unread} have no target.{advice}")
        if kept := listed(filter(is_gap, labels)):
            notes.append(f"{kept} is taken as a class. If it marks a gap, empty those cells.")
        if twins := equal_as_numbers(labels):
            notes.append(f"{listed(twins)} are two classes. If they are one, spell them alike.")
        return notes

    def read(self, table: Table) -> tuple[Array, Array]:
        """The rows that have a target, and its value or class index (-1 if unknown) in each."""
        cells = table.columns[table.index.require(self.column.name, "to compare predictions with")]
        if self.classes is None:
            values = self.column.parse(cells, table.notation).values
            present = ~np.isnan(values)
        else:
            values = match_classes(cells, list(map(str, self.classes.tolist())))
            present = values != NO_LABEL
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
    if task == "classification" or (task is None and _looks_like_classes(name, cells, parsed)):
        return _as_classes(name, cells, numeric=True, asked=task is not None)
    if np.nanmin(parsed.values) == np.nanmax(parsed.values):
        raise DataError(f"{name!r} is the same in every row: there is nothing to learn.")
    return Target(as_number(name, parsed.settled(name)), None)


def spelling_matters(target: Target, cells: Cells) -> bool:
    """Whether a reader that made numbers of these cells may have merged labels, as 1.1 and 1.10."""
    values = np.unique(cells.numbers)
    may_be_labels = target.classes is not None or len(values) <= _FEW_CLASSES
    return may_be_labels and bool((np.floor(values) < values).any())


def spelt_two_ways(cells: Cells) -> list[str]:
    return equal_as_numbers(set(map(label_of, cells.as_texts()[0])))


def _looks_like_classes(name: str, cells: Cells, parsed: Parsed) -> bool:
    if parsed.unit:
        return False
    if are_long_codes(cells, parsed):
        return True
    present = parsed.values[~np.isnan(parsed.values)]
    values = np.unique(present)
    few = len(values) <= _FEW_CLASSES or bool({"class", "label", "category"} & set(words(name)))
    repeated = len(values) <= 2 or (few and len(present) >= _ROWS_PER_CLASS * len(values))
    if (values == np.floor(values)).all():
        return repeated
    if repeated and (twins := spelt_two_ways(cells)):
        raise DataError(
            f"{name!r} holds both {twins[0]!r} and {twins[1]!r}. Give --task classification if "
            "they are two labels, or --task regression if they are one number."
        )
    return False


def _as_classes(name: str, cells: Cells, *, numeric: bool, asked: bool) -> Target:
    (labels, gaps), n_rows = learn_classes(cells, numeric=numeric), len(cells.numbers)
    if len(labels) < 2:
        holds = f"is {labels[0]!r} in every row" if labels else "has no values"
        apart = f", apart from gaps ({listed(gaps)})" if gaps else ""
        raise DataError(f"{name!r} {holds}{apart}: there is nothing to learn.")
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"{name!r} has {len(labels):,} different values; the limit for classes is "
            f"{MAX_CLASSES:,}. For quantities, use --task regression."
        )
    if not asked and len(labels) > max(_FEW_CLASSES, n_rows / 2):
        raise DataError(
            f"{name!r} holds {len(labels):,} different texts in {n_rows:,} rows, such as "
            f"{listed(labels[:3])}. If these are classes, give --task classification."
        )
    classes: list[Any] = labels
    if all(_WHOLE.fullmatch(label) for label in labels):
        classes = list(map(int, labels))
    return Target(Column(name, "category", unread=gaps), np.array(sorted(classes)))
