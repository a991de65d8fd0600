"""From a table's numbers and codes to a network's inputs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from strate.arrays import Array, Rows
from strate.data.tables.schema import Columns
from strate.estimators.tables import recipe
from strate.estimators.tables.cuts import quantile_cuts, target_cuts
from strate.estimators.tables.rows import TrainingRows, take

#: Differences of numbers this large are still finite.
_LARGEST = 1e300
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
        sampled = known[:: len(known) // recipe.ROWS_FOR_CUTS + 1]
        if len(known):
            sampled = np.union1d(sampled, known[[column[known].argmin(), column[known].argmax()]])
        sampled = sampled[np.argsort(column[sampled], kind="stable")]
        values = np.clip(column[sampled], -_LARGEST, _LARGEST) if len(known) else np.zeros(1)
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

    def inputs(self, column: Array) -> Array:
        gaps = np.isnan(column)
        places = np.interp(np.where(gaps, 0, column), self.knots, np.arange(len(self.knots)))
        below = places.astype(np.intp)
        inputs: Array = np.diff(self.heights, axis=0, append=self.heights[-1:])[below]
        inputs *= (places - below).astype(np.float32)[:, None]
        inputs += self.heights[below]
        inputs[gaps] = self.at_gap
        return inputs


def _trend(values: Array, knots: Array, kind: str) -> Array:
    """A rising curve through the knots, under which the sorted values have unit variance."""
    if len(knots) == 1:
        return np.zeros(1)
    if kind == "rank":
        ranks = np.searchsorted(values, knots) + np.searchsorted(values, knots, "right")
        curve = ndtri(ranks / (2 * len(values)))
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

    @property
    def n_slots(self) -> int:
        return int(self.slots.max()) + 1

    def one_hot(self, codes: Array) -> Rows:
        slots = self.slots[codes]
        taken = slots[slots >= 0].astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(slots >= 0)]).astype(np.int32)
        shape = len(codes), self.n_slots
        return sparse.csr_array((np.ones(len(taken), np.float32), taken, starts), shape)


def _level_means(codes: Array, guides: Array, weights: Array, n_levels: int) -> Array:
    sums = [np.bincount(codes, guide * weights, n_levels + 1) for guide in guides.T]
    totals = np.bincount(codes, weights, n_levels + 1) + recipe.PRIOR_ROWS
    return np.asarray(np.reshape(sums, (-1, n_levels + 1)) / totals, np.float32).T.copy()


def _earlier_means(codes: Array, guides: Array, weights: Array, shuffled: Array) -> Array:
    """Each row's mean over the rows of its level that come before it in a random order.

    A mean that took in the row's own target would give the answer away. So would one over the
    other folds, by how far it lies from the level's usual mean.
    """
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    terms = np.column_stack([guides * weights[:, None], weights])[order]
    before = terms.cumsum(axis=0) - terms
    before -= before[np.searchsorted(codes[order], codes[order])]
    means = np.empty(guides.shape, np.float32)
    means[order] = before[:, :-1] / (before[:, -1:] + recipe.PRIOR_ROWS)
    return means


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
        (numbers, codes), n_levels, guides = rows.columns, rows.n_levels, rows.guides()
        n_ramps = min(style.ramps, recipe.MOST_RAMPS // max(1, numbers.shape[1]))
        curves = [
            Curves.learn(column, guides, style, n_ramps * (n_ramps > 1)) for column in numbers.T
        ]
        counts = [np.bincount(c, minlength=n + 1) for c, n in zip(codes.T, n_levels, strict=True)]
        ranked = np.sort(np.concatenate([np.zeros(recipe.MOST_LEVELS + 1), *counts]))
        too_rare = max(1, ranked[-recipe.MOST_LEVELS - 1])
        shuffled = rng.permutation(len(codes))
        categories, training_means = [], []
        for column, count, n in zip(codes.T, counts, n_levels, strict=True):
            common = count > too_rare
            averaged = guides if n >= recipe.LEVELS_FOR_MEANS or not common.any() else guides[:, :0]
            means = _level_means(column, averaged, rows.weights, n)
            categories.append(Levels(np.where(common, np.cumsum(common) - 1, -1), means))
            training_means.append(_earlier_means(column, averaged, rows.weights, shuffled))
        encoding = cls(curves, categories)
        blocks = [
            encoding._inputs(take(rows.columns, block), [means[block] for means in training_means])
            for block in encoding.blocks(len(codes))
        ]
        return encoding, sparse.vstack(blocks, format="csr")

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

    def blocks(self, n_rows: int) -> list[slice]:
        """Runs of rows whose inputs take little memory."""
        width = sum(len(curves.at_gap) for curves in self.numbers) + len(self.categories)
        step = max(256, _BLOCK_VALUES // width)
        return [slice(start, start + step) for start in range(0, n_rows, step)]

    def inputs(self, columns: Columns) -> Rows:
        pairs = zip(self.categories, columns.codes.T, strict=True)
        return self._inputs(columns, [levels.means[codes] for levels, codes in pairs])

    def _inputs(self, columns: Columns, means: list[Array]) -> Rows:
        curves = map(Curves.inputs, self.numbers, columns.numbers.T)
        one_hots = map(Levels.one_hot, self.categories, columns.codes.T)
        dense = sparse.csr_array(np.hstack([*curves, *means]))
        return sparse.hstack([dense, *one_hots], format="csr")
