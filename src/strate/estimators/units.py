"""The units that an estimator trains in, and how its weights pass between those and the user's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from strate.arrays import Array, Rows, is_sparse
from strate.data.scaling import Standardisation
from strate.estimators.precision import fits_type
from strate.estimators.ranges import column_squares
from strate.network import Network

#: Folding loses the digits that a column's mean takes up. Below this, weights are kept in float64.
_LEAST_DIGITS = 5


@dataclass(frozen=True, eq=False)
class Units:
    """None leaves a side as it is."""

    inputs: Standardisation | None = None
    targets: Standardisation | None = None
    #: The type that training uses.
    dtype: str = "float64"

    def scale_inputs(self, X: Rows) -> Rows:
        if self.inputs is None:
            return X
        if not is_sparse(X):
            return self.inputs.apply(X, self.dtype)
        centre, spread = self.inputs.centre, self.inputs.spread
        centred = np.flatnonzero(centre)
        pattern = np.tile(centred, X.shape[0]), np.arange(X.shape[0] + 1) * len(centred)
        scaled = X - type(X)((centre[pattern[0]], *pattern), X.shape)
        scaled.data /= spread[scaled.indices]
        return scaled

    def scale_targets(self, y: Array) -> Array:
        return y if self.targets is None else self.targets.apply(y, np.float64)

    def fold(self, network: Network) -> Network:
        """A network that does on raw data what this one does in training units."""
        sides = [side for side in (self.inputs, self.targets) if side is not None]
        if not sides:
            return network
        weights, biases = _in_float64(network)
        if self.inputs is not None:
            weights[0] /= self.inputs.spread
            biases[0] -= weights[0] @ self.inputs.centre
        if self.targets is not None and network.output == "exp":
            biases[-1] += np.log(self.targets.spread)
        elif self.targets is not None:
            weights[-1] *= self.targets.spread[:, None]
            biases[-1] = self.targets.invert(biases[-1])
        narrow = all(fits_type(side, np.float32, _LEAST_DIGITS) for side in sides)
        return _like(network, weights, biases, self.dtype if narrow else "float64")

    def unfold(self, network: Network) -> Network:
        """The inverse of `fold`, always as a new network."""
        if self.inputs is None and self.targets is None and network.dtype == self.dtype:
            return network.copy()
        weights, biases = _in_float64(network)
        if self.targets is not None and network.output == "exp":
            biases[-1] -= np.log(self.targets.spread)
        elif self.targets is not None:
            weights[-1] /= self.targets.spread[:, None]
            biases[-1] = (biases[-1] - self.targets.centre) / self.targets.spread
        if self.inputs is not None:
            biases[0] += weights[0] @ self.inputs.centre
            weights[0] *= self.inputs.spread
        return _like(network, weights, biases, self.dtype)


def input_scaling(X: Rows) -> Standardisation | None:
    if not is_sparse(X):
        return _invertible(Standardisation.fit(X))
    # As for an array, a column that is mostly zero is only divided, by the size of its values.
    counts = np.bincount(X.indices[X.data != 0], minlength=X.shape[1])
    with np.errstate(over="ignore"):
        centre, spread = np.zeros(len(counts)), np.sqrt(column_squares(X) / np.maximum(counts, 1))
    if (full := 2 * counts >= X.shape[0]).any():
        dense = Standardisation.fit(X[:, full].toarray())
        centre[full], spread[full] = dense.centre, dense.spread
    return _invertible(Standardisation(centre, spread)) if np.isfinite(spread).all() else None


def target_scaling(y: Array, output: str) -> Standardisation | None:
    if output == "exp":  # counts must stay positive, so they are only divided
        return _invertible(Standardisation(np.zeros(y.shape[1]), (y / len(y)).sum(axis=0)))
    return _invertible(Standardisation.fit(y, keep_zeros=False))


def _invertible(scaling: Standardisation) -> Standardisation | None:
    """A constant column may vary in a later call, so its own size stands in for its spread."""
    centre, spread = scaling.centre, scaling.spread
    sizes = np.where(centre != 0, np.abs(centre), 1)
    scaling = Standardisation(centre, np.where(spread > 0, spread, sizes))
    return scaling if fits_type(scaling, np.float64, 0) else None


def _in_float64(network: Network) -> tuple[list[Array], list[Array]]:
    weights, biases = network.weights, network.biases
    return [w.astype(np.float64) for w in weights], [b.astype(np.float64) for b in biases]


def _like(network: Network, weights: list[Array], biases: list[Array], dtype: Any) -> Network:
    return Network.from_parameters(
        [matrix.astype(dtype) for matrix in weights],
        [vector.astype(dtype) for vector in biases],
        activation=network.activations,
        output=network.output,
    )
