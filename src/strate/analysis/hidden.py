"""The inputs as a hidden layer redraws them."""

from numbers import Integral

from strate.arrays import Array, Rows
from strate.errors import SettingError
from strate.network import Network


def hidden_representation(network: Network, X: Rows, *, layer: int = -1) -> Array:
    """A hidden layer's activations, one row per example.

    Layers count from 0. The default is the last: the space in which the output draws its line.
    """
    index = hidden_index(network, layer)
    return network.forward(X).a[index]


def hidden_index(network: Network, layer: int) -> int:
    count = len(network.activations)
    if not count:
        raise SettingError("This network has no hidden layer.")
    if not isinstance(layer, Integral) or not -count <= layer < count:
        raise SettingError(f"layer must be a hidden layer's index, 0 to {count - 1}; got {layer}.")
    return int(layer) % count
