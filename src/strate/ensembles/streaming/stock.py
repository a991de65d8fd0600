"""Typed rows, put away so that they come back shuffled however the file was sorted."""

import math
import zlib
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.splits import set_aside
from strate.data.tables.schema import Columns, Schema
from strate.data.tables.scratch import Scratch
from strate.data.tables.streams.budget import Budget
from strate.ensembles import recipe
from strate.ensembles.encoding import count_levels

_VALIDATION_CELLS, _FEWEST_TO_VALIDATE = 2_000_000, 1000


class _Piece(NamedTuple):
    start: int
    n_rows: int
    record: np.dtype[Any]
    #: Rounds the ends of its stripes, so that small pieces favour no bucket.
    offset: float

    def stripe_start(self, bucket: Any, n_buckets: int) -> Any:
        """The first row of a bucket's stripe, or those of an array of buckets."""
        return (bucket * self.n_rows + int(self.offset * n_buckets)) // n_buckets


class Stock:
    """Each piece is shuffled and written whole. A *bucket* is one stripe of every piece.

    So each bucket is a fair sample of the table, and one file, written from end to end, holds all.
    """

    def __init__(
        self, schema: Schema, classes: Array | None, n_expected: int, budget: Budget, seed: int
    ) -> None:
        self.schema, self.classes, self.budget = schema, classes, budget
        self.n_levels = [len(levels) for levels in schema.levels]
        n_numbers = len(schema.number_names)
        width = n_numbers + len(self.n_levels) + (1 if classes is None else len(classes))
        most = min(recipe.LARGEST_FOLD, max(_FEWEST_TO_VALIDATE, _VALIDATION_CELLS // width))
        self._validation_share = min(recipe.STREAMED_FOLD, most / n_expected)
        #: All that were added, and those of them that are not kept for validation.
        self.n_rows = self.n_stored = 0
        self.checksum = self._n_bytes = 0
        self.level_counts = [np.zeros(n + 1, int) for n in self.n_levels]
        #: Each number's least and greatest value, and NaN if it has a gap.
        self.extremes = np.array([[np.inf], [-np.inf], [0]]).repeat(n_numbers, axis=1)
        self.class_counts = np.zeros(0 if classes is None else len(classes), int)
        self.least_target = math.inf
        self._scalings, self._pieces = list[tuple[int, Standardisation]](), list[_Piece]()
        self._aside = list[Array]()
        self._scratch, self._rng = Scratch(budget.scratch), np.random.default_rng(seed)

    def add(self, columns: Columns, y: Array) -> None:
        """`y` holds class indices, or values in their own units."""
        due = math.ceil((self.n_rows + len(y)) * self._validation_share)
        strata = np.zeros(len(y), bool) if self.classes is None else y
        n_aside = min((len(y) + 1) // 2, max(0, due - (self.n_rows - self.n_stored)))
        kept, aside = set_aside(strata, n_aside, self._rng, self.has_met(y))
        self._note(columns, y, kept)
        records = _records(columns, y)
        self._aside.append(records.take(aside))
        content = records.take(self._rng.permutation(kept)).view(np.uint8).data
        start = self._scratch.append(content)
        self._pieces.append(_Piece(start, len(kept), records.dtype, self._rng.random()))
        self.checksum = zlib.crc32(content, zlib.crc32(self._aside[-1].tobytes(), self.checksum))
        self.n_rows, self.n_stored = self.n_rows + len(y), self.n_stored + len(kept)
        self._n_bytes += len(content)

    def has_met(self, y: Array) -> Array:
        """For each target, whether a row of its class has been stored."""
        if self.classes is None:
            return np.full(len(y), self.n_rows > 0)
        return np.asarray(self.class_counts[y] > 0)

    @property
    def n_buckets(self) -> int:
        return min(self.n_stored, math.ceil(self._n_bytes / self.budget.piece))

    def bucket_sizes(self) -> Array:
        buckets = np.arange(self.n_buckets + 1)
        return np.diff(sum(x.stripe_start(buckets, self.n_buckets) for x in self._pieces))

    def bucket(self, number: int) -> tuple[Columns, Array]:
        """Its rows, piece after piece."""
        parts = []
        for record, pieces in groupby(self._pieces, lambda piece: piece.record):
            content = bytearray()
            for piece in pieces:
                start, end = (piece.stripe_start(number + x, self.n_buckets) for x in (0, 1))
                size = record.itemsize
                content += self._scratch.read(piece.start + start * size, (end - start) * size)
            parts.append(np.frombuffer(content, record))
        return _joined(parts)

    def validation(self) -> tuple[Columns, Array]:
        """Where no class has a row to spare, the same rows serve for both."""
        return _joined(self._aside) if self.n_stored < self.n_rows else self.sample(1)

    def sample(self, n_rows: int) -> tuple[Columns, Array]:
        """Whole buckets, up to about this many rows if they take little memory."""
        parts, count = [], 0
        for number in range(self.n_buckets):
            parts.append(_records(*self.bucket(number)))
            count += len(parts[-1])
            if count >= n_rows or count * parts[-1].itemsize >= 8 * _VALIDATION_CELLS:
                break
        return _joined(parts)

    def mean_answer(self) -> Array:
        """The mean of the targets, or the share of each class."""
        return (
            self.target_scaling().centre
            if self.classes is None
            else self.class_counts / self.n_rows
        )

    def target_scaling(self) -> Standardisation:
        shares = np.array([count for count, _ in self._scalings]) / self.n_rows
        centres = np.concatenate([each.centre for _, each in self._scalings])
        spreads = np.concatenate([each.spread for _, each in self._scalings])
        centre = shares @ centres
        spread = math.hypot(*np.sqrt(shares) * np.hypot(spreads, centres - centre))
        return Standardisation(np.array([centre]), np.array([spread]))

    def _note(self, columns: Columns, y: Array, kept: Array) -> None:
        counts = count_levels(columns.codes[kept], self.n_levels)
        self.level_counts = list(map(np.add, self.level_counts, counts))
        (low, high, gap), numbers = self.extremes, columns.numbers
        np.fmin(low, np.fmin.reduce(numbers), out=low)
        np.fmax(high, np.fmax.reduce(numbers), out=high)
        gap[np.isnan(numbers).any(axis=0)] = np.nan
        if self.classes is None:
            self._scalings.append((len(y), Standardisation.fit(y[:, None], keep_zeros=False)))
            self.least_target = min(self.least_target, y.min())
        else:
            self.class_counts += np.bincount(y, minlength=len(self.classes))


def _records(columns: Columns, y: Array) -> Array:
    """Numbers are kept in single precision where that loses nothing."""
    numbers, codes = columns
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    numbers = numbers if ((single < numbers) | (single > numbers)).any() else single
    fields = {"numbers": numbers, "codes": codes, "y": y}
    records = np.empty(len(y), [(name, x.dtype, x.shape[1:]) for name, x in fields.items()])
    for name, values in fields.items():
        records[name] = values
    return records


def _joined(parts: Sequence[Array]) -> tuple[Columns, Array]:
    numbers, codes, y = (
        np.concatenate([part[name] for part in parts]) for name in ("numbers", "codes", "y")
    )
    return Columns(numbers, codes), y
