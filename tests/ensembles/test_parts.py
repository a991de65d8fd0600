import numpy as np
import pytest
from scipy.stats import norm
from sklearn.tree import DecisionTreeRegressor

from strate.data.tables.schema import Columns
from strate.ensembles import recipe
from strate.ensembles.cuts import quantile_cuts, target_cuts
from strate.ensembles.encoding import Curves, Encoding, LevelCounts
from strate.ensembles.rows import TrainingRows, distinct_rows
from strate.ensembles.shares import best_shares

SMOOTH = recipe.STYLES[0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_target_cuts_are_those_of_a_regression_tree(rng):
    x = np.sort(rng.integers(200, size=1000)).astype(float)
    y = np.column_stack([np.sin(x / 20), x > 77]) + rng.normal(size=(1000, 2))
    tree = DecisionTreeRegressor(max_leaf_nodes=8, min_samples_leaf=16).fit(x[:, None], y).tree_
    expected = sorted([x[0], *tree.threshold[tree.feature == 0], x[-1]])
    assert target_cuts(x, y, 8).tolist() == expected


def test_a_common_value_leaves_cuts_for_the_others():
    cuts = quantile_cuts(np.concatenate([np.zeros(9000), np.arange(1.0, 1001)]), 10)
    assert (cuts[0], cuts[-1]) == (0, 1000)
    assert len(cuts) >= 10


def test_curves_are_normal_scores_then_ramps_then_a_mark(rng):
    z = rng.normal(size=5000)
    column = np.append(np.exp(z), np.nan)
    encoding = Encoding([Curves.learn(column, np.zeros((5001, 1)), SMOOTH, 4)], [])
    inputs = encoding.inputs(Columns(column[:, None], np.empty((5001, 0), np.int32)))
    assert np.abs(inputs[:-1, 0] - z).mean() < 0.04
    top_ramp = np.interp(column[:-1], [np.exp(norm.ppf(0.75)), np.exp(z.max())], [0, 1])
    assert inputs[:-1, 4] == pytest.approx(SMOOTH.ramp_height * top_ramp, abs=0.01)
    assert np.flatnonzero(inputs[:, 5]).tolist() == [5000]


def test_inputs_are_interpolated_between_the_knots(rng):
    numbers = np.column_stack(
        [rng.normal(size=(900, 2)), rng.integers(3, size=900), np.ones(900), 1e9 + rng.random(900)]
    )
    curves = [Curves.learn(column, np.zeros((900, 1)), SMOOTH, 6) for column in numbers.T]
    later = np.vstack([numbers, np.full(5, -np.inf), np.full(5, 1e308), np.full(5, np.nan)])
    inputs = Encoding(curves, []).inputs(Columns(later, np.empty((903, 0), np.int32)))
    pairs = zip(curves, later[:-1].T, strict=True)
    expected = [
        np.interp(x, each.knots, heights) for each, x in pairs for heights in each.heights.T
    ]
    assert inputs[:-1] == pytest.approx(np.transpose(expected), abs=1e-6)
    assert inputs[-1].tolist() == [height for each in curves for height in each.at_gap]


def test_a_rows_mean_takes_in_earlier_rows_only(rng):
    codes, y, weights = rng.integers(3, size=40), rng.normal(size=40), rng.random(40)
    counts, orders = LevelCounts(np.arange(4), 1), [rng.permutation(20) for _ in range(2)]
    halves = zip(*(np.split(x, 2) for x in (codes, y[:, None], weights)), orders, strict=True)
    means = np.vstack([counts.add(*half) for half in halves])
    order = np.concatenate([orders[0], 20 + orders[1]])
    for place, row in enumerate(order):
        earlier = [other for other in order[:place] if codes[other] == codes[row]]
        expected = y[earlier] @ weights[earlier] / (weights[earlier].sum() + recipe.PRIOR_ROWS)
        assert means[row, 0] == pytest.approx(expected, abs=1e-6)


def test_inputs_grow_with_the_columns_and_not_with_the_levels(rng):
    columns = Columns(np.empty((20_000, 0)), rng.integers(4000, size=(20_000, 2), dtype=np.int32))
    rows = TrainingRows(columns, [4000, 4000], rng.normal(size=(20_000, 1)), np.ones(20_000), 1)
    encoding, inputs = Encoding.learn(rows, SMOOTH, rng)
    assert 100 < inputs.shape[1] == len(encoding.sources()) <= recipe.MOST_LEVELS + 2
    assert np.diff(inputs.indptr).max() <= 4


def test_copies_are_merged_and_coincidences_are_not(rng):
    def kept(numbers):
        columns = Columns(numbers, np.empty((100, 0), np.int32))
        return distinct_rows(columns, np.zeros(100), np.ones(100))[1].tolist()

    assert kept(np.tile(rng.normal(size=(50, 5)), (2, 1))) == [2] * 50
    assert kept(rng.integers(2, size=(100, 3)).astype(float)) == [1] * 100


def test_shares_go_by_the_inverse_of_independent_errors(rng):
    y = rng.normal(size=(50_000, 1))
    outputs = y + rng.normal(size=(2, 50_000, 1)) * np.array([1, 2])[:, None, None]
    assert best_shares(outputs, y, np.ones(50_000)) == pytest.approx([0.8, 0.2], abs=0.01)


def test_shares_find_the_mixture_that_made_the_classes(rng):
    outputs = rng.dirichlet([0.5, 0.5], size=(2, 50_000))
    y = (rng.random(50_000) < [0.3, 0.7] @ outputs[:, :, 1]).astype(int)
    assert best_shares(outputs, y, np.ones(50_000)) == pytest.approx([0.3, 0.7], abs=0.02)


def test_the_work_for_each_row_never_grows_with_the_table():
    def visits_per_row(n_rows):
        return sum(s.updates * s.batch_size for s in recipe.styles_for(n_rows, {})) / n_rows

    visits = [visits_per_row(10**power) for power in range(3, 9)]
    assert visits == sorted(visits, reverse=True)
    assert visits[-1] >= recipe.FEWEST_EPOCHS * len(recipe.STYLES)
