"""Output functions, each with the loss that goes with it.

Losses are computed from z, not from the prediction, so that they stay exact when the
prediction rounds to 0 or 1. Each gives one value per row, summed over the output units.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.maths.activations import identity, sigmoid


def squared_error(z: Array, target: Array) -> Array:
    return np.asarray(((z - target) ** 2).sum(axis=1))


def binary_cross_entropy(z: Array, target: Array) -> Array:
    return np.asarray((np.maximum(z, 0) - target * z + np.log1p(np.exp(-np.abs(z)))).sum(axis=1))


def log_softmax(z: Array) -> Array:
    with np.errstate(over="ignore"):  # a gap too wide for the type is a probability of 0
        shifted = z - z.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def softmax(z: Array) -> Array:
    return np.asarray(np.exp(log_softmax(z)))


def cross_entropy(z: Array, one_hot: Array) -> Array:
    return np.asarray(-log_softmax(z).sum(axis=1, where=one_hot > 0))


def exp(z: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(z))


def half_poisson_deviance(z: Array, count: Array) -> Array:
    log_count = np.log(np.where(count > 0, count, 1))
    return np.asarray((count * (log_count - z) - count + exp(z)).sum(axis=1))


class Output(NamedTuple):
    function: Callable[[Array], Array]
    loss: Callable[[Array, Array], Array]
    #: For every pair here, δ is this multiple of prediction − target.
    delta_factor: float


OUTPUTS = {
    "identity": Output(identity, squared_error, 2.0),
    "sigmoid": Output(sigmoid, binary_cross_entropy, 1.0),
    "softmax": Output(softmax, cross_entropy, 1.0),
    "exp": Output(exp, half_poisson_deviance, 1.0),
}
#: The outputs that give probabilities. The others are for regression.
CLASSIFYING = ("softmax", "sigmoid")
