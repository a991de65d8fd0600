"""The estimators among scikit-learn's tools."""

import copy
import inspect
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, neural_network
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import strate
from strate import MLPClassifier, MLPRegressor
from strate.engine.threads import thread_count
from strate.estimators.parameters import threads

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)


@parametrize_with_checks(
    [MLPClassifier(), MLPRegressor(), MLPClassifier(solver="lbfgs", max_iter=8)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
def test_the_arguments_begin_with_scikit_learns(name):
    def arguments(kind):
        return [(p.name, p.kind, p.default) for p in inspect.signature(kind).parameters.values()]

    ours, theirs = getattr(strate, name), getattr(neural_network, name)
    assert arguments(ours)[: len(arguments(theirs))] == arguments(theirs)
    assert not any("sklearn.neural_network" in base.__module__ for base in ours.__mro__)
    assert {n for n in dir(theirs) if n[0] != "_"} <= set(dir(ours))


def test_a_parallel_search_over_a_pipeline():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    grid = {"mlpclassifier__learning_rate_init": [1e-6, 1e-2]}
    parallel, serial = (GridSearchCV(pipeline, grid, cv=3, n_jobs=n).fit(X, y) for n in (2, 1))
    assert parallel.best_params_ == {"mlpclassifier__learning_rate_init": 1e-2}
    assert parallel.best_score_ == serial.best_score_ > 0.9


def test_a_worker_keeps_to_its_share_of_the_threads():
    jobs = [joblib.delayed(threads)(MLPClassifier(n_jobs=n)) for n in (-1, 64)]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([*jobs, joblib.delayed(thread_count)(None)]) == [1, 1, 1]


def test_threads_do_not_change_the_model():
    X = np.random.default_rng(0).normal(size=(1000, 80))
    one, two = (MLPRegressor(max_iter=2, random_state=0, n_jobs=n).fit(X, X[:, 0]) for n in (1, 2))
    np.testing.assert_array_equal(one.coefs_[0], two.coefs_[0])


def test_calibration_and_importance(clean):
    X, y, _ = clean
    mlp = MLPClassifier(random_state=0)
    assert CalibratedClassifierCV(mlp, cv=3).fit(X, y).score(X, y) > 0.9
    importance = permutation_importance(mlp.fit(X, y), X, y, random_state=0).importances_mean
    assert (importance.argmax(), importance.argmin()) == (0, 3)


def test_weights_are_routed_through_a_pipeline(clean):
    X, y, _ = clean
    with config_context(enable_metadata_routing=True):
        mlp = MLPClassifier(random_state=0).set_fit_request(sample_weight=True)
        assert make_pipeline(mlp).fit(X, y, sample_weight=y).predict(X).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda mlp: pickle.loads(pickle.dumps(mlp))])
@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_a_copy_goes_on_from_the_middle_of_a_stream(clean, duplicate, solver):
    X, _, y = clean
    X = X * 1e3
    mlp = MLPRegressor(solver=solver, batch_size=32, dropout=0.1, random_state=0)
    twin = duplicate(mlp.partial_fit(X, y).partial_fit(X, y))
    np.testing.assert_array_equal(*(each.partial_fit(X, y).predict(X) for each in (mlp, twin)))
    assert twin.loss_curve_ == mlp.loss_curve_
    twin.coefs_[0][:] = 0
    assert np.ptp(twin.predict(X)) == 0 < np.ptp(mlp.predict(X))
    assert not hasattr(clone(mlp), "coefs_")


def by_hand(mlp, X):
    (first, second), (hidden, last) = mlp.coefs_, mlp.intercepts_
    return (np.maximum(X @ first + hidden, 0) @ second + last).ravel()


@pytest.mark.parametrize("scale", [1, 1e4])
def test_predictions_follow_edited_and_assigned_weights(clean, scale):
    X, y = clean[0] * scale, clean[2]
    mlp = MLPRegressor(hidden_layer_sizes=8, max_iter=5, random_state=0).fit(X, y)
    seen = []

    def check():
        seen.append(mlp.predict(X)[0])
        np.testing.assert_allclose(mlp.predict(X), by_hand(mlp, X), atol=1e-10)

    check()
    mlp.coefs_[0][0] *= 2
    check()
    kept, mine = mlp.coefs_[1], np.ones((8, 1))
    mlp.coefs_[1] = mine
    check()
    mine *= 3
    check()
    mlp.coefs_[1] = kept
    assert mlp.predict(X)[0] == seen[1]
    mlp.coefs_ = [mlp.coefs_[0][:, :3], mine[:3]]  # pruned
    mlp.intercepts_ = [mlp.intercepts_[0][:3], np.array([50.0])]
    check()
    assert len(set(seen)) == len(seen)
    mlp.set_params(hidden_layer_sizes=3, learning_rate_init=1e-9).partial_fit(X, y)
    assert mlp.predict(X)[0] == pytest.approx(seen[-1])


def test_the_network_is_the_estimator_on_raw_data(clean):
    X, y = clean[0] * 1e3 + 5e3, clean[1]
    with pytest.raises(NotFittedError):
        _ = MLPClassifier().network_
    mlp = MLPClassifier(random_state=0).fit(X, y)
    np.testing.assert_allclose(mlp.network_.forward(X).a[-1][:, 0], mlp.predict_proba(X)[:, 1])


@pytest.mark.parametrize(
    "classes",
    [
        np.array(["b", "a", "é"]),
        np.array(["b", "a", "c"], object),
        np.array([7, -1, 3], object),
        np.array([True, False, True]),
        np.array([b"x", b"y", b"z"]),
        np.array([2.0, -5.0, 1e9]),
        np.array(["2024-01", "2023-05", "2025-02"], "datetime64[M]"),
    ],
)
def test_any_type_of_label(classes):
    X, y = load_iris(return_X_y=True)
    mlp = MLPClassifier(learning_rate_init=0.01, random_state=0).fit(X, classes[y])
    np.testing.assert_array_equal(mlp.classes_, np.unique(classes), strict=True)
    assert (mlp.predict(X) == classes[y]).mean() > 0.9


def test_data_frames(clean):
    X, y = pd.DataFrame(clean[0], columns=list("abcd")), pd.Series(clean[1], dtype="category")
    mlp = MLPClassifier(random_state=0).fit(X, y)
    assert mlp.score(X, y) > 0.9
    with pytest.raises(ValueError, match="same order"):
        mlp.predict(X[list("dcba")])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        mlp.predict(X.to_numpy())
    assert not hasattr(mlp.fit(X.to_numpy(), y), "feature_names_in_")


@pytest.mark.parametrize(
    "options",
    [
        {"hidden_layer_sizes": (4, 0)},
        {"hidden_layer_sizes": 2.5},
        {"activation": "step"},
        {"solver": "newton"},
        {"alpha": -1},
        {"batch_size": "all"},
        {"momentum": 1.5},
        {"n_iter_no_change": 0},
        {"standardize": "yes"},
        {"n_jobs": 0},
        {"verbose": "loud"},
        {"dropout": 0.5, "solver": "lbfgs"},
        {"dropout": 0.5, "hidden_layer_sizes": ()},
        {"class_weight": "even"},
        {"class_weight": {"1": 3}},
    ],
)
def test_a_bad_option_is_refused_by_name(clean, options):
    with pytest.raises(strate.SettingError, match=next(iter(options))):
        MLPClassifier(**options).fit(*clean[:2])


@pytest.mark.filterwarnings("ignore")
def test_one_number_is_a_weight_for_every_row(clean):
    X, y, _ = clean
    one, each = (
        MLPClassifier(max_iter=2, random_state=0).fit(X, y, sample_weight=weights)
        for weights in (2.0, np.full(len(y), 2.0))
    )
    assert one.loss_curve_ == each.loss_curve_
