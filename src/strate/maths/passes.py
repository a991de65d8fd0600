"""The textbook forward and backward pass. Each example is a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from strate.arrays import Array, Rows
from strate.maths.activations import ACTIVATIONS
from strate.maths.normalisation import normalise, normalise_backward
from strate.maths.outputs import OUTPUTS


class Layer(NamedTuple):
    weights: Array
    biases: Array
    #: An activation; in the last layer, an output.
    function: str
    #: The learnt scale and offset of a normalised layer; empty in any other.
    gains: Array
    shifts: Array
    #: Whether the layer's input is added to its activation.
    residual: bool

    @property
    def normalised(self) -> bool:
        return self.gains.size > 0

    @property
    def parameters(self) -> tuple[Array, Array, Array, Array]:
        return self.weights, self.biases, self.gains, self.shifts


@dataclass(frozen=True)
class ForwardPass:
    """Each list has one (rows, units) array per layer, indexed like `Network.weights`."""

    #: Weighted sums, W·input + b.
    z: list[Array]
    #: What the activation function is given: z itself, unless the layer is normalised.
    u: list[Array]
    #: Activations. The last is the network's output.
    a: list[Array]


@dataclass(frozen=True)
class Gradients(ForwardPass):
    """A forward pass, the loss, and the loss's gradient for every parameter."""

    loss: float
    #: The gradient of each row's own loss with respect to z.
    deltas: list[Array]
    weights: list[Array]
    biases: list[Array]
    gains: list[Array]
    shifts: list[Array]

    @property
    def parameters(self) -> list[Array]:
        """The gradients in the order of `Network.parameters`."""
        return [*self.weights, *self.biases, *self.gains, *self.shifts]


def forward(layers: Sequence[Layer], X: Rows) -> ForwardPass:
    result = ForwardPass([], [], [])
    functions = [ACTIVATIONS[layer.function].function for layer in layers[:-1]]
    functions.append(OUTPUTS[layers[-1].function].function)
    a = X
    for layer, function in zip(layers, functions, strict=True):
        z = a @ layer.weights.T + layer.biases
        u = normalise(z) * layer.gains + layer.shifts if layer.normalised else z
        a = function(u) + a if layer.residual else function(u)
        result.z.append(z)
        result.u.append(u)
        result.a.append(a)
    return result


def loss(layers: Sequence[Layer], z: Array, target: Array, shares: Array, l2: float) -> float:
    """The mean loss at the last layer's `z`, each row counting for its share, plus the penalty."""
    counted = shares > 0
    row_losses = OUTPUTS[layers[-1].function].loss(z[counted], target[counted])
    penalty = l2 * sum((layer.weights**2).sum(dtype=float) for layer in layers) if l2 else 0
    return float((shares[counted] * row_losses).sum() + penalty)


def backward(
    layers: Sequence[Layer], X: Rows, target: Array, shares: Array, l2: float
) -> Gradients:
    seen = forward(layers, X)
    output_delta = OUTPUTS[layers[-1].function].delta_factor * (seen.a[-1] - target)
    deltas = [output_delta]
    gains: list[Array] = []
    shifts: list[Array] = []
    share = shares.astype(output_delta.dtype)[:, None]

    at_a = output_delta @ layers[-1].weights if len(layers) > 1 else output_delta
    for index in reversed(range(len(layers) - 1)):
        layer, z = layers[index], seen.z[index]
        delta = at_a * ACTIVATIONS[layer.function].slope(seen.u[index])
        if layer.normalised:
            gains.insert(0, (share * delta * normalise(z)).sum(axis=0))
            shifts.insert(0, (share * delta).sum(axis=0))
            delta = normalise_backward(z, delta * layer.gains)
        deltas.insert(0, delta)
        if index > 0:
            at_a = delta @ layer.weights + (at_a if layer.residual else 0)

    weights = [
        np.asarray((share * delta).T @ below) + 2 * l2 * layer.weights
        for layer, delta, below in zip(layers, deltas, [X, *seen.a[:-1]], strict=True)
    ]
    biases = [(share * delta).sum(axis=0) for delta in deltas]
    total = loss(layers, seen.z[-1], target, shares, l2)
    return Gradients(seen.z, seen.u, seen.a, total, deltas, weights, biases, gains, shifts)
