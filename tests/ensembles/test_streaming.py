import numpy as np
import pytest
from numpy.testing import assert_array_equal

from strate.data.tables.column import Column
from strate.data.tables.schema import Columns, Schema
from strate.data.tables.streams.budget import Budget
from strate.ensembles import recipe
from strate.ensembles.streaming.course import Course, Visits
from strate.ensembles.streaming.stock import Stock

N = 20_000
ROW = np.arange(N)
SCHEMA = Schema([Column("x", "number"), Column("c", "category", levels=list(map(str, range(50))))])


def stocked(x, y, classes=None):
    stock = Stock(SCHEMA, classes, N, Budget(1000), seed=0)
    for rows in np.array_split(ROW, 23):
        stock.add(Columns(x[rows, None], (rows[:, None] // 400).astype(np.int32)), y[rows])
    return stock


class RawNumbers:
    """An encoding that shows which row was visited."""

    def inputs(self, columns, means, out):
        out[:] = np.column_stack([columns.numbers, means[:, 0]])


def visited(course, first, count):
    X, y = np.empty((count, 2)), np.empty(count, np.int32)
    Visits(course, seed=3).fill(first, RawNumbers(), X, y)
    return X[:, 0], X[:, 1], y


@pytest.fixture(scope="module")
def course():
    """Sorted by label, with a class of one row. Some pieces need double precision."""
    y = np.append(ROW[:-1] // (N // 2), 2)
    stock = stocked(ROW + 1e-6 * (ROW % 5000 == 0), y, np.arange(3))
    assert stock.n_buckets > 10
    return Course(stock, np.random.default_rng(0))


def test_a_pass_visits_each_row_once_and_no_validation_row(course):
    count, aside = course.stock.n_stored, course.validation.columns.numbers[:, 0]
    first, second = np.split(visited(course, 0, 2 * count)[0], 2)
    assert len(aside) == pytest.approx(N * recipe.STREAMED_FOLD, abs=23)
    for rows in (first, second):
        assert_array_equal(np.sort([*rows, *aside]), ROW + 1e-6 * (ROW % 5000 == 0))
    assert N - 1 in first
    assert (first != second).mean() > 0.99


def test_a_sorted_table_comes_back_mixed(course):
    rows, _, y = visited(course, 0, 12_800)
    assert_array_equal(y[rows < N - 1], rows[rows < N - 1] // (N // 2))
    assert (y.reshape(-1, 64) > 0).mean(axis=1).std() == pytest.approx(0.5 / 8, rel=0.2)
    assert abs(np.corrcoef(rows[:-1], rows[1:])[0, 1]) < 0.03


def test_visits_can_begin_anywhere(course):
    assert_array_equal(
        visited(course, 17_000, 3000), np.array(visited(course, 0, 20_000))[:, 17_000:]
    )


def test_level_means_do_not_give_away_a_rows_own_target():
    y = np.random.default_rng(0).integers(2, size=N)
    course = Course(stocked(ROW / 1, y, np.arange(2)), np.random.default_rng(0))
    rows, means, labels = visited(course, 0, course.stock.n_stored)
    assert abs(np.corrcoef(means, labels)[0, 1]) < 0.02
    truth = [labels[rows // 400 == level].mean() for level in range(50)]
    learnt = course.encodings["smooth"].categories[0].means[:50, 0]
    assert abs(np.corrcoef(truth, learnt)[0, 1]) > 0.999


def test_the_target_and_the_extremes_are_those_of_every_row(monkeypatch):
    monkeypatch.setattr(recipe, "ROWS_FOR_CUTS", 200)
    x, y = np.append(np.sin(ROW[:-2]), [np.nan, 77]), 1e9 + ROW**2 / 1
    course = Course(stocked(x, y), np.random.default_rng(0))
    assert course.target_scaling.centre == pytest.approx([y.mean()])
    assert course.target_scaling.spread == pytest.approx([y.std()])
    (curves,) = course.encodings["smooth"].numbers
    assert (curves.knots[-1], curves.at_gap[-1], curves.heights[:, -1].any()) == (77, 1, False)


def test_a_very_long_table_gets_one_pass():
    def passes(n_rows, **overrides):
        styles = recipe.streamed_styles_for(n_rows, overrides)
        return {round(style.updates * style.batch_size / n_rows, 2) for style in styles}

    assert [passes(n) for n in (5 * 10**6, 10**7, 10**8)] == [{2}, {1}, {1}]
    assert passes(10**8, epochs=2) == {2}
