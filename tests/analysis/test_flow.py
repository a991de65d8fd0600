import math

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from strate import Network, gradient_flow, train


def test_a_chain_of_halving_weights_halves_signal_and_gradient():
    chain = Network.from_parameters([[[0.5]]] * 4, [[0]] * 4, output="identity")
    flow = gradient_flow(chain, [[16], [16]], [0, 0])
    assert flow.signal == pytest.approx([8, 4, 2, 1])
    assert flow.delta == pytest.approx([0.25, 0.5, 1, 2])
    assert flow.weight_gradient == pytest.approx([4, 4, 4, 4])
    assert flow.ratio == pytest.approx(0.25)
    assert math.isnan(gradient_flow(Network([1, 2, 1], init="zeros"), [[1]], [1]).ratio)


@pytest.mark.parametrize("seed", range(3))
def test_thirty_layers_train_when_normalised_and_residual_and_not_when_plain(seed):
    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X / 16, y, random_state=0, stratify=y)

    def ratio_and_accuracy(**cures):
        network = Network([64, *[32] * 30, 10], activation="sigmoid", seed=seed, **cures)
        ratio = gradient_flow(network, X, y).ratio
        train(network, X, y, epochs=30, seed=seed, threads=1)
        return ratio, np.mean(network.predict(X_test) == y_test)

    plain, cured = ratio_and_accuracy(), ratio_and_accuracy(layer_norm=True, residual=True)
    assert 0 < plain[0] < 1e-15
    assert plain[1] < 0.15
    assert cured[0] > 0.1
    assert cured[1] > 0.9


def test_many_rows_give_the_figures_of_one_pass():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 3)), np.sort(rng.integers(4, size=2000))
    network = Network([3, 300, 4], output="softmax", dtype="float64")
    flow, whole = gradient_flow(network, X, y), network.gradients(X, y)
    assert flow.signal == pytest.approx([np.sqrt(np.mean(a**2)) for a in whole.a])
    assert flow.delta == pytest.approx([np.sqrt((d**2).sum(axis=1).mean()) for d in whole.deltas])
    assert flow.weight_gradient == pytest.approx(list(map(np.linalg.norm, whole.weights)))
