import _thread
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import strate
from strate import DataError, InterruptedWarning, Perceptron, SettingError
from strate.engine import perceptron as engine

POINTS, AND, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], [0, 1, 1, 0]
may_not_converge = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def separable(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    return X, X @ rng.normal(size=4) > 0


def by_hand(X, y, epochs, rate):
    theta, mistakes = np.zeros(X.shape[1] + 1), []
    while len(mistakes) < epochs and mistakes[-1:] != [0]:
        mistakes.append(0)
        for x, label in zip(np.column_stack([np.ones(len(X)), X]), y, strict=True):
            error = int(label) - int(theta @ x >= 0)
            theta += rate * error * x
            mistakes[-1] += abs(error)
    return theta, mistakes


@may_not_converge
@parametrize_with_checks([Perceptron(), Perceptron(shuffle=True, random_state=0, max_iter=50)])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_and_takes_the_textbooks_eleven_corrections():
    model = Perceptron().fit(POINTS, AND)
    assert model.mistakes_.tolist() == [2, 3, 3, 2, 1, 0]
    assert (model.n_corrections_, model.n_iter_, model.converged_) == (11, 6, True)
    assert [*model.intercept_, *model.coef_[0]] == [-3, 2, 1]
    assert model.decision_function([[1, 1]]) == 0
    assert model.predict(POINTS).tolist() == AND


def test_xor_cycles_and_the_warning_says_that_epochs_cannot_help():
    with pytest.warns(ConvergenceWarning, match="1,000 epochs.*4 mistakes. No hyperplane"):
        model = Perceptron().fit(POINTS, XOR)
    assert model.mistakes_.tolist() == [3, 3] + [4] * 998
    assert not model.converged_


@may_not_converge
@pytest.mark.parametrize(
    "form", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.coo_matrix]
)
def test_it_follows_the_rule_however_the_work_is_cut(form, monkeypatch):
    monkeypatch.setattr(engine, "_VALUES_PER_CALL", 130)
    rng = np.random.default_rng(0)
    X, y = rng.integers(-2, 3, (23, 4)), rng.integers(0, 2, 23)
    theta, mistakes = by_hand(X, y, 1100, 0.5)
    model = Perceptron(max_iter=1100, eta0=0.5).fit(form(X), y)
    assert model.mistakes_.tolist() == mistakes
    np.testing.assert_array_equal([*model.intercept_, *model.coef_[0]], theta)
    np.testing.assert_array_equal(model.decision_function(form(X)), X @ theta[1:] + theta[0])


def test_it_converges_where_scikit_learns_stops_short():
    sets = [separable(seed) for seed in range(20)]
    assert any(linear_model.Perceptron().fit(*each).score(*each) < 1 for each in sets)
    for X, y in sets:
        model = Perceptron().fit(X, y)
        assert model.converged_
        assert model.score(X, y) == 1
        assert model.n_corrections_ <= strate.best_margin(X, y).bound


def test_a_thin_margin_gets_more_epochs_by_default_and_advice_otherwise():
    X, y = [[100], [101]], [0, 1]
    model = Perceptron().fit(X, y)
    assert model.converged_
    assert model.n_iter_ > 1000
    with pytest.warns(ConvergenceWarning, match="does separate the two classes.*raise max_iter"):
        assert Perceptron(max_iter=1000).fit(X, y).n_iter_ == 1000


@may_not_converge
def test_converging_means_predicting_every_row_even_with_inexact_ties():
    rng = np.random.default_rng(0)
    for _ in range(200):
        X = rng.integers(0, 10, (6, 9)) / 10
        model = Perceptron(max_iter=500, eta0=0.1).fit(X, y := np.arange(6) % 2)
        assert not model.converged_ or model.score(X, y) == 1


@may_not_converge
def test_each_class_has_a_unit_against_the_rest():
    X, index = load_iris(return_X_y=True)
    y = np.array(["setosa", "versicolor", "virginica"])[index]
    with pytest.warns(ConvergenceWarning, match="class 'versicolor' or 'virginica' from the rest"):
        model = Perceptron().fit(X, y)
    alone = [Perceptron().fit(X, y == name) for name in model.classes_]
    np.testing.assert_array_equal(model.coef_, [each.coef_[0] for each in alone])
    assert model.n_corrections_ == sum(each.n_corrections_ for each in alone)


def test_the_seed_fixes_the_shuffles():
    X, y = separable(0)
    first, again, other = (Perceptron(shuffle=True, random_state=s).fit(X, y) for s in (1, 1, 2))
    assert first.coef_.tolist() == again.coef_.tolist() != other.coef_.tolist()
    assert other.score(X, y) == 1


def test_ctrl_c_keeps_the_model():
    X, y = separable(0, 5_000)
    Perceptron().fit(POINTS, AND)  # so that the interruption does not land in the compiler
    timer = threading.Timer(1, _thread.interrupt_main)
    timer.start()
    with pytest.warns(InterruptedWarning):
        model = Perceptron(max_iter=10**15).fit(X, y ^ (np.arange(len(y)) == 9) ^ (X[:, 0] > 3))
    assert not model.converged_
    assert model.n_corrections_ > 0
    assert model.score(X, y) > 0.7


def test_a_saved_perceptron_comes_back_whole(tmp_path):
    strate.save(Perceptron(eta0=2).fit(POINTS, ["no", "no", "no", "yes"]), tmp_path / "and.strate")
    model = strate.load(tmp_path / "and.strate")
    assert model.predict(POINTS).tolist() == ["no", "no", "no", "yes"]
    assert (model.eta0, model.n_corrections_, model.converged_) == (2, 11, True)


@pytest.mark.parametrize(
    ("settings", "X", "y", "error", "message"),
    [
        ({"max_iter": 0}, POINTS, AND, SettingError, "max_iter"),
        ({"eta0": -1}, POINTS, AND, SettingError, "eta0"),
        ({}, POINTS, [1] * 4, DataError, "one class"),
        ({}, [[0, 1], [2, np.nan]], [0, 1], DataError, "NaN at row 1, column 1"),
        ({}, [[1e300], [-1e300]], [0, 1], DataError, "overflowed"),
    ],
)
def test_bad_input_is_named(settings, X, y, error, message):
    with pytest.raises(error, match=message):
        Perceptron(**settings).fit(X, y)


def test_a_failed_fit_leaves_the_fitted_model():
    perceptron = Perceptron().fit([[0.0, 0], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match="one class"):
        perceptron.fit(np.ones((3, 50)), [1, 1, 1])
    assert perceptron.predict([[0, 0], [1, 1]]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="expecting 2 features"):
        perceptron.predict(np.ones((3, 50)))


@pytest.mark.parametrize(("name", "value"), [("coef_", [[1.0]]), ("intercept_", [0.0, 1.0])])
def test_weights_of_the_wrong_shape_are_refused(name, value):
    perceptron = Perceptron().fit([[0.0, 0], [1, 1]], [0, 1])
    setattr(perceptron, name, np.array(value))
    with pytest.raises(ValueError, match="must have shape"):
        perceptron.predict([[0, 0]])


@pytest.mark.parametrize("cell", ["x", np.nan])
def test_a_bad_cell_is_named(cell):
    X = pd.DataFrame({"size": [1.0, 2, 3], "price": [1, cell, 3]})
    with pytest.raises(ValueError, match=r"row 1, column 1.*'price'"):
        Perceptron().fit(X, [0, 1, 0])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_near_tie_falls_on_the_side_of_the_sum_in_column_order(form):
    rng = np.random.default_rng(0)
    X, weights = rng.integers(-3, 4, (3000, 40)) / 10, rng.integers(-3, 4, 40) / 10
    model = Perceptron().fit(np.eye(2, 40), [0, 1])
    model.coef_, model.intercept_ = weights[None], np.zeros(1)
    np.testing.assert_array_equal(model.predict(form(X)), (X * weights).cumsum(axis=1)[:, -1] >= 0)


@pytest.mark.parametrize("cell", [np.nan, -np.inf])
def test_prediction_names_a_value_that_is_not_finite(cell):
    with pytest.raises(DataError, match="row 1, column 0"):
        Perceptron().fit(POINTS, AND).predict([[0, 0], [cell, 1]])


def test_a_training_too_short_to_pay_for_the_test_of_separability_points_to_it():
    with pytest.warns(ConvergenceWarning, match=r"strate.separability\(X, y\) tells"):
        Perceptron(max_iter=3).fit(*separable(0))


@may_not_converge
def test_units_that_train_together_are_those_that_train_alone_and_all_answer_ctrl_c():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6000, 90)), rng.integers(3, size=6000)
    model = Perceptron(max_iter=3).fit(X, y)
    alone = [Perceptron(max_iter=3).fit(X, y == label).coef_[0] for label in range(3)]
    np.testing.assert_array_equal(model.coef_, alone)
    np.testing.assert_allclose(model.decision_function(X), X @ model.coef_.T + model.intercept_)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.warns(InterruptedWarning):
        assert Perceptron(max_iter=10**15).fit(X, y).n_corrections_ > 0
