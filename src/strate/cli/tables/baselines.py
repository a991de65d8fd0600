"""Two simple rivals, which show whether a network was worth having."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from strate.arrays import Array, Rows
from strate.cli.tables.labelled import Labelled
from strate.data.splits import set_aside
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.ensembles.encoding import count_levels

MOST_ROWS = 50_000
#: Rows times classes, and levels times classes: both bound the memory of a logistic regression.
_MOST_SCORES = 5_000_000
_MOST_WEIGHTS = 500_000
_MOST_DEVIATIONS = 10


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
        model = Ridge(tol=1e-6) if target.classes is None else LogisticRegression(max_iter=200)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self._model = model.fit(self._inputs(numbers, codes), training.y)

    def answers(self, table: Table) -> Array:
        X = self._inputs(*self._schema.read(table))
        if isinstance(self._model, Ridge):
            return np.asarray(self._model.predict(X))[:, None]
        return np.asarray(self._model.predict_proba(X))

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
