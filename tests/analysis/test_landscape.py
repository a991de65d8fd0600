import numpy as np
import pytest

from strate import Network, SettingError, loss_along_line


def line(slope):
    return Network.from_parameters([[[slope]]], [[0]], output="identity")


def test_a_squared_error_draws_its_parabola():
    start = line(1)
    positions, losses = loss_along_line(start, line(5), [[1]], [2])
    np.testing.assert_allclose(losses, (1 + 4 * positions - 2) ** 2, atol=1e-12)
    assert start.weights[0] == 1
    assert loss_along_line(start, line(5), [[1]], [2], positions=[-1]).losses == 25


def test_the_networks_must_match():
    with pytest.raises(SettingError, match="same sizes"):
        loss_along_line(line(1), Network([1, 1]), [[1]], [1])
