"""On well-scaled data, the same seed gives scikit-learn's model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import neural_network
from sklearn.datasets import load_diabetes, load_digits, load_iris

import strate

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)

TASKS = ["binary", "multiclass", "multilabel", "regression", "multioutput", "poisson"]
OPTIONS = st.fixed_dictionaries(
    {
        "hidden_layer_sizes": st.sampled_from([(), 5, (17,), (9, 4), [40, 3, 6]]),
        "activation": st.sampled_from(["identity", "logistic", "tanh", "relu"]),
        "solver": st.sampled_from(["sgd", "adam", "lbfgs"]),
        "alpha": st.sampled_from([0, 1e-4, 0.5]),
        "batch_size": st.sampled_from(["auto", 7, 32]),
        "learning_rate": st.sampled_from(["constant", "invscaling", "adaptive"]),
        "learning_rate_init": st.sampled_from([1e-3, 5e-3]),
        "power_t": st.sampled_from([0.1, 0.5]),
        "max_iter": st.integers(1, 8),
        "shuffle": st.booleans(),
        "random_state": st.integers(0, 1000),
        "tol": st.sampled_from([0, 1e-4, 0.05]),
        "momentum": st.sampled_from([0, 0.5, 0.9]),
        "nesterovs_momentum": st.booleans(),
        "beta_1": st.sampled_from([0, 0.9]),
        "beta_2": st.sampled_from([0.9, 0.999]),
        "epsilon": st.sampled_from([1e-8, 1e-3]),
        "n_iter_no_change": st.sampled_from([1, 3, np.inf]),
    }
)


def problem(task, n_rows=230):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 6)) * (rng.random((n_rows, 6)) < 0.7)
    z = X @ rng.normal(size=(6, 3)) / 2
    targets = [z[:, 0] > 0, z.argmax(axis=1), 1 * (z > 0), z[:, 0], z, rng.poisson(np.exp(z / 2))]
    return X, targets[TASKS.index(task)]


def pair(task, **options):
    name = "MLPClassifier" if task in TASKS[:3] else "MLPRegressor"
    options |= {"loss": "poisson"} if task == "poisson" else {}
    return getattr(strate, name)(**options), getattr(neural_network, name)(**options)


def assert_same(ours, theirs, X, atol=1e-8):
    for name in ("n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_", "n_features_in_"):
        assert getattr(ours, name) == getattr(theirs, name), name
    for name in ("coefs_", "intercepts_"):
        for one, other in zip(getattr(ours, name), getattr(theirs, name), strict=True):
            np.testing.assert_allclose(one, other, rtol=0, atol=atol, strict=True)
    assert {name for name in vars(theirs) if name[0] != "_"} <= set(dir(ours))
    for name in {"loss_curve_", "best_loss_"} & vars(theirs).keys():
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=atol)
    np.testing.assert_allclose(ours.loss_, theirs.loss_, atol=atol)
    for method in {"predict", "predict_proba"}.intersection(dir(theirs)):
        one, other = (getattr(mlp, method)(X) for mlp in (ours, theirs))
        np.testing.assert_allclose(one, other, atol=100 * atol, strict=True)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(TASKS),
    OPTIONS,
    st.sampled_from([np.asarray, sparse.csr_array, sparse.csc_matrix]),
    st.booleans(),
)
def test_fit(task, options, container, weighted):
    X, y = problem(task)
    weights = np.random.default_rng(1).choice([0, 0.5, 1, 2, 3, 4, 5, 7], len(y))
    ours, theirs = pair(task, **options)
    for mlp in (ours, theirs):
        mlp.fit(container(X), y, sample_weight=weights if weighted else None)
    assert_same(ours, theirs, container(X))


@pytest.mark.parametrize(
    ("load", "task"),
    [(load_iris, "multiclass"), (load_digits, "multiclass"), (load_diabetes, "regression")],
)
def test_usual_raw_data_is_left_alone(load, task):
    X, y = load(return_X_y=True)
    y = y / 100 if task == "regression" else y
    assert_same(*(mlp.fit(X, y) for mlp in pair(task, max_iter=3, random_state=0)), X)


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_float32(task):
    X, y = problem(task)
    X, y = X.astype(np.float32), y.astype(np.float32)
    assert_same(*(mlp.fit(X, y) for mlp in pair(task, max_iter=5, random_state=0)), X, atol=1e-5)


@pytest.mark.parametrize("learning_rate", ["constant", "invscaling", "adaptive"])
@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("n_rows", [1, 46])
def test_partial_fit(solver, learning_rate, n_rows):
    X, y = problem("multiclass")
    options = {"solver": solver, "learning_rate": learning_rate, "n_iter_no_change": 1}
    both = pair("multiclass", shuffle=False, random_state=0, **options)
    for mlp in both:
        for start in range(0, 230, 23):
            mlp.partial_fit(X[start:][:n_rows], y[start:][:n_rows], classes=[0, 1, 2])
    assert_same(*both, X)


@pytest.mark.parametrize("solver", ["sgd", "adam", "lbfgs"])
def test_warm_start(solver):
    X, y = problem("regression")
    options = {"solver": solver, "max_iter": 3, "warm_start": True, "shuffle": False}
    both = pair("regression", learning_rate="invscaling", random_state=0, **options)
    assert_same(*(mlp.fit(X, y).fit(X, y) for mlp in both), X)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("activation", ["logistic", "relu"])
def test_their_model_converts_to_a_network(task, activation):
    X, y = problem(task)
    theirs = pair(task, activation=activation, max_iter=3, random_state=0)[1].fit(X, y)
    outputs = strate.from_sklearn(theirs).outputs(X)
    expected = getattr(theirs, "predict_proba", theirs.predict)(X).reshape(len(X), -1)
    np.testing.assert_allclose(outputs, expected[:, -outputs.shape[1] :], atol=1e-12)


def test_only_a_fitted_mlp_converts():
    with pytest.raises(ValueError, match="not fitted"):
        strate.from_sklearn(neural_network.MLPClassifier())
    with pytest.raises(strate.SettingError, match="got BernoulliRBM"):
        strate.from_sklearn(neural_network.BernoulliRBM())
