import numpy as np
import pytest

from strate import Network, SettingError, collapse, embed, product_rank

X = np.random.default_rng(0).normal(size=(20, 6))


def stack(*hidden, **options):
    network = Network([6, *hidden, 4], **{"activation": "identity", "dtype": "float64"} | options)
    for biases in network.biases:
        biases += np.random.default_rng(1).normal(size=biases.shape)
    return network


def assert_same(first, second):
    np.testing.assert_allclose(first.forward(X).z[-1], second.forward(X).z[-1], atol=1e-12)
    assert first.output == second.output


@pytest.mark.parametrize(
    "network", [stack(), stack(9, 2, output="exp"), stack(5, 5, residual=True)]
)
def test_a_collapsed_stack_is_the_same_function(network):
    assert collapse(network).sizes == (6, 4)
    assert_same(collapse(network), network)


def test_only_affine_layers_collapse():
    with pytest.raises(SettingError, match="Layer 2 has the activation relu"):
        collapse(stack(3, 3, activation=["identity", "relu"]))
    with pytest.raises(SettingError, match="Normalised"):
        collapse(stack(3, layer_norm=True))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_narrowest_layer_limits_the_rank(dtype):
    assert [product_rank(stack(9, width, dtype=dtype)) for width in (1, 3, 4, 50)] == [1, 3, 4, 4]


@pytest.mark.parametrize("hidden", [4, 9, [7, 4, 5], []])
def test_one_layer_embeds_in_any_stack_as_wide_as_its_output(hidden):
    wide = embed(stack(), hidden)
    assert list(wide.sizes[1:-1]) == np.ravel(hidden).tolist()
    assert_same(wide, stack())


def test_a_narrower_stack_must_reach_the_rank():
    assert_same(embed(collapse(stack(2)), [5, 2]), stack(2))
    with pytest.raises(SettingError, match=r"width 3 limits.*rank 4"):
        embed(stack(), 3)
    with pytest.raises(SettingError, match="collapse this one first"):
        embed(stack(5), 5)
