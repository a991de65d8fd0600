import pytest

from strate import Network, SettingError, hidden_representation


def test_layers_count_from_one_and_the_default_is_the_last():
    network = Network.from_parameters([[[1], [-1]], [[2, 3]], [[1]]], [[0, 0], [1], [0]])
    assert hidden_representation(network, [[4], [-5]], layer=1).tolist() == [[4, 0], [0, 5]]
    assert hidden_representation(network, [[4], [-5]]).tolist() == [[9], [16]]
    with pytest.raises(SettingError, match="no hidden layer"):
        hidden_representation(Network([1, 1]), [[0]])
