"""Loss and accuracy on checked examples, through the engine."""

import math
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.inputs import Examples
from strate.maths.outputs import OUTPUTS
from strate.network import Network


class Score(NamedTuple):
    loss: float
    #: None for regression.
    accuracy: float | None
    outputs: Array


def score(network: Network, examples: Examples, threads: int | None = None) -> Score:
    X, y, weights = examples
    losses = np.empty(len(y))
    outputs = network.predictor.outputs(X, threads, y, losses)
    accuracy = None
    if network.output == "softmax":
        accuracy = _mean(outputs.argmax(axis=1) == y, weights)
    elif network.output == "sigmoid":
        accuracy = _mean(((outputs >= 0.5) == (y >= 0.5)).all(axis=1), weights)
    return Score(_mean(losses, weights), accuracy, outputs)


def blank_loss(network: Network, examples: Examples) -> float:
    """The loss that the network would have with all its parameters at zero."""
    if network.output == "softmax":
        return math.log(network.sizes[-1])
    y = examples.y.astype(float)
    return _mean(OUTPUTS[network.output].loss(np.zeros_like(y), y), examples.weights)


def _mean(values: Array, weights: Array | None) -> float:
    if weights is None:
        return float(values.sum() / len(values))
    return float(np.average(values[weights > 0], weights=weights[weights > 0]))
