"""Two simple rivals, which show whether a network was worth having."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from strate.arrays import Array, Rows
from strate.cli.tables.labelled import Labelled
from strate.data.scaling import Standardisation
from strate.data.splits import set_aside
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.engine.blas import single_threaded_blas
from strate.ensembles.encoding import count_levels
from strate.maths.outputs import log_softmax, softmax

MOST_ROWS = 50_000
#: Rows times classes, and levels times classes: both bound the memory of a logistic regression.
_MOST_SCORES = 5_000_000
_MOST_WEIGHTS = 500_000
_MOST_DEVIATIONS = 10
_MOST_STEPS = 200


def constant_answer(target: Target, y: Array) -> Array:
    """The mean of the targets, or the share of each class."""
    if target.classes is None:
        return np.array([y.mean()])
    return np.asarray(np.bincount(y, minlength=len(target.classes)) / len(y))


class Linear:
    """Ridge or logistic regression, on standardised numbers and one-hot categories."""

    def __init__(self, target: Target, schema: Schema, training: Labelled) -> None:
        n_outputs = target.n_outputs
        if (spare := len(training.y) - min(MOST_ROWS, _MOST_SCORES // n_outputs)) > 0:
            rng = np.random.default_rng(0)
            training = training.take(set_aside(training.strata(target), spare, rng)[0])
        self._schema, (numbers, codes) = schema, schema.read(training.table)
        seen = np.ma.masked_invalid(numbers)
        with np.errstate(all="ignore"):
            self._centre, self._spread = seen.mean(axis=0).filled(0), seen.std(axis=0).filled(0)
        self._gappy = np.isnan(numbers).any(axis=0)
        most = _MOST_WEIGHTS // n_outputs // max(1, codes.shape[1]) + 1
        counts = count_levels(codes, [len(levels) for levels in schema.levels])
        self._commonest = [np.argsort(-each[:-1], kind="stable")[:most] for each in counts]
        self._classify = target.classes is not None
        X, y = self._inputs(numbers, codes), training.y
        self._weights = _logistic(X, y, n_outputs) if self._classify else _ridge(X, y)

    def answers(self, table: Table) -> Array:
        scores = self._inputs(*self._schema.read(table)) @ self._weights[:-1] + self._weights[-1]
        return softmax(scores) if self._classify else np.asarray(scores)

    def _inputs(self, numbers: Array, codes: Array) -> Rows:
        with np.errstate(all="ignore"):
            scaled = (numbers - self._centre) / self._spread
        scaled = np.where(np.isfinite(scaled), scaled, 0).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        blocks = [sparse.csr_array(scaled), sparse.csr_array(np.isnan(numbers[:, self._gappy]))]
        for column, commonest, levels in zip(
            codes.T, self._commonest, self._schema.levels, strict=True
        ):
            rows = np.flatnonzero(np.isin(column, commonest))
            shape = (len(column), len(levels))
            one_hot = sparse.csc_array((np.ones(len(rows)), (rows, column[rows])), shape)
            blocks.append(one_hot[:, commonest])
        return sparse.hstack(blocks, format="csr")


def _ridge(X: Rows, y: Array) -> Array:
    scaling = Standardisation.fit(y := y.reshape(-1, 1), keep_zeros=False)
    wanted = scaling.apply(y, float)

    def squared_error(scores: Array) -> tuple[float, Array]:
        return np.square(scores - wanted).sum() / 2, scores - wanted

    weights = _penalised_fit(X, 1, squared_error, tolerance=1e-6) * scaling.spread
    weights[-1] += scaling.centre[0]
    return weights


def _logistic(X: Rows, y: Array, n_classes: int) -> Array:
    right = np.arange(len(y)), y
    # Two opposite columns of weights bear half the penalty of the usual single one.
    share = 0.5 if n_classes == 2 else 1

    def cross_entropy(scores: Array) -> tuple[float, Array]:
        logs = log_softmax(np.asfortranarray(scores))  # NumPy is slow along short rows
        slopes = np.exp(logs)
        slopes[right] -= 1
        return -share * logs[right].sum(), share * slopes

    return _penalised_fit(X, n_classes, cross_entropy, tolerance=1e-4)


def _penalised_fit(
    X: Rows, n_outputs: int, loss: Callable[[Array], tuple[float, Array]], tolerance: float
) -> Array:
    """The weights, over a row of biases, that lower the loss plus half of each weight's square.

    Importing scikit-learn for this would take longer than the rest of a small run.
    """
    from scipy.optimize import minimize  # `evaluate` fits nothing, and need not wait for it

    # Searching in units of each column's length puts rare levels on a par with common ones.
    squares = np.append(X.power(2).sum(axis=0), X.shape[0])
    units = np.sqrt(X.shape[0] / (squares + 1))[:, None]

    def objective(point: Array) -> tuple[float, Array]:
        weights, biases = np.split(point.reshape(-1, n_outputs) * units, [-1])
        total, slopes = loss(X @ weights + biases)
        gradient = np.vstack([X.T @ slopes + weights, slopes.sum(axis=0)]) * units
        return (total + np.square(weights).sum() / 2) / X.shape[0], gradient.ravel() / X.shape[0]

    start, limits = np.zeros(units.size * n_outputs), {"maxiter": _MOST_STEPS, "gtol": tolerance}
    with single_threaded_blas():
        best = minimize(objective, start, jac=True, method="L-BFGS-B", options=limits)
    return np.asarray(best.x.reshape(-1, n_outputs) * units)
