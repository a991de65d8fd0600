"""The engine's own exp, log and tanh, against SciPy's and NumPy's."""

import numpy as np
import pytest
from scipy import special

from strate import Network
from strate.inputs import check_examples
from strate.training.scoring import score

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])

SIZES = np.concatenate([np.linspace(0, 80, 20_000), np.geomspace(1e-30, 1, 2_000)])


def chain(dtype, n_layers, **options):
    one, zero = np.ones((1, 1), dtype), np.zeros(1, dtype)
    return Network.from_parameters([one] * n_layers, [zero] * n_layers, **options)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("sigmoid", special.expit),
        ("tanh", np.tanh),
        ("silu", lambda z: z * special.expit(z)),
        ("exp", np.exp),
    ],
)
def test_error_is_a_few_units_in_the_last_place(dtype, name, reference):
    z = np.concatenate([SIZES, -SIZES]).astype(dtype)[:, None]
    if name == "exp":
        network = chain(dtype, 1, output="exp")
    else:
        network = chain(dtype, 2, activation=name, output="identity")
    expected = reference(z.astype(float))
    np.testing.assert_allclose(network.outputs(z), expected, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("z", [-1e30, -1e4, -800, -90, -3, 0, 0.1, 90, 800, 1e30])
def test_probabilities_and_losses_hold_at_extremes(dtype, z):
    pair = Network.from_parameters([np.array([[0], [1]], dtype)], [np.zeros(2, dtype)])
    close = pytest.approx
    for network in (chain(dtype, 1, output="sigmoid"), pair):
        found = score(network, check_examples(network.architecture, [[z]], [1]))
        assert found.outputs[0, -1] == close(special.expit(z), rel=1e-6, abs=1e-37)
        assert found.loss == close(-special.log_expit(z), rel=1e-6, abs=1e-30)


def test_poisson_loss_over_the_range_of_counts(dtype):
    network, z = chain(dtype, 1, output="exp"), [[1.0]]
    for count in [0, 1e-6, 0.7, 1, 7, 1999, 3e9]:
        found = score(network, check_examples(network.architecture, z, [count]))
        expected = special.kl_div(np.array(count, dtype).astype(float), np.e)
        assert found.loss == pytest.approx(expected, rel=20 * float(np.finfo(dtype).eps))


def test_the_caller_keeps_its_denormals(dtype):
    chain(dtype, 1).outputs([[1.0]])
    assert np.array([np.finfo(dtype).tiny], dtype) / 4 > 0
