"""How large the signal is going forward, and the gradient going back, layer by layer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from strate.arrays import Array, Rows
from strate.display import Table
from strate.network import Network


@dataclass(frozen=True, eq=False, repr=False)
class GradientFlow:
    """Each array has one entry per layer, indexed like `Network.weights`."""

    #: The root mean square of the layer's activations.
    signal: Array
    #: The length of δ, the gradient at the pre-activations, as a root mean square over the rows.
    delta: Array
    #: The norm of the mean loss's gradient for the layer's weights.
    weight_gradient: Array

    @property
    def ratio(self) -> float:
        """|δ| in the first hidden layer over |δ| in the last: tiny when the gradient vanishes.

        NaN when no gradient reaches the last hidden layer.
        """
        last = float(self.delta[max(len(self.delta) - 2, 0)])
        return float(self.delta[0]) / last if last else math.nan

    def __repr__(self) -> str:
        layers = zip(self.signal, self.delta, self.weight_gradient, strict=True)
        return Table(
            ("layer", "signal", "|δ|", "weight gradient"),
            [[str(n), *(f"{size:.3g}" for size in sizes)] for n, sizes in enumerate(layers, 1)],
            f"Gradient flow: first to last hidden layer, ratio {self.ratio:.3g}",
        ).as_text()


def gradient_flow(network: Network, X: Rows, y: ArrayLike) -> GradientFlow:
    """The size of the signal and of the gradient in each layer, on these examples."""
    seen = network.gradients(X, y)
    return GradientFlow(
        signal=np.array([_norm(a) / math.sqrt(a.size) for a in seen.a]),
        delta=np.array([_norm(delta) / math.sqrt(len(delta)) for delta in seen.deltas]),
        weight_gradient=np.array([_norm(gradient) for gradient in seen.weights]),
    )


def _norm(values: Array) -> float:
    # In float32, the squares of a vanishing gradient would round to zero.
    return float(np.linalg.norm(values.astype(np.float64)))
