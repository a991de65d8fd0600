import copy
import pickle

import numpy as np
import pytest

from strate import DataError, Network, SettingError

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def test_printing_shows_layers_and_counts():
    assert repr(Network([784, 100, 10])).splitlines() == [
        "Network 784-100-10, float32, 79,510 parameters",
        "  layer  inputs  units  function  parameters",
        "      1     784    100  relu          78,500",
        "      2     100     10  softmax        1,010",
    ]


def test_step_units_compute_xor_but_have_no_gradient():
    network = Network.from_parameters(
        [[[1, 1], [-1, -1]], [[1, 1]]], [[-0.5, 1.5], [-1.5]], activation="step"
    )
    assert network.predict(CORNERS).tolist() == [0, 1, 1, 0]
    with pytest.raises(SettingError, match="forward only"):
        network.gradients(CORNERS, [0, 1, 1, 0])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_from_parameters_keeps_the_type_and_copies(dtype):
    weights = np.ones((3, 2), dtype)
    network = Network.from_parameters([weights], [np.zeros(3, dtype)])
    weights[:] = 5
    assert network.weights[0].tolist() == [[1, 1]] * 3
    assert network.predict_proba(CORNERS).dtype == network.forward(CORNERS).a[0].dtype == dtype


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_edits_reach_the_engine_and_not_the_copies(twin):
    original = Network([2, 1], output="identity", init="zeros")
    assert not original.predict(CORNERS).any()
    network = twin(original)
    network.weights[0] = [[1, 2]]
    network.weights[0] *= 2
    network.biases[0][0] = 10
    assert network.predict(CORNERS).tolist() == [10, 14, 12, 16]
    assert not original.predict(CORNERS).any()


def test_layers_can_trade_places():
    network = Network([3, 3, 3])
    first, second = (weights.copy() for weights in network.weights)
    network.weights[:] = network.weights[::-1]
    assert np.array_equal(network.weights, [second, first])


def test_the_seed_fixes_the_start():
    first, same, other = (Network([5, 4, 3], seed=seed).store.values for seed in (1, 1, 2))
    assert (first == same).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("output", "n_units", "shape"),
    [("softmax", 3, (4,)), ("sigmoid", 1, (4,)), ("sigmoid", 3, (4, 3)), ("exp", 1, (4,))],
)
def test_shapes_of_predictions(output, n_units, shape):
    network = Network([2, n_units], output=output)
    assert network.predict(CORNERS).shape == shape
    if output == "exp":
        with pytest.raises(SettingError, match="no probabilities"):
            network.predict_proba(CORNERS)
    else:
        assert network.predict_proba(CORNERS).shape == (4, n_units)


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ([3], {}, "sizes must list"),
        (3, {}, "sizes must list"),
        (range(1, 10**12), {}, "1,000 layers"),
        ([3, 0, 2], {}, "1 or more; got 0"),
        ([3, 2.5], {}, "whole number"),
        ([10**6, 10**6], {}, "too large"),
        ([10**30, 2], {}, "too large"),
        ([3, 4, 2], {"activation": "gelu"}, "one of identity"),
        ([3, 4, 2], {"activation": ["relu", "tanh"]}, "2 activations for 1 hidden"),
        ([3, 1], {"output": "softmax"}, "use output='sigmoid'"),
        ([3, 2], {"dtype": "float16"}, "float32 or float64"),
        ([3, 2], {"dtype": "nonsense"}, "float32 or float64"),
        ([3, 2], {"init": "he"}, "he_normal"),
        ([3, 2], {"layer_norm": True}, "needs hidden layers"),
        ([3, 4, 5, 2], {"residual": True}, "same width"),
    ],
)
def test_bad_architectures(sizes, options, message):
    with pytest.raises(SettingError, match=message):
        Network(sizes, **options)


@pytest.mark.parametrize(
    ("weights", "biases"),
    [
        ([np.ones((3, 2)), np.ones((1, 4))], [np.ones(3), np.ones(1)]),
        ([np.ones((3, 2))], [np.ones(2)]),
        ([np.ones((3, 2))], []),
        ([np.ones(3)], [np.ones(3)]),
        ([np.full((3, 2), np.nan)], [np.ones(3)]),
    ],
)
def test_parameters_that_do_not_fit(weights, biases):
    with pytest.raises(DataError):
        Network.from_parameters(weights, biases)
