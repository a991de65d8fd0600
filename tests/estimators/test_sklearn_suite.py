"""scikit-learn's own tests of its MLP, from the installed package, with our classes swapped in."""

import importlib.util
from unittest import mock

import numpy as np
import pytest
import sklearn.neural_network

import strate

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)

USE_PRIVATE_ATTRIBUTES = {
    "test_fit",
    "test_gradient",
    "test_learning_rate_warmstart",
    "test_adaptive_learning_rate",
    "test_n_iter_no_change",
    "test_n_iter_no_change_inf",
}
DIFFER_ON_PURPOSE = {
    "test_early_stopping_stratified": "a one-member class stays in training, and is no error",
    "test_mlp_diverging_loss": "divergence raises DivergenceError, under early stopping too",
}


def their_tests():
    # A copy of the module of our own, since its decorators capture the classes as it loads.
    spec = importlib.util.find_spec("sklearn.neural_network.tests.test_mlp")
    module = importlib.util.module_from_spec(spec)
    ours = {"MLPClassifier": strate.MLPClassifier, "MLPRegressor": strate.MLPRegressor}
    with mock.patch.multiple(sklearn.neural_network, **ours):
        spec.loader.exec_module(module)
    assert module.MLPClassifier is strate.MLPClassifier
    tests = {name: test for name, test in vars(module).items() if name.startswith("test_")}
    for name, reason in DIFFER_ON_PURPOSE.items():
        tests[name] = pytest.mark.xfail(reason=reason, strict=True)(tests[name])
    return {name: test for name, test in tests.items() if name not in USE_PRIVATE_ATTRIBUTES}


globals().update(their_tests())


@pytest.fixture(params=[0, 42])
def global_random_seed(request):
    return request.param


@pytest.fixture(autouse=True)
def seed_the_global_stream():
    """Many of their tests set no random_state."""
    np.random.seed(0)  # noqa: NPY002
