"""What all the networks of a streamed fit learn from."""

from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.schema import Columns
from strate.data.tables.scratch import Scratch
from strate.ensembles import recipe
from strate.ensembles.encoding import Encoding, LevelCounts, add_levels, learn_curves
from strate.ensembles.rows import TrainingRows
from strate.ensembles.streaming.stock import Stock


class Bucket(NamedTuple):
    numbers: Array
    codes: Array
    #: The means of each row's levels, over the rows that came before it.
    means: Array
    #: As the engine takes it.
    y: Array


class Course:
    """The cuts come from a sample with each number's extremes; the levels, from every row."""

    def __init__(self, stock: Stock, rng: np.random.Generator) -> None:
        self.stock, self.bucket_sizes = stock, stock.bucket_sizes()
        self.n_outputs = 1 if stock.classes is None else len(stock.classes)
        self.target_scaling = stock.target_scaling() if stock.classes is None else None
        self.validation = self._as_rows(*stock.validation())
        sample = self._as_rows(*stock.sample(recipe.ROWS_FOR_CUTS))
        guide, n_guides = sample.guide(), recipe.guides_for(self.n_outputs)
        categories = LevelCounts.of_table(stock.level_counts, n_guides)
        self._n_means = sum(counts.n_means for counts in categories)
        self._means, self._starts = Scratch(stock.budget.piece), list[int]()
        for number in range(stock.n_buckets if self._n_means else 0):
            rows = self._as_rows(*stock.bucket(number))
            means = add_levels(categories, rows.columns.codes, guide(rows.y), rows.weights, rng)
            self._starts.append(self._means.append(means.tobytes()))
        levels = [counts.levels() for counts in categories]
        chosen = rng.permutation(len(sample.y))[: recipe.ROWS_FOR_CUTS - len(stock.extremes) - 1]
        low, high, gap = stock.extremes
        extremes = [
            np.where(low <= high, x, np.nan) for x in (low, high, np.where(gap == 0, low, gap))
        ]
        numbers = np.vstack([sample.columns.numbers[chosen], *extremes], dtype=float)
        guides = np.vstack([guide(sample.y[chosen]), np.zeros((len(extremes), n_guides))])
        self.encodings = {
            style.name: Encoding(learn_curves(numbers, guides, style), levels)
            for style in recipe.STYLES
        }

    def bucket(self, number: int) -> Bucket:
        columns, y = self.stock.bucket(number)
        shape = len(y), self._n_means
        content = (
            self._means.read(self._starts[number], 4 * shape[0] * shape[1])
            if self._n_means
            else b""
        )
        return Bucket(*columns, np.frombuffer(content, np.float32).reshape(shape), self._targets(y))

    def _targets(self, y: Array) -> Array:
        if self.target_scaling is None:
            return y.astype(np.int32)
        return self.target_scaling.apply(y[:, None], np.float32)

    def _as_rows(self, columns: Columns, y: Array) -> TrainingRows:
        n_levels = self.stock.n_levels
        return TrainingRows(columns, n_levels, self._targets(y), np.ones(len(y)), self.n_outputs)


class Visits:
    """One network's endless order of rows: the buckets at random, and at random within each.

    It follows from the seed alone, so a run can go on from any point.
    """

    def __init__(self, course: Course, seed: int) -> None:
        self._course, self._seed = course, seed
        self._held: tuple[tuple[int, int], Bucket, Array] | None = None

    def fill(self, first: int, encoding: Encoding, X: Array, y: Array) -> None:
        """With the inputs and targets of the visits from number `first` on."""
        done, sizes = 0, self._course.bucket_sizes
        while done < len(y):
            n_passes, place = divmod(first + done, self._course.stock.n_stored)
            numbers = np.random.default_rng([self._seed, n_passes]).permutation(len(sizes))
            ends = sizes[numbers].cumsum()
            turn = int(ends.searchsorted(place, "right"))
            bucket, order = self._shuffled(n_passes, int(numbers[turn]))
            rows = order[place - ends[turn] :][: len(y) - done]
            taken, span = Bucket(*(x.take(rows, 0) for x in bucket)), slice(done, done + len(rows))
            encoding.inputs(Columns(taken.numbers, taken.codes), taken.means, X[span])
            y[span], done = taken.y, span.stop

    def _shuffled(self, n_passes: int, number: int) -> tuple[Bucket, Array]:
        if self._held is None or self._held[0] != (n_passes, number):
            self._held = None  # so that two are never held
            bucket = self._course.bucket(number)
            order = np.random.default_rng([self._seed, n_passes, number + 1]).permutation(
                len(bucket.y)
            )
            self._held = (n_passes, number), bucket, order
        return self._held[1:]
