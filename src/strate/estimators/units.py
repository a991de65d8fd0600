"""The units that an estimator trains in, and how its weights pass between those and the user's."""

from dataclasses import dataclass

import numpy as np

from strate.arrays import Array, Rows, is_sparse
from strate.data.scaling import Standardisation
from strate.estimators.ranges import column_squares
from strate.inputs import Examples, check_finite, check_inputs, check_targets
from strate.network import Network
from strate.parameters import Architecture

#: Folding loses the digits that a column's mean takes up. Below this, weights are kept in float64.
_LEAST_DIGITS = 5


@dataclass(frozen=True, eq=False)
class Units:
    """None leaves a side as it is."""

    inputs: Standardisation | None = None
    targets: Standardisation | None = None
    #: The type that training uses.
    dtype: str = "float64"

    def scale(self, raw: Examples, architecture: Architecture, prefix: str = "") -> Examples:
        """In training units, and checked again, since scaling may overflow."""
        X, y, weights = raw
        if self.inputs is not None:
            X = check_inputs(architecture, self.scale_inputs(X), f"{prefix}X, standardised,")
        if architecture.output != "softmax":
            y = check_targets(architecture, self.scale_targets(y), len(y), f"{prefix}y")
        return Examples(X, y, weights)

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
        folded = network.copy(np.float64)
        first, last = folded.layers[0], folded.layers[-1]
        if self.inputs is not None:
            first.weights[...] /= self.inputs.spread
            first.biases[...] -= _offsets(first.weights, self.inputs.centre)
        if self.targets is not None and network.output == "exp":
            last.biases[...] += np.log(self.targets.spread)
        elif self.targets is not None:
            last.weights[...] *= self.targets.spread[:, None]
            last.biases[...] = self.targets.invert(last.biases)
        narrow = all(side.fits_type(np.float32, _LEAST_DIGITS) for side in sides)
        return _in_type(folded, self.dtype if narrow else "float64")

    def unfold(self, network: Network) -> Network:
        """The inverse of `fold`, always as a new network."""
        if self.inputs is None and self.targets is None:
            return network.copy(self.dtype)
        unfolded = network.copy(np.float64)
        first, last = unfolded.layers[0], unfolded.layers[-1]
        if self.targets is not None and network.output == "exp":
            last.biases[...] -= np.log(self.targets.spread)
        elif self.targets is not None:
            last.weights[...] /= self.targets.spread[:, None]
            last.biases[...] = (last.biases - self.targets.centre) / self.targets.spread
        if self.inputs is not None:
            first.biases[...] += _offsets(first.weights, self.inputs.centre)
            first.weights[...] *= self.inputs.spread
        return _in_type(unfolded, self.dtype)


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
    return scaling if scaling.fits_type(np.float64, 0) else None


def _offsets(weights: Array, centre: Array) -> Array:
    moved = np.flatnonzero(centre)  # of sparse input, few columns are
    return np.asarray(np.einsum("ij,j->i", weights[:, moved], centre[moved]))


def _in_type(network: Network, dtype: str) -> Network:
    if network.dtype != dtype:
        return network.copy(dtype)
    check_finite(network.store.values, "The network", network.dtype)
    return network
