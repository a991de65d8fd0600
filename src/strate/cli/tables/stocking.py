"""Putting training rows into a stock, from which networks can stream them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.cli.tables.baselines import MOST_ROWS
from strate.cli.tables.labelled import Fingerprint, Labelled, LabelledFile, joined
from strate.data.splits import set_aside
from strate.data.tables.digests import remember, row_digests
from strate.data.tables.joining import rows_to_hold
from strate.data.tables.schema import Schema
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.settling import Settler
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.ensembles.rows import take
from strate.ensembles.streaming.stock import Stock
from strate.errors import DataError
from strate.model import Provenance


class Split(NamedTuple):
    """`Problem` describes each field."""

    schema: Schema
    training: Labelled
    test: Labelled
    provenance: Provenance
    seen: Array
    copies: list[str]
    stock: Stock | None = None


def stock_of(rows: Labelled, schema: Schema, target: Target, budget: Budget, seed: int) -> Stock:
    stock = Stock(schema, target.classes, len(rows.y), budget, seed)
    for part in rows.settled(Settler(schema, rows.table)):
        stock.add(schema.read(part.table), part.y)
    return stock


def split_streamed(
    given: LabelledFile, schema: Schema, share: float, budget: Budget, rng: np.random.Generator
) -> Split:
    """One pass, which holds out up to `share` of each piece and stocks the rest."""
    target, n_expected = given.target, _expected_rows(given)
    n_held = rows_to_hold(len(schema.columns))
    share, sampled = min(share, n_held / n_expected), min(n_held, MOST_ROWS) / n_expected
    stock = Stock(
        schema, target.classes, round(n_expected * (1 - share)), budget, int(rng.integers(2**62))
    )
    settler, fingerprint, seen = (
        Settler(schema, given.inputs),
        Fingerprint(),
        np.zeros(0, np.uint64),
    )
    copies = [column.name for column in schema.columns if column.used]
    sample, test, held_out = list[Labelled](), list[Labelled](), list[Array]()
    for rows in given.settled(settler, _watching(given, copies)):
        if target.classes is not None and (rows.y < 0).any():
            raise DataError(f"{given.name} changed while it was being read: it has new classes.")
        start, strata = fingerprint.n_rows, rows.strata(target)
        due = round((start + len(rows.y)) * share) - (start - stock.n_rows)
        count = min((len(rows.y) + 1) // 2, max(0, due))
        kept, aside = set_aside(strata, count, rng, stock.has_met(rows.y))
        columns = schema.read(rows.table)
        fingerprint.add(digests := row_digests(columns, rows.y))
        seen = remember(digests[kept], seen)
        chosen = rng.random(len(kept)) < sampled
        if target.classes is not None:  # the baseline must meet every class
            labels, firsts = np.unique(rows.y[kept], return_index=True)
            chosen[firsts[stock.class_counts[labels] == 0]] = True
        if len(kept):
            stock.add(take(columns, kept), rows.y[kept])
        sample.append(rows.take(kept[chosen]))
        test.append(rows.take(aside))
        held_out.append(start + aside)
    stock.schema = schema = settler.recounted()
    provenance = Provenance(str(fingerprint), np.concatenate(held_out), {})
    return Split(schema, joined(sample), joined(test), provenance, seen, copies, stock)


def _expected_rows(given: LabelledFile) -> int:
    """How many have a target. The survey has counted those where it is not empty."""
    table, survey = given.source.table, given.source.survey
    share = len(given.target.read(table)[0]) / given.target_cells.filled().sum()
    return max(1, round(share * (survey.n_rows if survey else len(table))))


def _watching(given: LabelledFile, copies: list[str]) -> Iterator[Table]:
    """Its pieces. On the way, `copies` is cut down to the columns that equal the target."""
    for piece in given.source.pieces():
        cells = dict(zip(piece.names, piece.columns, strict=True))
        copies[:] = [
            name for name in copies if cells[name].same_as(cells[given.target.column.name])
        ]
        yield piece
