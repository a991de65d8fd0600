from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize

from strate import DataError, best_margin, separability

POINTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.mark.parametrize(("n_inputs", "threshold_functions"), [(2, 14), (3, 104)])
def test_it_finds_the_known_number_of_threshold_functions(n_inputs, threshold_functions):
    corners = np.array(list(product((0, 1), repeat=n_inputs)))
    labellings = list(product((0, 1), repeat=len(corners)))[1:-1]  # all but the two constants
    assert sum(bool(separability(corners, y)) for y in labellings) + 2 == threshold_functions


def test_xor_is_refused_by_the_midpoint_of_its_diagonals():
    answer = separability(sparse.csr_array(POINTS), ["a", "b", "b", "a"])
    np.testing.assert_allclose(answer.shared_point, [0.5, 0.5])
    with pytest.raises(DataError, match="no margin"):
        best_margin(POINTS, [0, 1, 1, 0])


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_separator_is_a_proof_at_any_scale(scale):
    Z = np.random.default_rng(0).normal(size=(200, 3))
    X, y = (Z + 1000) * [scale, 1, 0], Z[:, 0] > Z[:, 1]
    theta = separability(X, y).theta
    np.testing.assert_array_equal(theta[0] + X @ theta[1:] > 0, y)


def test_a_thin_gap_separates_and_touching_does_not():
    assert separability([[0], [0.5], [0.5 + 1e-8], [1]], [0, 0, 1, 1])
    assert not separability([[0], [0.5], [0.5], [1]], [0, 0, 1, 1])


def test_the_bound_for_and_is_51():
    best = best_margin(POINTS, [0, 0, 0, 1])
    np.testing.assert_allclose(best.theta, np.array([-3, 2, 2]) / 17**0.5)
    assert (best.radius**2, best.margin**-2, best.bound) == pytest.approx((3, 17, 51), rel=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_margin_is_that_of_a_general_solver(seed):
    X = np.random.default_rng(seed).normal(size=(30, 3))
    signs = np.sign(X.sum(axis=1) - 0.3)
    rows = signs[:, None] * np.column_stack([np.ones(30), X])
    constraint = {"type": "ineq", "fun": lambda theta: rows @ theta - 1}
    shortest = minimize(lambda t: t @ t, np.zeros(4), constraints=constraint, tol=1e-10)
    assert best_margin(X, signs).margin == pytest.approx(shortest.fun**-0.5, rel=1e-4)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (POINTS, [0, 1, 2, 0], "two classes; it has 3"),
        (POINTS, [0, 1], "one row for each label"),
        ([[0], [np.inf]], [0, 1], "infinity at row 1"),
        (sparse.csr_array((2, 10**9)), [0, 1], "at most"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(DataError, match=message):
        separability(X, y)
