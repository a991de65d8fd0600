import numpy as np
import pytest
from scipy import special
from sklearn import metrics

from strate import Network
from strate.maths import activations, outputs

EXTREMES = [-1e30, -1e4, -100, -1e-20, 0, 1e-20, 100, 1e4, 1e30]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_extreme_inputs(dtype):
    z = np.array(EXTREMES, dtype)[:, None]
    pair, first = np.hstack([z, 0 * z]), np.tile([1, 0], (len(z), 1))
    close = {"rtol": 1e-6, "atol": 1e-37}
    np.testing.assert_allclose(activations.sigmoid(z), special.expit(z), **close)
    np.testing.assert_allclose(outputs.softmax(pair)[:, :1], special.expit(z), **close)
    expected = -special.log_expit(z[:, 0])
    np.testing.assert_allclose(outputs.binary_cross_entropy(z, 1 + 0 * z), expected, **close)
    np.testing.assert_allclose(outputs.cross_entropy(pair, first), expected, atol=1e-7, rtol=1e-6)
    for activation in activations.ACTIVATIONS.values():
        assert activation.function(z).dtype == activation.slope(z).dtype == dtype
        assert np.isfinite([activation.function(z), activation.slope(z)]).all()


@pytest.mark.parametrize(
    ("output", "n_units", "metric", "factor"),
    [
        ("identity", 1, metrics.mean_squared_error, 1),
        ("sigmoid", 1, metrics.log_loss, 1),
        ("softmax", 2, metrics.log_loss, 1),
        ("exp", 1, metrics.mean_poisson_deviance, 0.5),
    ],
)
def test_losses_are_scikit_learns(output, n_units, metric, factor):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30, 3)), rng.integers(0, 2, 30), rng.random(30)
    network = Network([3, 4, n_units], output=output, dtype="float64")
    expected = factor * metric(y, network.forward(X).a[-1], sample_weight=weights)
    assert network.loss(X, y, sample_weight=weights) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("law", ["uniform", "normal"])
@pytest.mark.parametrize(("rule", "variance"), [("xavier", 2 / 500), ("he", 2 / 300)])
def test_initialisers_have_their_variance(rule, law, variance):
    weights = Network([300, 200], init=f"{rule}_{law}").weights[0]
    assert weights.var() == pytest.approx(variance, rel=0.03)
    assert (np.abs(weights).max() <= np.sqrt(3 * variance)) == (law == "uniform")
