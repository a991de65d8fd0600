import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import strate
from strate import TableClassifier, TableRegressor
from tests.tables import orders

pytestmark = pytest.mark.filterwarnings("ignore::strate.FindingsWarning")
QUICK = {"epochs": 10, "random_state": 0}


@parametrize_with_checks([TableClassifier(), TableRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_raw_frame_is_learnt_nearly_down_to_its_noise():
    X, y = orders(2000)
    model = TableRegressor(random_state=0).fit(X[:1500], y[:1500])
    assert np.std(model.predict(X[1500:]) - y[1500:]) < 1.3 * 0.3
    assert model.findings_ == []
    assert list(model.feature_names_in_) == list(X.columns)


def test_probabilities_come_close_to_the_true_ones():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(4000, 8))
    chance = np.where((X[:, 0] > 1) & (X[:, 1] < 1.5), 0.9, 0.2)
    y = np.where(rng.random(4000) < chance, "yes", "no")
    model = TableClassifier(random_state=0).fit(X[:3000], y[:3000])
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.findings_ == []
    assert np.abs(model.predict_proba(X[3000:])[:, 1] - chance[3000:]).mean() < 0.06


def test_thousands_of_levels_are_learnt():
    rng = np.random.default_rng(0)
    shop, effects = rng.integers(3000, size=15_000), rng.normal(size=3000)
    X, y = pd.DataFrame({"shop": [f"s{each}" for each in shop]}), effects[shop]
    model = TableRegressor(epochs=2, random_state=0).fit(X[:13_000], y[:13_000])
    assert r2_score(y[13_000:], model.predict(X[13_000:])) > 0.85
    assert abs(model.predict(pd.DataFrame({"shop": ["new"]}))[0]) < 0.3


def test_useless_levels_do_not_give_the_target_away():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=3000), "tag": rng.integers(1200, size=3000)})
    y = X["x"] + rng.normal(size=3000)
    model = TableRegressor(categorical=["tag"], random_state=0).fit(X[:2000], y[:2000])
    line = LinearRegression().fit(X[["x"]][:2000], y[:2000])
    best = line.score(X[["x"]][2000:], y[2000:])
    assert model.score(X[2000:], y[2000:]) > best - 0.02


def test_the_result_does_not_depend_on_jobs_library_or_order():
    X, y = orders(300)
    expected = TableRegressor(n_jobs=1, **QUICK).fit(X, y).predict(X)
    for frame, target in ((X, y), (pl.from_pandas(X), y), (X[::-1], y[::-1])):
        model = TableRegressor(n_jobs=2, **QUICK).fit(frame, target)
        assert np.array_equal(model.predict(X[X.columns[::-1]]), expected)
    with parallel_config("loky"):
        assert np.array_equal(TableRegressor(n_jobs=2, **QUICK).fit(X, y).predict(X), expected)
    other = TableRegressor(epochs=10, random_state=1).fit(X, y)
    assert not np.array_equal(other.predict(X), expected)


def test_weights_move_the_odds_by_their_ratio():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(1000, 2)), np.arange(1000) % 5 == 0
    for options, weights, expected in (
        ({}, None, 0.2),
        ({"class_weight": "balanced"}, None, 0.5),
        ({"class_weight": {True: 2}}, np.where(y, 6e200, 1e200), 0.75),
    ):
        model = TableClassifier(**options, **QUICK).fit(X, y, weights)
        assert model.predict_proba(X)[:, 1].mean() == pytest.approx(expected, abs=0.03)


def test_copied_rows_do_not_pass_for_evidence():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 10)), rng.integers(2, size=200)
    model = TableClassifier(random_state=0).fit(np.tile(X, (5, 1)), np.tile(y, 5))
    assert np.abs(model.predict_proba(rng.normal(size=(200, 10))) - 0.5).mean() < 0.1


def test_awkward_columns_and_far_values_give_sane_predictions():
    x = np.random.default_rng(0).normal(size=300)
    gappy = np.where(np.arange(300) % 2, 7, np.nan)
    X = np.column_stack([x, gappy, np.full(300, np.nan), np.ones(300), x * 1e305, x * 1e-305])
    model = TableRegressor(random_state=0).fit(X, 1e9 + x)
    assert model.score(X, 1e9 + x) > 0.98
    far = model.predict(np.array([[1e308] * 6, [-1e308] * 6, [np.nan] * 6]))
    assert np.abs(far - 1e9).max() < 5


def test_a_constant_target_and_a_class_of_one_row(clean):
    X, y, _ = clean
    assert (TableRegressor(**QUICK).fit(X, np.full(300, 2.5)).predict(X) == 2.5).all()
    model = TableClassifier(**QUICK).fit(X, np.append(y[:-1], 2))
    assert model.predict_proba(X).shape == (300, 3)
    assert model.score(X, y) > 0.85


def test_amounts_are_never_predicted_below_zero(clean):
    X, _, value = clean
    assert TableRegressor(**QUICK).fit(X, value.clip(0)).predict(3 * X).min() == 0
    assert TableRegressor(**QUICK).fit(X, value).predict(X).min() < -1


def test_shuffled_targets_are_reported():
    X, y = orders(600)
    with pytest.warns(strate.FindingsWarning, match="belongs to its row"):
        model = TableRegressor(random_state=0).fit(X, np.random.default_rng(1).permutation(y))
    assert [finding.code for finding in model.findings_] == ["no_better_than_constant"]


def test_a_setting_that_spoils_the_run_is_named():
    with pytest.warns(strate.FindingsWarning, match="leaving learning_rate"):
        TableRegressor(learning_rate=1e-9, random_state=0).fit(*orders(300))
    with pytest.raises(strate.DivergenceError, match="learning rate 1000"):
        TableRegressor(optimizer="sgd", learning_rate=1000).fit(*orders(300))


def textbook_blend(model, X):
    columns = model.schema_.read(X)
    return sum(
        share * network.copy("float64").forward(team.encoding.inputs(columns)).a[-1]
        for team in model.teams_
        for share, network in zip(team.shares, team.networks, strict=True)
    )


@pytest.mark.parametrize("columns", ["abcd", "ab", "cd", "c"])
@pytest.mark.parametrize("hidden", [(), (20, 7)])
def test_a_long_table_gets_the_answers_of_the_textbook_pass(columns, hidden):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 25_000))
    c, d = (np.char.add("v", rng.geometric(p, 25_000).astype(str)) for p in (0.5, 0.03))
    X = pd.DataFrame({"a": a, "b": np.where(b > 1, np.nan, b), "c": c, "d": d})[list(columns)]
    y = np.digitize(a * b + (c == "v1"), [0, 1])
    model = TableClassifier(hidden=hidden, **QUICK).fit(X[:500], y[:500])
    assert np.abs(model.predict_proba(X) - textbook_blend(model, X)).max() < 1e-5
    model.teams_[0].networks[0].weights[0] *= -3
    assert np.abs(model.predict_proba(X) - textbook_blend(model, X)).max() < 1e-5


def test_vanishing_numbers_do_not_upset_training():
    chances = 10 ** np.random.default_rng(0).uniform(-323, -250, (400, 1))
    model = TableClassifier(random_state=0).fit(chances, chances[:, 0] > 1e-265)
    assert model.score(chances, chances[:, 0] > 1e-265) > 0.9


def test_one_trial_of_each_style_is_kept_beside_the_six_final_networks():
    teams = TableRegressor(**QUICK).fit(*orders(300)).teams_
    assert sum(len(team.networks) for team in teams) == len(teams) + 6


def test_overrides_reach_every_network():
    model = TableRegressor(hidden=[7, 5], activation="tanh", **QUICK).fit(*orders(300))
    networks = [network for team in model.teams_ for network in team.networks]
    assert {(each.sizes[1:], each.activations) for each in networks} == {((7, 5, 1), ("tanh",) * 2)}


@pytest.mark.parametrize(
    "override",
    [
        {"optimizer": "sgd"},
        {"optimizer": "adam"},
        {"learning_rate": 0.005},
        {"batch_size": 16},
        {"epochs": 11},
        {"dropout": 0.3},
        {"weight_decay": 0.001},
        {"hidden": ()},
        {"drop": "rush"},
    ],
    ids=str,
)
def test_every_override_has_an_effect(override):
    X, y = orders(300)
    usual, other = (TableRegressor(**QUICK | given).fit(X, y) for given in ({}, override))
    assert not np.array_equal(usual.predict(X), other.predict(X))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"epochs": 0}, "epochs"),
        ({"hidden": [8, 0]}, "hidden width"),
        ({"activation": "rely"}, "activation"),
        ({"optimizer": "sgd", "weight_decay": 0.1}, "adamw"),
        ({"hidden": (), "dropout": 0.1}, "dropout"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_a_bad_option_is_named_and_the_model_is_kept(options, cause):
    X, y = orders(200)
    model = TableRegressor(**QUICK).fit(X, y)
    before = model.predict(X)
    with pytest.raises(strate.SettingError, match=cause):
        model.set_params(**options).fit(X[["size"]], 2 * y)
    assert np.array_equal(model.set_params(n_jobs=None).predict(X), before)


def test_progress_rises_to_one():
    seen = []
    TableRegressor(**QUICK).fit(*orders(200), progress=seen.append)
    assert len(seen) > 4
    assert seen == sorted(seen)
    assert seen[-1] == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("when", [0.0, 0.2, 0.7])
def test_ctrl_c_keeps_the_finished_networks(n_jobs, when):
    def press(done):
        if done > when:
            raise KeyboardInterrupt

    X, y = orders(600)
    with pytest.warns(strate.InterruptedWarning) as caught:
        model = TableRegressor(n_jobs=n_jobs, **QUICK).fit(X, y, progress=press)
    assert len(caught) == 1
    assert model.score(X, y) > 0.6
