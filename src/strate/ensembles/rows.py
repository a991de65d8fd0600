"""The rows that an ensemble learns from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.digests import stir
from strate.data.tables.schema import Columns
from strate.ensembles import recipe


class TrainingRows(NamedTuple):
    columns: Columns
    #: How many levels each category has.
    n_levels: list[int]
    #: Class indices, or a column of standardised values.
    y: Array
    #: Above zero, with a mean of 1.
    weights: Array
    #: 1 for regression.
    n_outputs: int

    def guide(self) -> Callable[[Array], Array]:
        """Makes targets into a few standardised columns, to tell which values go with which."""
        n_guides = recipe.guides_for(self.n_outputs)
        classes = None
        if self.n_outputs > 1:
            counts = np.bincount(self.y, minlength=self.n_outputs)
            classes = np.argsort(-counts, kind="stable")[:n_guides]

        def columns(y: Array) -> Array:
            return y.astype(float) if classes is None else np.asarray(y[:, None] == classes)

        own = columns(self.y)
        centre = np.average(own, axis=0, weights=self.weights)
        spread = np.sqrt(np.average((own - centre) ** 2, axis=0, weights=self.weights))
        return lambda y: np.asarray((columns(y) - centre) / np.where(spread > 0, spread, 1))

    def folds(self, count: int, rng: np.random.Generator) -> list[Array]:
        """The rows of each fold, with classes or values spread evenly.

        A class of one row is in no fold, unless every class is.
        """
        target = self.y.ravel()
        shuffled = rng.permutation(len(target))
        in_order = shuffled[np.argsort(target[shuffled], kind="stable")]
        if self.n_outputs > 1:
            in_order = in_order[np.bincount(target)[target[in_order]] > 1]
        folds = [np.sort(in_order[first::count]) for first in range(min(count, len(in_order)))]
        return folds or [shuffled]


def take(columns: Columns, rows: Array | slice) -> Columns:
    return Columns(columns.numbers.T[:, rows].T, columns.codes.T[:, rows].T)


def distinct_rows(columns: Columns, y: Array, weights: Array) -> tuple[Array, Array]:
    """The rows to keep, in an order that depends only on their content, and their weights.

    Copies of a row become one heavier row: else a network would be validated on what it was
    trained on. Where rows can agree by chance, those that do are separate evidence, and stay.
    """
    prints, chance_pairs = np.zeros(len(y), np.uint64), float(len(y)) ** 2
    for column in (*columns.numbers.T, *columns.codes.T, y):
        values = np.nan_to_num(column + 0.0, nan=np.inf)
        stir(prints, values.astype(float).view(np.uint64))
        if chance_pairs >= 1:
            chance_pairs *= np.sum((np.unique(values, return_counts=True)[1] / len(y)) ** 2)
    if chance_pairs >= 1:
        rows = np.lexsort((weights, prints))
        return rows, weights[rows]
    _, rows, places = np.unique(prints, return_index=True, return_inverse=True)
    return rows, np.bincount(places, weights)
