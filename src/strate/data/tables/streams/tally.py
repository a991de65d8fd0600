"""What a sample would miss of one column: its rare values, its ends, and whether values repeat."""

import math
import zlib
from collections import Counter

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import EXACT, Cells
from strate.data.tables.joining import join_cells, text_bulk

_FEW_NUMBERS = 2048
_NUMBER_BYTES = 100
_ODD = np.uint64(0x9E3779B97F4A7C15)
#: A column is still numeric with text in one cell of this many.
_CELLS_PER_STRAY = 10


class Tally:
    """Counts every different value, while they fit in `n_bytes`.

    Past that, it counts those whose hash begins with enough zeros: a fair sample of the values,
    whatever the order of the rows, each with its true count.
    """

    def __init__(self, n_bytes: int, *, as_labels: bool) -> None:
        """With `as_labels`, numbers may be classes or levels, so each one matters."""
        self.n_rows = self.n_numbers = self.n_texts = 0
        self._n_bytes, self._as_labels = n_bytes, as_labels
        self._numbers: Array = np.zeros(0)
        self._counts: Array = np.zeros(0)
        self._texts = Counter[str]()
        self._number_zeros = self._text_zeros = 0
        self._low, self._high, self._first_and_last = math.inf, -math.inf, list[str]()
        self._measured = False

    @property
    def is_complete(self) -> bool:
        return not (self._number_zeros or self._text_zeros)

    @property
    def n_values(self) -> int:
        """An estimate, unless it is complete."""
        return (len(self._numbers) << self._number_zeros) + (len(self._texts) << self._text_zeros)

    def add(self, cells: Cells) -> None:
        self.n_rows += len(cells.numbers)
        finite = np.isfinite(cells.numbers)
        if finite.any():
            self._add_numbers(cells.numbers if finite.all() else cells.numbers[finite])
        if cells.texts:
            self._add_texts(cells)

    def stand_in(self, name: str, sample: Cells) -> Cells:
        """The sample, with the values that it lacks, and as much repetition as the column has."""
        if len(sample.numbers) == self.n_rows:
            return sample
        known = [self._low, self._high] if self.n_numbers else []
        if self._as_labels or not self._number_zeros:
            known += self._numbers.tolist()
        numbers = np.setdiff1d(known, sample.numbers)
        texts = sorted({*self._texts, *self._first_and_last}.difference(sample.texts))
        gaps = [math.nan] * (self.n_numbers + self.n_texts < self.n_rows)
        parts = [  # the least number comes first, so that a rising column still rises
            Cells(numbers[numbers == self._low], dated=sample.dated),
            sample,
            Cells(np.append(numbers[numbers > self._low], gaps), dated=sample.dated),
            Cells(np.full(len(texts), np.nan), np.arange(len(texts)) if texts else None, texts),
        ]
        cells = join_cells(name, parts)
        if self.n_numbers > self.n_texts > 0:  # rare texts must not crowd out the numbers
            places = np.flatnonzero(np.isfinite(cells.numbers))
            wanted = cells.counts().sum() * min(self.n_numbers / self.n_texts, _CELLS_PER_STRAY)
            cells = _with_copies(name, cells, cells, places, round(wanted) - len(places))
        n_filled, n_added = int(cells.filled().sum()), len(numbers) + len(texts)
        n_values = len(cells.texts) + len(np.unique(cells.numbers[np.isfinite(cells.numbers)]))
        n_copies = min(
            round(n_values * self._rows_per_value()) - n_filled,
            _CELLS_PER_STRAY * n_added + n_filled // 4,
            self.n_numbers + self.n_texts - n_filled,
        )
        model = sample if sample.filled().any() else cells
        return _with_copies(name, cells, model, np.flatnonzero(model.filled()), n_copies)

    def closed_up(self, values: Array) -> Array | None:
        """Sampled row numbers, without the holes that sampling made. None for other numbers."""
        distinct, ranks = np.unique(values, return_inverse=True)
        distinct = distinct[~np.isnan(distinct)]
        if self._rows_per_value() > 1 or len(distinct) < 2 or not _are_whole(distinct):
            return None
        step = np.gcd.reduce(np.diff(distinct).astype(np.int64))
        if distinct[-1] - distinct[0] >= 2.0 * step * (self.n_numbers + self.n_texts):
            return None
        return np.where(np.isnan(values), np.nan, distinct[0] + step * ranks)

    def _rows_per_value(self) -> float:
        if self.n_texts > self.n_numbers:
            return self._texts.total() / len(self._texts) if self._texts else 1.0
        if self._measured or not len(self._counts):
            return float(_CELLS_PER_STRAY)
        return float(self._counts.mean())

    def _add_numbers(self, values: Array) -> None:
        self.n_numbers += len(values)
        self._low, self._high = min(self._low, values.min()), max(self._high, values.max())
        if self._measured:
            return
        new, counts = np.unique(values[_pass(values, self._number_zeros)], return_counts=True)
        self._numbers, places = np.unique(np.append(self._numbers, new), return_inverse=True)
        self._counts = np.bincount(places, np.append(self._counts, counts))
        most = self._n_bytes // _NUMBER_BYTES if self._as_labels else _FEW_NUMBERS
        while len(self._numbers) > most:
            # Fractions of many values are measurements, whether or not they repeat.
            self._measured = not self._as_labels and bool((self._numbers % 1).any())
            self._number_zeros += 1
            kept = _pass(self._numbers, self._number_zeros)
            self._numbers, self._counts = self._numbers[kept], self._counts[kept]

    def _add_texts(self, cells: Cells) -> None:
        counts = cells.counts().tolist()
        self.n_texts += sum(counts)
        ends = [*self._first_and_last, *cells.texts]  # of dates in the ISO form, the true ends
        self._first_and_last = [min(ends), max(ends)]
        self._texts.update(self._passing(dict(zip(cells.texts, counts, strict=True))))
        while text_bulk(self._texts) > self._n_bytes:
            self._text_zeros += 1
            self._texts = Counter(self._passing(self._texts))

    def _passing(self, texts: dict[str, int]) -> dict[str, int]:
        if not self._text_zeros:
            return texts
        hashes = np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], float)
        kept = _pass(hashes, self._text_zeros).tolist()
        return {text: n for (text, n), keep in zip(texts.items(), kept, strict=True) if keep}


def _with_copies(name: str, cells: Cells, model: Cells, places: Array, count: int) -> Cells:
    return join_cells(name, [cells, model.take(np.resize(places, count))]) if count > 0 else cells


def _pass(values: Array, n_zeros: int) -> Array:
    """Which values have a hash that begins with this many zeros."""
    hashes = ~(values + 0.0).view(np.uint64)
    for _ in range(2):
        hashes = (hashes ^ (hashes >> np.uint64(32))) * _ODD
    return np.asarray(hashes < 1 << (64 - n_zeros))


def _are_whole(values: Array) -> bool:
    return bool(np.abs(values).max() <= EXACT and not (values % 1).any())
