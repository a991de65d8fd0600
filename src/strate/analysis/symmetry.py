"""Hidden units can trade places, so every minimum has twins."""

from strate import options
from strate.analysis.hidden import hidden_index
from strate.errors import SettingError
from strate.network import Network


def swap_units(network: Network, first: int = 0, second: int = 1, *, layer: int = 1) -> Network:
    """A copy with two units of a hidden layer exchanged. It computes the same function.

    Layers count from 1. The units are indices of rows in the layer's weights.
    """
    start = end = hidden_index(network, layer)
    pair = [options.whole("A unit's index", unit, least=0) for unit in (first, second)]
    if max(pair) >= (width := network.sizes[start + 1]):
        raise SettingError(f"This layer's units are 0 to {width - 1}; got {first} and {second}.")
    twin = network.copy()
    # A residual link ties a unit to the one in the same place below, so they move together.
    while twin.layers[start].residual:
        start -= 1
    while twin.layers[end + 1].residual:
        end += 1
    for index in range(start, end + 1):
        for array in (*twin.layers[index].parameters, twin.weights[index + 1].T):
            if array.size:
                array[pair] = array[pair[::-1]]
    return twin
