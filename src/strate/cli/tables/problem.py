"""From table files to the rows to train on and the rows to score."""

import hashlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli.problem import TEST_SHARE, split_rows
from strate.cli.tables.flags import SELECTIONS
from strate.cli.tables.reading import Flags, explained, file_name, named_columns, read_file
from strate.data.tables.digests import remember, row_digests
from strate.data.tables.kinds import recounted
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target, find_target, learn_target
from strate.display import counted
from strate.errors import DataError, SettingError
from strate.model import Provenance


class Labelled(NamedTuple):
    """Rows that have a target."""

    name: str
    #: The other columns.
    table: Table
    #: Values, or class indices with -1 for a class that training did not have.
    y: Array
    #: How many rows of the file had no target.
    unlabelled: int

    def take(self, rows: Array) -> "Labelled":
        return self._replace(table=self.table.take(rows), y=self.y[rows])

    def split(
        self, target: Target, share: float, rng: np.random.Generator
    ) -> tuple["Labelled", Array]:
        """The rows that stay, and the numbers of those set aside."""
        strata = np.zeros(len(self.y), bool) if target.classes is None else self.y
        kept, aside = split_rows(strata, share, rng)
        return self.take(kept), aside

    def digests(self, schema: Schema) -> Array:
        return row_digests(schema.read(self.table), self.y)

    @property
    def notes(self) -> list[str]:
        left_out = f"Left out {counted(self.unlabelled, 'row')} with no target."
        return [*self.table.notes, *[left_out] * bool(self.unlabelled)]


class Problem(NamedTuple):
    target: Target
    #: As the estimator will learn it, but with the gaps of the whole file.
    schema: Schema
    #: The columns given to drop, categorical and numeric.
    selections: dict[str, list[str]]
    training: Labelled
    #: The rows of --test, or else all that were given; `provenance` tells which were held out.
    test: Labelled
    provenance: Provenance
    #: Digests of training rows.
    seen: Array
    #: The columns in use that hold the same values as the target.
    copies: list[str]

    @property
    def notes(self) -> list[str]:
        other = [] if self.test.name == self.training.name else self.test.notes
        return self.training.notes + [f"In {self.test.name}: {note}" for note in other]


def labelled(name: str, table: Table, target: Target) -> Labelled:
    rows, y = target.read(table)
    if target.classes is not None and (y < 0).all():
        raise DataError(
            f"No {target.column.name!r} in {name} is one of the model's classes, "
            f"such as {target.classes.tolist()[0]!r}."
        )
    own = table.index.find(target.column.name)
    inputs = table.select([place for place in range(len(table.names)) if place != own])
    return Labelled(
        name, inputs if len(y) == len(table) else inputs.take(rows), y, len(table) - len(y)
    )


def pose(flags: Flags, seed: int) -> Problem:
    with explained(table := read_file(flags)):
        return _pose(table, file_name(flags), flags, seed)


def _pose(table: Table, name: str, flags: Flags, seed: int) -> Problem:
    if len(table.names) < 2:
        raise DataError(f"{name} has one column only. If it should have more, give --separator.")
    target = learn_target(table, find_target(table, flags["target"]), flags["task"])
    selections = {flag: named_columns(table, flags[flag], flag) for flag in SELECTIONS}
    for flag, names in selections.items():
        if target.column.name in names:
            raise SettingError(
                f"--{flag} names the target, {target.column.name!r}. --task says how to read that."
            )
    test = training = given = labelled(name, table, target)
    held_out = np.zeros(0, np.int64)
    if flags["test"]:
        test = labelled(file_name(flags, "test"), read_file(flags, "test"), target)
    else:
        training, held_out = given.split(target, TEST_SHARE, np.random.default_rng(seed))
    schema = Schema.learn(training.table, **selections)
    if test is not given:
        schema.read(test.table)  # to refuse it now, and not once the training is done
    digests = given.digests(schema)
    provenance = Provenance(fingerprint(digests), held_out, {})
    seen = remember(np.delete(digests, held_out))
    schema = _with_all_gaps(schema, given.table)
    copies = _copies_of_target(table, target, schema)
    return Problem(target, schema, selections, training, test, provenance, seen, copies)


def _copies_of_target(table: Table, target: Target, schema: Schema) -> list[str]:
    own = table.columns[table.names.index(target.column.name)]
    return [column.name for column, cells in schema.match(table) if cells.same_as(own)]


def fingerprint(digests: Array) -> str:
    return hashlib.sha256(digests.astype("<u8").data).hexdigest()


def _with_all_gaps(schema: Schema, table: Table) -> Schema:
    """People check the summary against their file, so it counts the held-out rows too."""
    counts = {c.name: recounted(c, cells, table.notation) for c, cells in schema.match(table)}
    return replace(schema, columns=[counts.get(column.name, column) for column in schema.columns])
