"""From a table's numbers and codes to a network's inputs."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import NormalDist
from typing import Self

import numpy as np

from strate.arrays import Array, Csr, Rows, blocks
from strate.data.tables.schema import Columns
from strate.engine.curves import Lookup
from strate.ensembles import recipe
from strate.ensembles.cuts import quantile_cuts, target_cuts
from strate.ensembles.rows import TrainingRows, take

#: Between these sizes, differences of numbers are finite, and so are their reciprocals.
_LEAST, _LARGEST = 1e-280, 1e300
_TREND_KNOTS = 24
#: More knots in the tails, lest one outlier flatten them.
_TAILS = np.array([0.001, 0.005, 0.02, 0.98, 0.995, 0.999])
_BLOCK_VALUES = 1 << 20


@dataclass(frozen=True, eq=False)
class Curves:
    """A number's inputs. Each is straight between the knots, and flat beyond the outer ones.

    The first follows the whole column. Then come the ramps, which each rise between two cuts and
    are zero at the median, so that most inputs are zero. The last marks a gap, if there were any.
    """

    knots: Array
    #: A row of inputs for each knot.
    heights: Array
    at_gap: Array

    @classmethod
    def learn(cls, column: Array, guides: Array, style: recipe.Style, n_ramps: int) -> Self:
        known = np.flatnonzero(np.isfinite(column))
        n_marks = int(np.isnan(column).any())
        chosen = np.arange(len(known)) % (len(known) // recipe.ROWS_FOR_CUTS + 1) == 0
        if len(known):
            chosen[[column[known].argmin(), column[known].argmax()]] = True
        sampled = known[chosen]
        sampled = sampled[np.argsort(column[sampled], kind="stable")]
        values = np.clip(column[sampled], -_LARGEST, _LARGEST) if len(known) else np.zeros(1)
        values[np.abs(values) < _LEAST] = 0
        median, knots = values[len(values) // 2], quantile_cuts(values, _TREND_KNOTS)
        cuts = knots[:0]
        if n_ramps and len(knots) > 2:
            by_target = style.cuts == "target"
            cuts = (
                target_cuts(values, guides[sampled], n_ramps)
                if by_target
                else quantile_cuts(values, n_ramps)
            )
        knots = np.unique([*knots, *cuts, median, *values[(_TAILS * len(values)).astype(int)]])
        ramps = (np.clip(knots[:, None], cuts[:-1], cuts[1:]) - cuts[:-1]) / np.diff(cuts)
        ramps -= cuts[1:] <= median
        heights = np.column_stack(
            [
                _trend(values, knots, style.trend),
                ramps * style.ramp_height,
                np.zeros((len(knots), n_marks)),
            ]
        ).astype(np.float32)
        at_gap = heights[np.searchsorted(knots, median)].copy()
        at_gap[len(at_gap) - n_marks :] = 1
        return cls(knots, heights, at_gap)

    @property
    def at_slots(self) -> Array:
        """The inputs at each knot, then at a gap."""
        return np.vstack([self.heights, self.at_gap])


def _trend(values: Array, knots: Array, kind: str) -> Array:
    """A rising curve through the knots, under which the sorted values have unit variance."""
    if len(knots) == 1:
        return np.zeros(1)
    if kind == "rank":
        ranks = np.searchsorted(values, knots) + np.searchsorted(values, knots, "right")
        curve = np.array([*map(NormalDist().inv_cdf, ranks / (2 * len(values)))])
    else:
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
        # Far values are drawn in, smoothly.
        reach = 3 * ((high - low) or np.ptp(values) / 2)
        curve = (knots - median) / np.hypot(reach, knots - median)
    seen = np.interp(values, knots, curve)
    return np.asarray((curve - seen.mean()) / seen.std())


@dataclass(frozen=True, eq=False)
class Levels:
    """A category's inputs. Both tables end with an entry for unseen levels, whose code is -1."""

    #: Which of the category's one-hot inputs each level has, or -1 if it is too rare for one.
    slots: Array
    #: A row of mean targets for each level. It is empty for a category of few levels.
    means: Array

    @cached_property
    def n_slots(self) -> int:
        return int(self.slots.max()) + 1


class LevelCounts:
    """What is known of a category's levels, from the rows that have been added."""

    def __init__(self, slots: Array, n_means: int) -> None:
        self.slots, self.n_means = slots, n_means
        #: For each level, the weighted sum of each guide, then the sum of the weights.
        self._sums = np.zeros((len(slots), n_means + 1))

    @classmethod
    def of_table(cls, counts: list[Array], n_guides: int) -> list[Self]:
        """From each category's count of each level, with a last 0 for unseen levels."""
        ranked = np.sort(np.concatenate([np.zeros(recipe.MOST_LEVELS + 1), *counts]))
        too_rare, categories = max(1, ranked[-recipe.MOST_LEVELS - 1]), []
        for count in counts:
            common = count > too_rare
            averaged = len(count) > recipe.LEVELS_FOR_MEANS or not common.any()
            categories.append(cls(np.where(common, np.cumsum(common) - 1, -1), n_guides * averaged))
        return categories

    def add(self, codes: Array, guides: Array, weights: Array, shuffled: Array) -> Array:
        """Each row's mean over the rows of its level that come before it in a random order.

        A mean that took in the row's own target would give the answer away. So would one over the
        other folds, by how far it lies from the level's usual mean.
        """
        means = np.zeros((len(codes), self.n_means), np.float32)
        if self.n_means:
            shuffled = shuffled[codes[shuffled] >= 0]
            order = shuffled[np.argsort(codes[shuffled], kind="stable")]
            terms = np.column_stack([guides * weights[:, None], weights])[order]
            levels, before = codes[order], terms.cumsum(axis=0) - terms
            before -= before[np.searchsorted(levels, levels)]
            means[order] = _means(before + self._sums[levels])
            for sums, term in zip(self._sums.T, terms.T, strict=True):
                sums += np.bincount(levels, term, len(sums))
        return means

    def levels(self) -> Levels:
        return Levels(self.slots, _means(self._sums))


def _means(sums: Array) -> Array:
    return np.asarray(sums[:, :-1] / (sums[:, -1:] + recipe.PRIOR_ROWS), np.float32)


def learn_curves(numbers: Array, guides: Array, style: recipe.Style) -> list[Curves]:
    n_ramps = recipe.ramps_for(style, numbers.shape[1])
    return [Curves.learn(column, guides, style, n_ramps) for column in numbers.T]


@dataclass(frozen=True, eq=False)
class Encoding:
    """The inputs are the numbers' curves, then the categories' means, then their one-hots."""

    numbers: list[Curves]
    categories: list[Levels]

    @classmethod
    def learn(
        cls, rows: TrainingRows, style: recipe.Style, rng: np.random.Generator
    ) -> tuple[Self, Rows]:
        """The encoding, and the inputs to train on."""
        (numbers, codes), guides = rows.columns, rows.guide()(rows.y)
        categories = LevelCounts.of_table(count_levels(codes, rows.n_levels), guides.shape[1])
        means = add_levels(categories, codes, guides, rows.weights, rng)
        encoding = cls(learn_curves(numbers, guides, style), [x.levels() for x in categories])
        return encoding, encoding._compressed(rows.columns, means)

    def sources(self) -> Array:
        """The number of the column that each input comes from."""
        numbers, categories = np.split(
            np.arange(len(self.numbers) + len(self.categories)), [len(self.numbers)]
        )
        widths = [
            *(len(curves.at_gap) for curves in self.numbers),
            *(levels.means.shape[1] for levels in self.categories),
            *(levels.n_slots for levels in self.categories),
        ]
        return np.repeat(np.concatenate([numbers, categories, categories]), widths)

    @cached_property
    def width(self) -> int:
        return len(self.sources())

    @property
    def rows_at_once(self) -> int:
        """As many as have inputs that take little memory."""
        return max(256, _BLOCK_VALUES // self.width)

    def blocks(self, n_rows: int) -> list[slice]:
        return list(blocks(n_rows, self.rows_at_once))

    def inputs(
        self, columns: Columns, means: Array | None = None, out: Array | None = None
    ) -> Array:
        """Training gives its own `means`, those of all the categories side by side."""
        numbers, codes = columns
        inputs = np.empty((len(codes), self.width), np.float32) if out is None else out
        self._lookup.fill(numbers, inputs)
        end = self._lookup.width
        pairs = list(zip(self.categories, codes.T, strict=True))
        for part in [means] if means is not None else (x.means[column] for x, column in pairs):
            start, end = end, end + part.shape[1]
            inputs[:, start:end] = part
        inputs[:, end:] = 0
        for levels, column in pairs:
            slots = levels.slots[column]
            inputs[np.flatnonzero(slots >= 0), end + slots[slots >= 0]] = 1
            end += levels.n_slots
        return inputs

    @cached_property
    def n_terms(self) -> int:
        return 2 * len(self.numbers) + sum(1 + x.means.shape[1] for x in self.categories)

    def terms(self, columns: Columns) -> Csr:
        """The same inputs in fewer values, for weights that have been through `fold`.

        All the curves of a number are one blend of two slots, however many ramps it has.
        """
        (numbers, codes), lookup = columns, self._lookup
        places, values = lookup.terms(numbers, self.n_terms)
        term, place = 2 * len(self.numbers), lookup.n_slots
        pairs = list(zip(self.categories, codes.T, strict=True))
        for levels, column in pairs:
            for means in levels.means.T:
                values[:, term], places[:, term] = means[column], place
                term, place = term + 1, place + 1
        for levels, column in pairs:
            slots = levels.slots[column]
            values[:, term], places[:, term] = slots >= 0, np.where(slots >= 0, place + slots, 0)
            term, place = term + 1, place + levels.n_slots
        starts = np.arange(len(codes) + 1) * self.n_terms
        return Csr(values.ravel(), places.ravel(), starts, (len(codes), place))

    def fold(self, weights: Array) -> Array:
        """A first layer's weights for the `terms`, from those for the inputs."""
        ends = [*accumulate(len(curves.at_gap) for curves in self.numbers)]
        *by_number, others = np.split(weights, ends, axis=1)
        pairs = zip(by_number, self.numbers, strict=True)
        return np.hstack([*(part @ curves.at_slots.T for part, curves in pairs), others])

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup([(curves.knots, curves.at_slots) for curves in self.numbers])

    def _compressed(self, columns: Columns, means: Array) -> Rows:
        """All the rows' inputs as CSR. Its arrays grow in place: joining blocks would double it."""
        from scipy import sparse  # prediction need not wait for it

        values, places, lengths = array("f"), array("i"), [np.zeros(1, int)]
        for block in self.blocks(len(means)):
            inputs = self.inputs(take(columns, block), means[block])
            found = np.flatnonzero(inputs != 0)
            values.frombytes(inputs.take(found).tobytes())
            places.frombytes((found.astype(np.int32) % self.width).tobytes())
            lengths.append(np.diff(found.searchsorted(np.arange(len(inputs) + 1) * self.width)))
        starts = np.concatenate(lengths).cumsum(dtype=np.int32 if len(values) < 2**31 else np.int64)
        parts = np.frombuffer(values, np.float32), np.frombuffer(places, np.int32), starts
        return sparse.csr_array(parts, (len(means), self.width))


def count_levels(codes: Array, n_levels: list[int]) -> list[Array]:
    pairs = zip(codes.T, n_levels, strict=True)
    return [np.bincount(column[column >= 0], minlength=n + 1) for column, n in pairs]


def add_levels(
    categories: list[LevelCounts],
    codes: Array,
    guides: Array,
    weights: Array,
    rng: np.random.Generator,
) -> Array:
    """Add rows to each category's counts, and return the means that training gives them."""
    shuffled, pairs = rng.permutation(len(codes)), zip(categories, codes.T, strict=True)
    means = [counts.add(column, guides, weights, shuffled) for counts, column in pairs]
    return np.hstack([np.empty((len(codes), 0), np.float32), *means])
