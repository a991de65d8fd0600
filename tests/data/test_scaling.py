import numpy as np
import pytest

from strate.data.scaling import Standardisation

NORMAL = np.random.default_rng(0).normal(size=(70_000, 3))


@pytest.mark.parametrize(("offset", "size"), [(0, 1), (1.7e9, 1), (0, 1e200), (0, 1e-200)])
def test_any_units_give_standard_scores(offset, size):
    X = offset + size * NORMAL
    scaling = Standardisation.fit(X)
    scaled = scaling.apply(X, np.float32)
    np.testing.assert_allclose(scaled, (NORMAL - NORMAL.mean(0)) / NORMAL.std(0), atol=1e-3)
    np.testing.assert_allclose((scaling.invert(scaled) - offset) / size, NORMAL, atol=1e-3)


def test_a_column_that_never_varied_is_ignored_later():
    scaling = Standardisation.fit(np.array([[2024, 0, 0.3], [2024, 0, 0.1 + 0.2]]))
    assert not scaling.apply(np.array([[1e9, -5, 7]]), np.float32).any()
    assert scaling.invert(np.ones(3)).tolist() == [2024, 0, 0.3]


def test_a_mostly_zero_column_keeps_its_zeros_and_stays_small():
    X = np.zeros((1000, 2), np.int16)
    X[0, 0], X[:2, 1] = 1, [300, -300]
    np.testing.assert_array_equal(Standardisation.fit(X).apply(X, np.float32), np.sign(X))
    assert Standardisation.fit(X, keep_zeros=False).centre[0] == 0.001
