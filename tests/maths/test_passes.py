"""Finite differences check the textbook pass."""

import numpy as np
import pytest
from scipy import sparse

from strate import Network
from tests.reference import random_network, random_targets


@pytest.mark.parametrize("seed", range(40))
def test_gradients_are_the_slopes_of_the_loss(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, "float64", [1, 3, 5, 6])
    X, y = rng.normal(size=(7, network.sizes[0])), random_targets(rng, network, 7)
    options = {"l2": 0.03, "sample_weight": rng.uniform(0, 2, 7)} if seed % 2 else {}
    gradients = network.gradients(X, y, **options)
    assert gradients.loss == network.loss(X, y, **options)
    for array, gradient in zip(network.parameters, gradients.parameters, strict=True):
        for place in list(np.ndindex(array.shape))[:12]:
            centre, losses = array[place], []
            for h in (1e-6, -1e-6):
                array[place] = centre + h
                losses.append(network.loss(X, y, **options))
            array[place] = centre
            assert gradient[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


def test_a_step_worked_by_hand():
    network = Network.from_parameters(
        [[[1.0, -1.0], [2.0, 0.5]], [[3.0, -2.0]]], [[0.0, 1.0], [0.5]], output="identity"
    )
    found = network.gradients([[1.0, 2.0]], [1.5])
    assert [z.tolist() for z in found.z] == [[[-1, 4]], [[-7.5]]]
    assert [a.tolist() for a in found.a] == [[[0, 4]], [[-7.5]]]
    assert found.loss == 81
    assert [delta.tolist() for delta in found.deltas] == [[[0, 36]], [[-18]]]
    assert [each.tolist() for each in found.weights] == [[[0, 0], [36, 72]], [[0, -72]]]
    assert [each.tolist() for each in found.biases] == [[0, 36], [-18]]


def test_sparse_input_gives_the_same_gradients():
    network, X = Network([6, 4, 3], dtype="float64"), np.eye(6)[:5] * 2
    y = [0, 1, 2, 1, 0]
    dense, compressed = network.gradients(X, y), network.gradients(sparse.csc_matrix(X), y)
    for ours, theirs in zip(dense.parameters, compressed.parameters, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-15)
