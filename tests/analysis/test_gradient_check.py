import numpy as np
import pytest
from scipy import sparse

from strate import DataError, Network, SettingError, check_gradients
from tests.reference import random_network, random_targets

POINTS, XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
X = np.random.default_rng(0).normal(size=(12, 4))
y = np.arange(12) % 3


@pytest.mark.parametrize("seed", range(25))
def test_backpropagation_passes_on_any_network(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, "float32", [3, 6, 9])
    before, rows = network.store.values.copy(), rng.normal(size=(8, network.sizes[0]))
    check = check_gradients(network, rows, random_targets(rng, network, 8), l2=0.01 * (seed % 2))
    assert check.passed, check
    np.testing.assert_array_equal(network.store.values, before)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize(("layer_norm", "residual"), [(True, False), (False, True), (True, True)])
def test_normalised_and_residual_layers_pass_in_every_parameter(activation, layer_norm, residual):
    shape = {"activation": activation, "layer_norm": layer_norm, "residual": residual}
    network = Network([4, 6, 6, 6, 3], **shape)
    for array in network.parameters:
        array += np.random.default_rng(1).normal(0, 0.3, array.shape)
    check = check_gradients(network, sparse.csr_array(X), y)
    assert check.n_checked.sum() == network.n_parameters
    assert check.max_error < 1e-7


@pytest.mark.parametrize("group", ["weights", "biases", "gains", "shifts"])
@pytest.mark.parametrize("spoilt", [1.01, np.nan])
def test_one_wrong_entry_is_traced_to_its_layer(group, spoilt):
    def gradient(network, X, y):
        found = network.gradients(X, y)
        getattr(found, group)[1].flat[2] *= spoilt
        return found.parameters

    network = Network([4, 5, 5, 5, 3], activation="tanh", layer_norm=True)
    check = check_gradients(network, X, y, gradient=gradient)
    assert check.wrong.tolist() == [False, True, False, False]
    assert not check
    assert "layer 2, that is weights[1]" in repr(check)


def test_a_wrong_delta_is_blamed_where_it_starts():
    def gradient(network, X, y):
        found = network.gradients(X, y)
        factors = [2, 2, 2, 1]
        return [list(map(np.multiply, each, factors)) for each in (found.weights, found.biases)]

    assert check_gradients(Network([4, 5, 5, 5, 3]), X, y, gradient=gradient).wrong_layer == 3


def test_parameters_on_a_kink_are_left_out_and_counted():
    check = check_gradients(Network([2, 4, 1]), POINTS, XOR)  # at (0, 0), every sum is zero
    assert check.passed
    assert check.n_kinks == 4
    blank = check_gradients(Network([2, 4, 1], init="zeros"), POINTS, XOR)
    assert (blank.passed, blank.wrong_layer) == (False, None)
    assert "incomplete" in repr(blank)


def test_a_kink_within_the_step_is_avoided_by_a_finer_one():
    network = Network.from_parameters([[[1]], [[1]]], [[3e-6], [0]])
    assert check_gradients(network, [[0]], [1], h=1e-5).n_kinks == 1
    assert check_gradients(network, [[0]], [1]).n_checked.sum() == 4


def test_unscaled_inputs_and_vanishing_gradients_raise_no_alarm():
    steep = Network([4, 5, 3], activation="tanh")
    steep.weights[0] /= 1e4
    assert check_gradients(steep, X * 1e4, y)
    assert check_gradients(Network([4, *[5] * 20, 3], activation="sigmoid"), X, y)


def test_the_error_falls_as_h_squared_then_rises():
    steps, errors = check_gradients(Network([4, 5, 3], activation="sigmoid"), X, y).curve()
    assert errors[0] / errors[1] == pytest.approx(100, rel=0.05)
    assert 1e-7 < steps[errors.argmin()] < 1e-3
    assert errors[-1] > 1e4 * errors.min()


def test_a_large_problem_is_sampled_in_every_layer():
    rows = np.random.default_rng(0).random((500, 784))
    check = check_gradients(Network([784, 100, 10]), rows, np.arange(500) % 10, max_parameters=40)
    assert (check.passed, check.n_checked.tolist(), check.n_rows) == (True, [20, 20], 100)


def test_what_cannot_be_checked_is_named():
    with pytest.raises(DataError, match=r"shapes \[\(3, 4\), \(3,\)\]; got \[\(4, 3\), \(3,\)\]"):
        check_gradients(Network([4, 3]), X, y, gradient=lambda *_: [np.ones((4, 3)), np.ones(3)])
    with pytest.raises(SettingError, match="forward only"):
        check_gradients(Network([4, 2, 3], activation="step"), X, y)
