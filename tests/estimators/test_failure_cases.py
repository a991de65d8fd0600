"""Inputs on which an MLP commonly fails in silence, each with what should happen by default."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, load_wine, make_classification
from sklearn.metrics import log_loss, r2_score, recall_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from strate import DataError, DivergenceError, InterruptedWarning, SettingError
from strate import MLPClassifier as Classifier
from strate import MLPRegressor as Regressor
from strate.engine.trainer import Trainer

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)

SPOILT = {
    "huge noise": lambda X: X * [1, 1, 1, 1e5],
    "constant year": lambda X: np.c_[X, np.full(len(X), 2024)],
    "tiny signal": lambda X: X * [1e-4, 1, 1, 1],
    "all tiny": lambda X: X * 1e-9,
    "narrow offset": lambda X: X * [0.01, 1, 1, 1] + [9.81, 0, 0, 0],
    "years": lambda X: np.round(X * [8, 1, 1, 1] + [2000, 0, 0, 0], 1),
    "unix times": lambda X: X * [3e3, 1, 1, 1] + [1.7e9, 0, 0, 0],
    "rare and huge": lambda X: np.c_[X, 1e6 * (np.arange(len(X)) % 100 == 7)],
}


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("spoil", SPOILT.values(), ids=SPOILT)
def test_bad_columns_cost_nothing(clean, spoil, dtype, container):
    X, y, _ = clean
    raw = spoil(X).astype(dtype)
    mlp = Classifier(random_state=0).fit(container(raw), y)
    assert mlp.score(container(raw), y) > Classifier(random_state=0).fit(X, y).score(X, y) - 0.03
    (first, second), (hidden, last) = mlp.coefs_, mlp.intercepts_
    z = np.maximum(raw @ first + hidden, 0) @ second + last
    np.testing.assert_allclose(mlp.predict_proba(raw)[:, 1:], 1 / (1 + np.exp(-z)), atol=1e-4)


@pytest.mark.parametrize(("offset", "kept"), [(3e3, np.float32), (1.7e9, np.float64)])
def test_folding_keeps_the_digits_of_float32_data(clean, offset, kept):
    X = (clean[0] * 1e3 + offset).astype(np.float32)
    scaled = scale(X.astype(float) - offset).astype(np.float32)
    mlp, plain = (Classifier(max_iter=5, random_state=0).fit(x, clean[1]) for x in (X, scaled))
    assert mlp.coefs_[0].dtype == kept
    np.testing.assert_allclose(mlp.predict_proba(X), plain.predict_proba(scaled), atol=1e-5)


def test_sparse_and_dense_are_standardised_alike(clean):
    X = np.c_[clean[0] * (clean[0] > 0.5) * 1e3, np.arange(300) + 2000, np.zeros(300)]
    options = {"max_iter": 3, "random_state": 0}
    dense, csr = (Classifier(**options).fit(x, clean[1]) for x in (X, sparse.csr_matrix(X)))
    np.testing.assert_allclose(dense.coefs_[0], csr.coefs_[0], atol=1e-10)


def test_standardize_can_be_forced_and_switched_off(clean):
    X, y = load_wine(return_X_y=True)
    assert Classifier(random_state=0).fit(X, y).score(X, y) > 0.98
    options = {"max_iter": 2, "random_state": 0}
    ours, theirs = Classifier(standardize=False, **options), MLPClassifier(**options)
    np.testing.assert_allclose(ours.fit(X, y).coefs_[0], theirs.fit(X, y).coefs_[0], atol=1e-8)
    X, y = clean[0] * 3 + 1, clean[1]
    forced = Classifier(standardize=True, random_state=0).fit(X, y).predict_proba(X)
    scaled = Classifier(random_state=0).fit(scale(X), y).predict_proba(scale(X))
    np.testing.assert_allclose(forced, scaled, atol=1e-8)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("factor", "offset"), [(5e4, 3e5), (1e-4, 0), (1e-2, 0), (1, 1e9)])
def test_bad_targets_cost_nothing(clean, factor, offset, dtype):
    X, y = clean[0].astype(dtype), clean[2] * factor + offset
    standard = scale(clean[2])
    expected = Regressor(random_state=0).fit(X, standard).score(X, standard)
    assert Regressor(random_state=0).fit(X, y).score(X, y) == pytest.approx(expected, abs=0.01)


def test_large_counts(clean):
    X = clean[0]
    y = np.random.default_rng(0).poisson(1e4 * np.exp(X[:, 0] / 2))
    assert Regressor("poisson", random_state=0).fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("first", [1, 50])
def test_a_stream_is_standardised_from_its_first_call(clean, first):
    X, y = clean[0] * 1e4 + 5e4, clean[2] * 5e4 + 3e5
    mlp = Regressor(learning_rate_init=0.01, random_state=0).partial_fit(X[:first], y[:first])
    for _ in range(100):
        mlp.partial_fit(X, y)
    assert mlp.score(X, y) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_early_stopping_lets_iris_be_learnt(seed):
    X, y = load_iris(return_X_y=True)
    X = scale(X)
    assert Classifier(early_stopping=True, random_state=seed).fit(X, y).score(X, y) > 0.93


@pytest.mark.parametrize("seed", range(3))
def test_early_stopping_finds_rare_positives(clean, seed):
    X = clean[0]
    y = X[:, 0] > np.quantile(X[:, 0], 0.95)
    stopped, full = (
        recall_score(y, Classifier(early_stopping=early, random_state=seed).fit(X, y).predict(X))
        for early in (True, False)
    )
    assert stopped >= full - 0.15 > 0.5


def test_early_stopping_trains_on_a_class_of_one(clean):
    X, y, _ = clean
    X[0], y[0] = 6, 2
    mlp = Classifier(early_stopping=True, learning_rate_init=0.01, random_state=0).fit(X, y)
    assert mlp.predict(X[:1]) == [2]


def test_early_stopping_returns_to_the_lowest_validation_loss():
    X, y = make_classification(400, flip_y=0.3, random_state=0)
    mlp = Classifier(early_stopping=True, batch_size=16, random_state=0)
    mlp.fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
    best = np.argmin(mlp.validation_loss_curve_)
    assert best + 1 < mlp.n_iter_ == len(mlp.validation_scores_) < 200
    assert log_loss(y[200:], mlp.predict_proba(X[200:])) == pytest.approx(
        mlp.validation_loss_curve_[best]
    )
    assert mlp.validation_scores_[best] == mlp.score(X[200:], y[200:])
    assert mlp.t_ == 200 * mlp.n_iter_


def test_validation_rows_are_scaled_and_weighted_like_the_others(clean):
    X, y, weights = clean[0] * 1e3, np.c_[clean[2] * 1e5, clean[2]], np.arange(300) % 3
    validation = {"X_val": X, "y_val": y, "sample_weight_val": weights}
    mlp = Regressor(early_stopping=True, max_iter=5, random_state=0).fit(X, y, **validation)
    expected = r2_score(y, mlp.predict(X), sample_weight=weights)
    assert mlp.validation_scores_[-1] == pytest.approx(expected)
    watched = Regressor(max_iter=5, random_state=0).fit(X, y, **validation)
    assert watched.validation_loss_curve_ == mlp.validation_loss_curve_
    with pytest.raises(DataError, match="go together"):
        mlp.fit(X, y, X_val=X)


@pytest.mark.parametrize(("before", "after"), [(1, -1), (1, 1e5), (1e5, 1), (1e5, -1e5), (1, 1e-4)])
@pytest.mark.parametrize("early_stopping", [False, True])
def test_a_warm_start_learns_a_new_target(clean, before, after, early_stopping):
    X, _, y = clean
    mlp = Regressor(warm_start=True, early_stopping=early_stopping, random_state=0)
    mlp.set_params(learning_rate_init=0.01).fit(X, y * before)
    assert mlp.fit(X, X[:, 3] * after).score(X, X[:, 3] * after) > 0.95


@pytest.mark.parametrize("factor", [1, 1e4])
def test_calls_of_partial_fit_are_the_epochs_of_one_fit(clean, factor):
    X, y = clean[0] * factor, clean[2] * factor
    stream, whole = (
        Regressor(batch_size=32, max_iter=4, dropout=0.2, random_state=0) for _ in range(2)
    )
    for _ in range(4):
        stream.partial_fit(X, y)
    np.testing.assert_allclose(stream.predict(X), whole.fit(X, y).predict(X), rtol=1e-8)
    assert (whole.predict(X) != whole.set_params(dropout=0).fit(X, y).predict(X)).all()


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_changed_optimiser_settings_apply(clean, method):
    X, _, y = clean
    mlp = Regressor(warm_start=True, max_iter=1, batch_size=300, random_state=0).fit(X, y)

    def move(**options):
        before = mlp.intercepts_[1].item()
        getattr(mlp.set_params(**options), method)(X, y)
        return mlp.intercepts_[1].item() - before

    assert 0 < abs(move(learning_rate_init=1e-9)) < 2e-9
    slope = (mlp.predict(X) - y).mean()
    assert move(solver="sgd", momentum=0, learning_rate_init=0.1) == pytest.approx(-0.1 * slope)
    assert abs(move(solver="adam", learning_rate_init=0.02)) == pytest.approx(0.02, rel=1e-3)


def test_a_warm_start_can_change_solver_and_early_stopping(clean):
    X, y, _ = clean
    mlp = Classifier(solver="lbfgs", warm_start=True, max_iter=3, random_state=0).fit(X, y)
    assert len(mlp.set_params(solver="adam", early_stopping=True).fit(X, y).validation_scores_) == 3
    assert mlp.set_params(early_stopping=False).fit(X, y).best_loss_ == min(mlp.loss_curve_[3:])


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    "change", [{"hidden_layer_sizes": (5, 5)}, {"activation": "tanh"}, {"loss": "poisson"}]
)
def test_a_change_of_shape_is_refused_by_name(clean, method, change):
    X, y, _ = clean
    mlp = Regressor(warm_start=True, max_iter=1).fit(X, y).set_params(**change)
    with pytest.raises(SettingError, match=f"{next(iter(change))} has changed"):
        getattr(mlp, method)(X, y)


def test_a_batch_may_lack_a_class():
    X, y = load_iris(return_X_y=True)
    mlp = Classifier(warm_start=True, random_state=0)
    mlp.partial_fit(X[:60], y[:60], classes=[0, 1, 2])
    before = mlp.predict_proba(X[100:])[:, 2]
    for _ in range(20):
        mlp.partial_fit(X[100:], y[100:])
    assert (mlp.predict_proba(X[100:])[:, 2] > before).all()


@pytest.mark.parametrize("options", [{}, {"solver": "lbfgs"}, {"early_stopping": True}])
def test_rows_of_no_weight_count_for_nothing(clean, options):
    X, y, weights = clean[0][:150], clean[2][:150], 1.0 * (np.arange(150) >= 50)
    X[:50], y[:50] = 1e200, -1e200
    weighted, without = (Regressor(max_iter=8, random_state=0, **options) for _ in range(2))
    weighted.fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(weighted.coefs_[0], without.fit(X[50:], y[50:]).coefs_[0], atol=1e-8)


def test_a_whole_batch_may_have_no_weight(clean):
    X, y, _ = clean
    weights = np.arange(300) >= 100
    mlp = Classifier(batch_size=20, shuffle=False, max_iter=30, random_state=0)
    assert mlp.fit(X, np.where(weights, y, 1 - y), sample_weight=weights).score(X, y) > 0.9


def test_class_weights_are_sample_weights(clean):
    X, y = clean[0], np.where(np.arange(300) < 60, "rare", "common")
    expected = Classifier(max_iter=3, random_state=0).fit(X, y, np.where(y == "rare", 2.5, 0.625))
    for class_weight in ("balanced", {"rare": 2.5, "common": 0.625}):
        mlp = Classifier(max_iter=3, random_state=0, class_weight=class_weight).fit(X, y)
        np.testing.assert_allclose(mlp.coefs_[0], expected.coefs_[0])


@pytest.mark.parametrize("bad", [np.nan, np.inf, "n/a", None])
@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("method", ["fit", "predict"])
def test_a_bad_cell_is_named(clean, bad, as_frame, method):
    wrap = (lambda X: pd.DataFrame(X, columns=list("abcd"))) if as_frame else np.asarray
    X, y, _ = clean
    mlp = Classifier(max_iter=1).fit(wrap(X), y)
    X = X if isinstance(bad, float) else X.astype(object)
    X[[17, 40], 2] = bad
    with pytest.raises(DataError, match="row 17, column 2" + ".* is 'c'" * as_frame):
        mlp.fit(wrap(X), y) if method == "fit" else mlp.predict(wrap(X))


@pytest.mark.parametrize(
    ("mlp", "y", "weights", "message"),
    [
        (Regressor(), [1, 2, 3], [1, -1, 1], "row 1: weights cannot be negative"),
        (Regressor("poisson"), [1e4, 2, -3], None, "row 2: a Poisson target cannot be negative"),
        (Regressor(), [1, np.nan, 3], None, "NaN at row 1"),
        (Regressor(), ["1", "2", "x"], None, "'x' at row 2"),
        (Classifier(), [0.5, 1, 2], None, "continuous"),
        (Classifier(), pd.Series(["a", None, "b"], dtype="string"), None, "no label at row 1"),
        (Classifier(), np.array(["a", 1, "b"], object), None, "cannot be sorted"),
        (Classifier(), [[0, 2], [1, 0], [1, 1]], None, "0 or 1"),
        (Classifier(), [0, 1], None, "must have 3 rows"),
    ],
)
def test_bad_targets_and_weights_are_refused(mlp, y, weights, message):
    with pytest.raises(DataError, match=message):
        mlp.fit(np.eye(3), y, sample_weight=weights)
    assert not hasattr(mlp, "n_features_in_")


@pytest.mark.parametrize("early_stopping", [False, True])
def test_divergence_is_raised_at_once_and_costs_no_model(clean, early_stopping):
    X, _, y = clean
    mlp = Regressor(solver="sgd", early_stopping=early_stopping, random_state=0).fit(X, y)
    before = mlp.predict(X)
    with pytest.raises(DivergenceError, match=r"learning_rate_init=0\.5") as caught:
        mlp.set_params(learning_rate_init=5).fit(X[:, :2], y)
    assert caught.value.epoch < 10
    np.testing.assert_array_equal(mlp.predict(X), before)


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_ctrl_c_keeps_what_was_learnt(clean, monkeypatch, solver):
    X, _, y = clean
    run_epoch = Trainer.run_epoch

    def interrupted(trainer):
        if trainer.n_updates >= 20:
            raise KeyboardInterrupt
        run_epoch(trainer)

    monkeypatch.setattr(Trainer, "run_epoch", interrupted)
    with pytest.warns(InterruptedWarning):
        mlp = Regressor(solver=solver, learning_rate_init=0.01, random_state=0).fit(X, y)
    assert mlp.n_iter_ < 20
    assert mlp.score(X, y) > 0.7


@pytest.mark.parametrize(("offset", "factor"), [(8, 1), (-5, 1), (0, 0.05)])
def test_targets_like_grades_or_returns_are_learnt_as_well_as_standard_ones(clean, offset, factor):
    X, _, y = clean
    y = (y - y.mean()) / y.std()
    ours, standard = (
        Regressor(random_state=0).fit(X, each).score(X, each) for each in (offset + factor * y, y)
    )
    assert ours > standard - 0.01


@pytest.mark.parametrize(
    "y", [["a", "b", float("nan"), "a"], np.ma.masked_equal([0, 1, 9, 0], 9)], ids=["nan", "masked"]
)
def test_a_missing_label_does_not_become_a_class(y):
    with pytest.raises(DataError, match=r"no label at row 2|masked"):
        Classifier(max_iter=1).fit(np.eye(4), y)
