import math

import numpy as np
import pytest

from strate import DataError, SettingError, bump_network


@pytest.mark.parametrize("n", [1, 7, 100])
def test_the_error_is_within_half_a_cell_times_the_steepest_slope(n):
    network = bump_network(math.exp, n, interval=(-3, 1))
    x = np.linspace(-3, 1, 2001)
    assert network.sizes == (1, 2 * n, 1)
    assert np.abs(network.predict(x[:, None]) - np.exp(x)).max() <= math.e * 2 / n


def test_each_bump_is_as_high_as_the_function_at_its_middle():
    network = bump_network(lambda x: x * x, 3, interval=(0, 6), sharpness=100)
    np.testing.assert_allclose(network.predict([[0], [1], [3], [5], [6]]), [1, 1, 9, 25, 25])


def test_bad_input_is_named():
    with pytest.raises(DataError, match=r"not finite at x = 0\.75"):
        bump_network(lambda x: math.nan if x > 0.5 else 0, 2)
    with pytest.raises(SettingError, match="interval"):
        bump_network(math.sin, 2, interval=(1, 1))
