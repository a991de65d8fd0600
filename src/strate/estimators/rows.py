"""An estimator's X and y, read by scikit-learn's conventions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d, validate_data

from strate.arrays import Array, Rows, is_sparse
from strate.errors import DataError
from strate.inputs import BadValueError, as_numbers


def read_rows(estimator: Any, X: Any, *, reset: bool = False, name: str = "X") -> Rows:
    """X as an array or a sparse matrix, with its columns recorded or compared.

    Its values are left for `check_inputs`, whose messages say where a bad one lies.
    """
    if (plain := _plain_rows(estimator, X, reset)) is not None:
        return plain
    if np.ma.is_masked(X):
        as_numbers(X, name)  # which refuses it, where scikit-learn would drop the mask
    dtype = None if is_sparse(X) else (np.float64, np.float32)
    try:
        return validate_data(
            estimator, X, reset=reset, accept_sparse=True, dtype=dtype, ensure_all_finite=False
        )
    except ValueError as error:
        if "could not convert" in str(error):
            as_numbers(X, name)  # which names the cell
        raise


def _plain_rows(estimator: Any, X: Any, reset: bool) -> Array | None:
    """X, if it is plainly right: scikit-learn's checks take far longer than predicting a row."""
    names = getattr(estimator, "feature_names_in_", None)
    if names is not None:
        if reset or not hasattr(X, "columns") or list(X.columns) != names.tolist():
            return None
        X = X.to_numpy() if hasattr(X, "to_numpy") else None
    elif type(X) is list and len(X) == 1 and type(X[0]) is list and not reset:
        X = np.array(X) if {int, float}.issuperset(map(type, X[0])) else None
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub"):
        return None
    if reset:
        estimator.n_features_in_ = X.shape[1]
    return X if X.shape[1] == getattr(estimator, "n_features_in_", None) else None


def read_targets(estimator: Any, y: Any) -> Array:
    """y as a flat array, or as a table of two columns or more."""
    if y is None:
        raise DataError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if np.ma.is_masked(y):
        raise DataError("y has masked values. Fill them or drop their rows.")
    given, y = y, y.toarray() if is_sparse(y) else np.asarray(y)
    if y.dtype.kind == "U" and isinstance(given, list | tuple) and (y == "nan").any():
        y = np.array(given, object)  # NumPy has spelt out any NaN, which would pass for a class
    if y.ndim not in (1, 2) or y.size == 0:
        raise DataError(f"y should be a 1d array or a table, and not empty; got shape {y.shape}.")
    return np.asarray(column_or_1d(y, warn=True) if y.shape[1:] == (1,) else y)


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """If the block fails, the estimator is left as it was, and a bad value's column is named."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException as error:
        if isinstance(error, BadValueError):
            name_column(estimator, error)
        estimator.__dict__ = before
        raise


def name_column(estimator: Any, error: BadValueError) -> None:
    """Add the name of X's column to a message that gives its number."""
    names = getattr(estimator, "feature_names_in_", ())
    if str(error).startswith("X") and error.column is not None and error.column < len(names):
        error.args = (f"{error} Column {error.column} is {names[error.column]!r}.",)
