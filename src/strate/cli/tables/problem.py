"""From a table to a target, rows to train on, and rows for the final figures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli.problem import TEST_SHARE
from strate.cli.tables.flags import SELECTIONS
from strate.cli.tables.labelled import Fingerprint, Labelled, LabelledFile
from strate.cli.tables.reading import (
    Flags,
    budget_of,
    explained,
    named_columns,
    open_labelled,
    open_training,
)
from strate.cli.tables.stocking import Split, split_streamed
from strate.data.tables.digests import remember
from strate.data.tables.kinds import recounted
from strate.data.tables.schema import Schema
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.settling import Settler
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.ensembles.streaming.fitting import bytes_to_fit_in_memory
from strate.ensembles.streaming.stock import Stock
from strate.errors import SettingError
from strate.model import Provenance


class Problem(NamedTuple):
    target: Target
    #: As the estimator will learn it, but with the gaps of the whole file.
    schema: Schema
    #: The columns given to drop, categorical and numeric.
    selections: dict[str, list[str]]
    #: Only a sample, if there is a `stock`.
    training: Labelled
    #: The rows held out, if any were.
    test: Labelled
    provenance: Provenance
    #: Digests of training rows.
    seen: Array
    #: The columns in use that hold the same values as the target.
    copies: list[str]
    #: The training rows of a table that is not held in memory.
    stock: Stock | None
    #: What to score if no rows were held out.
    test_file: LabelledFile | None
    budget: Budget
    #: How many rows had no target.
    unlabelled: int
    notes: list[str]

    @property
    def n_training(self) -> int:
        return self.stock.n_rows if self.stock else len(self.training.y)

    def streams(self, rows: Labelled) -> bool:
        """Whether the inputs of these training rows are made as needed, and not all at once."""
        needed = bytes_to_fit_in_memory(self.schema, len(rows.y), self.target.n_outputs)
        return self.stock is not None or needed > self.budget.n_bytes


def pose(flags: Flags, seed: int, refusal: str = "") -> Problem:
    """With a `refusal`, a table that would have to be streamed is refused."""
    given = open_training(flags, refusal)
    with explained(given.source.table):
        return _pose(given, flags, seed, refusal)


def _pose(given: LabelledFile, flags: Flags, seed: int, refusal: str) -> Problem:
    target, budget = given.target, budget_of(flags)
    selections = {flag: named_columns(given.source.table, flags[flag], flag) for flag in SELECTIONS}
    for flag, names in selections.items():
        if target.column.name in names:
            raise SettingError(
                f"--{flag} names the target, {target.column.name!r}. --task says how to read that."
            )
    other = open_labelled(flags, "test", target, refusal) if flags["test"] else None
    share, rng = 0 if other else TEST_SHARE, np.random.default_rng(seed)
    if survey := given.source.survey:
        schema = survey.schema(given.inputs, **selections)
        _check(other, schema)
        split = split_streamed(given, schema, share, budget, rng)
    else:
        split = _split(given, selections, share, rng)
        _check(other, split.schema)
    notes = given.notes + [f"In {x.name}: {note}" for x in [other] if x for note in x.notes]
    test_file = None if len(split.test.y) else other or given
    return Problem(
        target=target,
        selections=selections,
        test_file=test_file,
        budget=budget,
        unlabelled=given.unlabelled,
        notes=notes,
        **split._asdict(),
    )


def _check(test_file: LabelledFile | None, schema: Schema) -> None:
    """Refuse it now, and not once the training is done."""
    if test_file:
        for _ in test_file.settled(Settler(schema, test_file.inputs)):
            pass


def _split(
    given: LabelledFile, selections: dict[str, list[str]], share: float, rng: np.random.Generator
) -> Split:
    (rows,), table = given.pieces(), given.source.table
    training, held_out = rows.split(given.target, share, rng) if share else (rows, np.zeros(0, int))
    schema, fingerprint = Schema.learn(training.table, **selections), Fingerprint()
    settled = rows.settled(Settler(schema, rows.table))
    fingerprint.add(digests := np.concatenate([part.digests(schema) for part in settled]))
    return Split(
        _with_all_gaps(schema, rows.table),
        training,
        rows.take(held_out),
        Provenance(str(fingerprint), held_out, {}),
        remember(np.delete(digests, held_out)),
        [column.name for column, cells in schema.match(table) if cells.same_as(given.target_cells)],
    )


def _with_all_gaps(schema: Schema, table: Table) -> Schema:
    """People check the summary against their file, so it counts the held-out rows too."""
    counts = {c.name: recounted(c, cells, table.notation) for c, cells in schema.match(table)}
    return replace(schema, columns=[counts.get(column.name, column) for column in schema.columns])
