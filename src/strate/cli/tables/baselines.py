"""Two simple rivals, which show whether a network was worth having."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from strate.arrays import Array, Rows
from strate.cli.tables.problem import Labelled
from strate.data.splits import set_aside
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target

_MOST_ROWS = 50_000
#: Rows times classes, and levels times classes: both bound the memory of a logistic regression.
_MOST_SCORES = 5_000_000
_MOST_WEIGHTS = 500_000
_MOST_DEVIATIONS = 10


def constant_answer(target: Target, y: Array) -> Array:
    """The mean of the targets, or the share of each class."""
    if target.classes is None:
        return np.array([y.mean()])
    return np.asarray(np.bincount(y, minlength=len(target.classes)) / len(y))


def linear_answers(target: Target, schema: Schema, training: Labelled, table: Table) -> Array:
    """Ridge or logistic regression, on standardised numbers and one-hot categories."""
    n_outputs = 1 if target.classes is None else len(target.classes)
    most = min(_MOST_ROWS, _MOST_SCORES // n_outputs)
    if (spare := len(training.y) - most) > 0:
        strata = np.zeros(len(training.y), bool) if target.classes is None else training.y
        training = training.take(set_aside(strata, spare, np.random.default_rng(0))[0])
    X, later = _inputs(schema, training.table, table, _MOST_WEIGHTS // n_outputs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        if target.classes is None:
            return np.asarray(Ridge(tol=1e-6).fit(X, training.y).predict(later))[:, None]
        return np.asarray(LogisticRegression(max_iter=200).fit(X, training.y).predict_proba(later))


def _inputs(schema: Schema, training: Table, later: Table, most_levels: int) -> tuple[Rows, Rows]:
    numbers, codes = (
        np.vstack(pair) for pair in zip(*map(schema.read, (training, later)), strict=True)
    )
    gaps, count = np.isnan(numbers), len(training)
    seen = np.ma.masked_invalid(numbers[:count])
    with np.errstate(all="ignore"):
        scaled = (numbers - seen.mean(axis=0).filled(0)) / seen.std(axis=0).filled(0)
    scaled = np.where(np.isfinite(scaled), scaled, 0).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    blocks = [sparse.csr_array(scaled), sparse.csr_array(gaps[:, gaps[:count].any(axis=0)])]
    for column in codes.T:
        counts = np.bincount(column[:count])
        commonest = np.argsort(-counts, kind="stable")[: most_levels // codes.shape[1] + 1]
        rows = np.flatnonzero(np.isin(column, commonest))
        shape = (len(column), len(counts))
        one_hot = sparse.csc_array((np.ones(len(rows)), (rows, column[rows])), shape)
        blocks.append(one_hot[:, commonest])
    inputs = sparse.hstack(blocks, format="csr")
    return inputs[:count], inputs[count:]
