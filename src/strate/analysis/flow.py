"""How large the signal is going forward, and the gradient going back, layer by layer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from strate.arrays import Array, Rows, blocks
from strate.display import Table
from strate.engine.blas import single_threaded_blas
from strate.inputs import check_examples
from strate.network import Network

_BLOCK_VALUES = 1 << 18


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


@single_threaded_blas()
def gradient_flow(network: Network, X: Rows, y: ArrayLike) -> GradientFlow:
    """The size of the signal and of the gradient in each layer, on these examples."""
    network.require_slopes()
    X, y, _ = check_examples(network.architecture, X, y)
    widths = np.array(network.sizes[1:])
    # A block's activations take no more memory than its gradients do, or than the cache holds.
    step = max(network.n_parameters, _BLOCK_VALUES) // int(widths.sum())
    signal, delta = np.zeros((2, len(widths)))
    sums = [np.zeros(weights.shape) for weights in network.weights]
    for rows in blocks(len(y), step):
        seen = network.gradients(X[rows], y[rows])
        signal += [_squares(a) for a in seen.a]
        delta += [_squares(each) for each in seen.deltas]
        for total, gradient in zip(sums, seen.weights, strict=True):
            total += gradient * np.float64(len(seen.a[0]) / len(y))
    return GradientFlow(
        signal=np.sqrt(signal / len(y) / widths),
        delta=np.sqrt(delta / len(y)),
        weight_gradient=np.sqrt([_squares(total) for total in sums]),
    )


def _squares(values: Array) -> float:
    # In float32, the squares of a vanishing gradient would round to zero.
    flat = values.ravel("K").astype(np.float64, copy=False)
    return float(flat @ flat)
