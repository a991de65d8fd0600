"""A few rows that stand for all of them, so that a diagnosis costs the same on any data."""

from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array, Rows, is_sparse
from strate.errors import DataError
from strate.inputs import as_numbers, check_examples, check_weights, unit_targets
from strate.network import Network

#: A sample has as many rows as these multiplications allow in a forward pass, within limits.
_BUDGET = 150_000_000
#: What NumPy spends on a unit's bias and activation, in multiplications.
_UNIT_COST = 200
_FEWEST_ROWS, _MOST_ROWS = 48, 1_000
#: Classes are counted on at most this many rows.
_POOL = 50_000


class Sample(NamedTuple):
    X: Rows
    #: As `train` takes it.
    y: Array
    #: One column for each output unit.
    targets: Array
    #: How much of the data each row stands for. They add up to 1.
    shares: Array
    #: Whether these are all the rows.
    whole: bool

    def mean(self, values: Array) -> float:
        return float(self.shares @ values)

    def noise(self, values: Array) -> float:
        """The standard error of `mean`."""
        return float(np.linalg.norm(self.shares * (values - self.mean(values))))


def draw(
    network: Network, X: Rows, y: Any, sample_weight: Any = None, *, prefix: str = ""
) -> Sample:
    """Only the rows drawn are checked: reading them all could take longer than an epoch."""
    cost = network.n_parameters + _UNIT_COST * (1 + network.layer_norm) * sum(network.sizes)
    count = int(np.clip(_BUDGET // cost, _FEWEST_ROWS, _MOST_ROWS))
    X = X.tocsr() if is_sparse(X) else as_numbers(X, f"{prefix}X")
    y = as_numbers(y.toarray() if is_sparse(y) else y, f"{prefix}y")
    if X.ndim != 2 or y.shape[:1] != X.shape[:1] or not y.size:
        check_examples(network.architecture, X, y, prefix=prefix)  # raises, and names the cause
    weights = check_weights(sample_weight, len(y))
    rows = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
    whole, rng = len(rows) <= count, np.random.default_rng(0)
    if len(rows) > _POOL:
        rows = rows[rng.integers(len(rows), size=_POOL)]
    shares = np.ones(len(rows)) if weights is None else weights[rows] / weights.max()
    if not whole:
        chances = np.minimum(1, count * _priorities(network, y[rows], shares))
        drawn = rng.random(len(rows)) < chances
        rows, shares = rows[drawn], (shares / chances)[drawn]
    try:
        inputs, labels, _ = check_examples(network.architecture, X[rows], y[rows])
    except DataError:
        check_examples(network.architecture, X, y, prefix=prefix)  # with the user's row numbers
        raise
    targets = unit_targets(network.architecture, labels)
    return Sample(inputs, labels, targets, shares / shares.sum(), whole)


def _priorities(network: Network, y: Array, weights: Array) -> Array:
    """Half by weight alone, and half so that a rare class, or a far-off target, is seen too."""
    first = y.reshape(len(y), -1)[:, 0].astype(float)
    if network.output == "softmax":
        # Bad labels make a class of their own, so that they are drawn and refused.
        valid = (first >= 0) & (first < network.sizes[-1]) & (first == np.floor(first))
        classes = np.where(valid, first, network.sizes[-1]).astype(int)
        rarity = weights / np.bincount(classes, weights)[classes]
    else:
        rarity = weights * np.abs(first - np.average(first, weights=weights))
    rarity = rarity if 0 < rarity.sum() < np.inf else weights
    return np.asarray((weights / weights.sum() + rarity / rarity.sum()) / 2)
