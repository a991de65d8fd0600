"""Whether a hyperplane separates two classes, and by what margin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog, nnls

from strate.arrays import Array, Rows, is_sparse
from strate.errors import DataError
from strate.inputs import as_numbers, check_finite

MAX_VALUES = 5_000_000
#: Classes whose hulls are this close, in units of the columns' ranges, have a point in common.
_TOUCHING = 1e-11
_TIGHTEST = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


@dataclass(frozen=True, eq=False)
class Separability:
    """An answer with its proof. It is true or false as `separable` is."""

    separable: bool
    #: If separable: (bias, weights...), positive on the greater label and negative on the other.
    theta: Array | None = None
    #: If not: a point that is a weighted mean of each class, so on both sides of any separator.
    shared_point: Array | None = None

    def __bool__(self) -> bool:
        return self.separable


@dataclass(frozen=True, eq=False)
class Margin:
    """The terms of the perceptron's convergence theorem, on inputs with a leading 1."""

    #: The best separator (bias, weights...), of length 1.
    theta: Array
    #: γ, its smallest score in size. The bias counts in θ's length, so γ is not a distance in X.
    margin: float
    #: R, the length of the longest input.
    radius: float

    @property
    def bound(self) -> float:
        """R²/γ²: the most corrections that the perceptron can make, in any order of the rows."""
        return (self.radius / self.margin) ** 2


def separability(X: Rows, y: ArrayLike) -> Separability:
    """Decide by the geometry of the rows, with no training.

    A gap narrower than about 1e-9 of the columns' ranges counts as none.
    """
    X, signs = _two_classes(X, y)
    low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
    centre, spread = high + low, np.where(high > low, high - low, 1)
    rows = _signed_rows((X - centre) / spread, signs)
    shares = _nearest_shares(rows)
    theta = shares @ rows
    # That is quick, and settles all but the thinnest gaps.
    if not _separates(theta, rows) and np.abs(theta).sum() > _TOUCHING:
        theta, shares = _linear_programme(rows)
    if _separates(theta, rows):
        weights = theta[1:] / spread
        return Separability(True, theta=np.append(theta[0] - weights @ centre, weights))
    # The shares weigh the rows so that the two classes have the same mean.
    return Separability(False, shared_point=np.average(X, 0, shares))


def best_margin(X: Rows, y: ArrayLike) -> Margin:
    """The widest margin γ, the radius R, and the bound R²/γ² on the perceptron's corrections."""
    X, signs = _two_classes(X, y)
    if not separability(X, signs):
        raise DataError("No hyperplane separates the two classes, so there is no margin.")
    rows = _signed_rows(X, signs)
    radius = float(np.linalg.norm(rows, axis=1).max())
    # γ is the distance from the origin to the rows' convex hull. The rows that make up the
    # nearest point are those on the margin, and θ is the shortest vector that scores them all 1.
    shares = _nearest_shares(rows / radius)
    support = rows[shares > 0]
    theta = np.linalg.lstsq(support, np.ones(len(support)))[0]
    theta /= np.linalg.norm(theta)
    margin = float((rows @ theta).min())
    if not margin > 0.999 * np.linalg.norm(np.average(rows, 0, shares)):
        raise DataError(
            "The classes are separable, but their margin is too thin beside the inputs' size "
            "to be computed. Standardise the columns."
        )
    return Margin(theta, margin, radius)


def _nearest_shares(rows: Array) -> Array:
    """Each row's share in the point of their convex hull that is nearest to the origin."""
    system = np.vstack([rows.T, np.ones(len(rows))])
    shares = nnls(system, np.append(np.zeros(rows.shape[1]), 1), maxiter=30 * sum(rows.shape))[0]
    return np.asarray(shares / shares.sum())


def _linear_programme(rows: Array) -> tuple[Array, Array]:
    """The θ within a box whose smallest score is highest, and the rows' shares in the dual."""
    n_rows, width = rows.shape
    solution = linprog(
        np.append(np.zeros(width), -1),  # the last unknown is that score
        np.column_stack([-rows, np.ones(n_rows)]),
        np.zeros(n_rows),
        bounds=[(-1, 1)] * width + [(None, None)],
        options=_TIGHTEST,
    )
    if not solution.success:
        raise DataError(f"The separability test found no answer: {solution.message}")
    return solution.x[:-1], -solution.ineqlin.marginals


def _separates(theta: Array, rows: Array) -> bool:
    rounding = 4 * np.finfo(float).eps * len(theta) * np.abs(theta).sum()
    return bool((rows @ theta).min() > rounding)


def _signed_rows(X: Array, signs: Array) -> Array:
    return np.asarray(signs[:, None] * np.column_stack([np.ones(len(X)), X]))


def _two_classes(X: Rows, y: ArrayLike) -> tuple[Array, Array]:
    X, labels = X if is_sparse(X) else as_numbers(X, "X"), np.asarray(y)
    if X.ndim != 2 or labels.shape != X.shape[:1]:
        raise DataError(
            f"X must be a table with one row for each label; got shapes {X.shape} and "
            f"{labels.shape}."
        )
    if X.shape[0] * X.shape[1] > MAX_VALUES:
        raise DataError(f"X has shape {X.shape}; the solvers take at most {MAX_VALUES:,} values.")
    X = X.toarray() if is_sparse(X) else X
    check_finite(X, "X", np.dtype(np.float64))
    check_finite(labels, "y", np.dtype(np.float64))
    classes, index = np.unique(labels, return_inverse=True)
    if len(classes) != 2:
        raise DataError(
            f"y must hold two classes; it has {len(classes)}. To set one class against the rest, "
            "pass y == label."
        )
    return X.astype(np.float64), 2.0 * index - 1
