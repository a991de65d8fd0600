"""Layers with no activation between them are one layer, and the converse."""

from collections.abc import Iterable

import numpy as np

from strate.errors import SettingError
from strate.network import Network


def collapse(network: Network) -> Network:
    """The one-layer network that computes the same function: W = W2·W1 and b = W2·b1 + b2."""
    if network.layer_norm:
        raise SettingError("Normalised layers are not affine, so they do not fold into one.")
    for number, name in enumerate(network.activations, 1):
        if name != "identity":
            raise SettingError(
                f"Layer {number} has the activation {name}, so the network does not fold into "
                "one layer. Only layers with activation='identity' do."
            )
    first, *others = network.layers
    weights, biases = first.weights.astype(np.float64), first.biases.astype(np.float64)
    for layer in others:
        weights = layer.weights @ weights + (weights if layer.residual else 0)
        biases = layer.weights @ biases + layer.biases + (biases if layer.residual else 0)
    return Network.from_parameters(
        [weights.astype(network.dtype)], [biases.astype(network.dtype)], output=network.output
    )


def product_rank(network: Network) -> int:
    """The rank of the collapsed weights, which the narrowest layer limits."""
    return int(np.linalg.matrix_rank(collapse(network).weights[0]))


def embed(network: Network, hidden: int | Iterable[int]) -> Network:
    """A stack with these hidden widths and no activation, equal to a one-layer network.

    Any width from the number of outputs up will do. A narrower one must reach the weights' rank.
    """
    if network.activations:
        raise SettingError("embed takes a network of one layer: collapse this one first.")
    widths = list(hidden) if isinstance(hidden, Iterable) else [hidden]
    n_inputs, n_outputs = network.sizes
    stack = Network(
        [n_inputs, *widths, n_outputs],
        activation="identity",
        output=network.output,
        init="zeros",
        dtype=network.dtype,
    )
    if not widths:
        return network.copy()
    first, last = network.weights[0], np.eye(n_outputs)
    if min(widths) < n_outputs:
        if min(widths) < (rank := product_rank(network)):
            raise SettingError(
                f"A hidden layer of width {min(widths)} limits the product's rank to "
                f"{min(widths)}, and these weights have rank {rank}. Use a width of {rank} or more."
            )
        last = np.linalg.svd(first.astype(np.float64), full_matrices=False).U[:, :rank]
        first = last.T @ first
    # The first layer does the work in a few units, which the others pass on; the rest stay zero.
    used = len(first)
    stack.weights[0][:used] = first
    for weights in stack.weights[1:-1]:
        weights[:used, :used] = np.eye(used)
    stack.weights[-1][:, :used] = last
    stack.biases[-1] = network.biases[0]
    return stack
