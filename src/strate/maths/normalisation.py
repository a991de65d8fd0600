"""Layer normalisation: each row is brought to mean 0 and variance 1 across its units."""

import numpy as np

from strate.arrays import Array

EPSILON = 1e-5


def _spread(z: Array) -> Array:
    return np.asarray(np.sqrt(z.var(axis=1, keepdims=True) + EPSILON))


def normalise(z: Array) -> Array:
    return np.asarray((z - z.mean(axis=1, keepdims=True)) / _spread(z))


def normalise_backward(z: Array, gradient: Array) -> Array:
    """Carry a gradient from normalise(z) back to z: what would move the mean or variance goes."""
    unit = normalise(z)
    along_unit = (gradient * unit).mean(axis=1, keepdims=True)
    centred = gradient - gradient.mean(axis=1, keepdims=True)
    return np.asarray((centred - unit * along_unit) / _spread(z))
