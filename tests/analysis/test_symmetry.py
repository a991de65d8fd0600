import numpy as np
import pytest

from strate import Network, SettingError, swap_units


@pytest.mark.parametrize("layer", [1, 2, 3, 4])
@pytest.mark.parametrize("options", [{}, {"layer_norm": True, "residual": True}])
def test_swapping_moves_the_units_and_keeps_the_function(layer, options):
    rng = np.random.default_rng(0)
    network = Network([3, 4, 5, 5, 5, 2], activation="tanh", dtype="float64", **options)
    for array in network.parameters:
        array += rng.normal(size=array.shape)
    X = rng.normal(size=(7, 3))
    before, after = network.forward(X).a, swap_units(network, 0, 3, layer=layer).forward(X).a
    np.testing.assert_allclose(after[layer - 1][:, [3, 1, 2, 0]], before[layer - 1][:, :4])
    np.testing.assert_allclose(after[-1], before[-1])


def test_a_missing_unit_or_layer_is_named():
    with pytest.raises(SettingError, match="units are 0 to 1"):
        swap_units(Network([2, 2, 1]), 0, 2)
    with pytest.raises(SettingError, match="no hidden layer 2"):
        swap_units(Network([2, 2, 1]), layer=2)
