"""The inputs as a hidden layer redraws them."""

from strate import options
from strate.arrays import Array, Rows
from strate.errors import SettingError
from strate.network import Network


def hidden_representation(network: Network, X: Rows, *, layer: int | None = None) -> Array:
    """A hidden layer's activations, one row per example.

    Layers count from 1. The default is the last: the space in which the output draws its line.
    """
    index = hidden_index(network, layer)
    return network.forward(X).a[index]


def hidden_index(network: Network, layer: int | None) -> int:
    """From a hidden layer's number, or None for the last, to its place in `Network.layers`."""
    count = len(network.activations)
    number = count if layer is None else options.whole("layer", layer)
    if not 1 <= number <= count:
        raise SettingError(f"There is no hidden layer {number or 1}: the network has {count}.")
    return number - 1
