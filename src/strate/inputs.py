"""Checks on data. Kernels test no bounds, so everything they read passes through here first."""

from typing import Any, NamedTuple

import numpy as np

from strate.arrays import READ_IN_PLACE, Array, Rows, is_sparse
from strate.engine.threads import map_slices
from strate.errors import DataError
from strate.parameters import Architecture

# Below this size, a column-major array is worth copying: its rows are slow to gather.
_SMALL_BYTES = 16 << 20
_SCAN_BYTES = 256 << 10


class BadValueError(DataError):
    """One value cannot be used. A caller who knows the columns' names can add that of `column`."""

    column: int | None = None


class Examples(NamedTuple):
    """Inputs, targets and weights that fit a network."""

    X: Rows
    #: Class indices (int32) for softmax; otherwise one column per output unit.
    y: Array
    #: None when all rows count equally.
    weights: Array | None


def check_examples(
    architecture: Architecture, X: Any, y: Any, sample_weight: Any = None, *, prefix: str = ""
) -> Examples:
    rows = check_inputs(architecture, X, f"{prefix}X")
    count = rows.shape[0]
    targets = check_targets(architecture, y, count, f"{prefix}y")
    return Examples(rows, targets, check_weights(sample_weight, count))


def textbook_examples(
    architecture: Architecture, X: Any, y: Any, sample_weight: Any = None
) -> tuple[Rows, Array, Array]:
    """Checked inputs, a target for each output unit, and each row's share in the mean."""
    X, y, weights = check_examples(architecture, X, y, sample_weight)
    weights = np.ones(len(y)) if weights is None else weights
    targets = unit_targets(architecture, y)
    return X.astype(architecture.dtype, copy=False), targets, weights / weights.sum()


def unit_targets(architecture: Architecture, y: Array) -> Array:
    """Checked targets, with class indices as one-hot rows."""
    if architecture.output != "softmax":
        return y
    return np.asarray(y[:, None] == np.arange(architecture.sizes[-1]), architecture.dtype)


def check_validation_form(validation: object) -> None:
    if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
        raise DataError("validation must be (X, y) or (X, y, sample_weight).")


def check_inputs(
    architecture: Architecture,
    X: Any,
    name: str = "X",
    *,
    scan: bool = True,
    shuffled: bool = True,
) -> Rows:
    """X as the engine reads it: float32, float64 or uint8 rows, or CSR of the network's type.

    Without `scan`, the caller must see to it that a dense X is finite. Rows that are not to
    be `shuffled` are quick to read in any layout.
    """
    sparse = is_sparse(X)
    if not sparse:
        X = as_numbers(X, name)
    n_inputs, dtype = architecture.sizes[0], architecture.dtype
    if X.shape[:1] == (0,):
        raise DataError(f"{name} is empty: it has no rows.")
    if X.ndim != 2:
        raise DataError(
            f"{name} must have two dimensions, (rows, {n_inputs}); got shape {X.shape}. "
            f"{name}.reshape(-1, {n_inputs}) makes one row of each example."
        )
    if X.shape[1] != n_inputs:
        raise DataError(f"{name} has {X.shape[1]} columns; the network takes {n_inputs} inputs.")
    if sparse:
        return _check_sparse(X, dtype, name)
    if scan:
        check_finite(X, name, dtype)
    readable = X.dtype in READ_IN_PLACE and X.flags.aligned
    scattered = shuffled and X.strides[1] != X.itemsize
    if readable and not (scattered and (X.nbytes < _SMALL_BYTES or X.dtype != np.float32)):
        return X
    with np.errstate(over="ignore"):
        return np.array(X, X.dtype if X.dtype == np.uint8 else dtype, order="C")


def check_weights(sample_weight: Any, n_rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = as_numbers(sample_weight, "sample_weight").astype(np.float64)
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    check_finite(weights, "sample_weight", weights.dtype)
    _refuse(weights, weights < 0, "sample_weight", "weights cannot be negative")
    if not weights.any():
        raise DataError("Every sample_weight is zero: there is nothing to learn from.")
    return weights


def as_numbers(values: Any, name: str) -> Array:
    """An array of real numbers, not copied if it is one already."""
    if type(values) is np.ndarray and values.dtype.kind in "fiub":
        return values
    if np.ma.is_masked(values):
        raise DataError(f"{name} has masked values. Fill them or drop their rows.")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise DataError(f"{name} must be a table whose rows are of one length.") from error
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind not in "OUS" or array.ndim == 0:
        raise DataError(f"{name} must be an array of real numbers; got {array.dtype} values.")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        place = next(place for place, cell in np.ndenumerate(array) if not _is_number(cell))
        raise _bad_value(name, place, repr(str(array[place])), "it must hold numbers") from error


def check_finite(values: Array, name: str, dtype: np.dtype[Any]) -> None:
    """Refuse NaN, infinities and values too large for `dtype`, naming the first."""
    if values.dtype.kind != "f" or values.size == 0:
        return
    largest = np.finfo(dtype).max
    narrows = values.itemsize > dtype.itemsize

    def fits(block: Array) -> bool:
        if narrows:
            return bool(-largest <= block.min() and block.max() <= largest)
        return bool(np.isfinite(block).all())

    if values.nbytes <= _SCAN_BYTES:
        fine = fits(values)
    else:  # in blocks, so that no temporary is as large as the data
        scanned = values.T if values.flags.f_contiguous else values
        fine = all(map_slices(fits, scanned, 4 * _SCAN_BYTES))
    if not fine:
        with np.errstate(over="ignore"):
            bad = ~(np.abs(values) <= largest) | np.isinf(values)
        _refuse(values, bad, name, f"values must be finite in {dtype}")


def _check_sparse(X: Any, dtype: np.dtype[Any], name: str) -> Rows:
    if X.dtype.kind not in "fiub":
        raise DataError(f"{name} must hold real numbers; got {X.dtype} values.")
    try:
        if X.format in ("csr", "csc"):  # SciPy's conversions trust the indices too
            type(X)((X.data, X.indices, X.indptr), X.shape).check_format(full_check=True)
            if (np.diff(X.indptr) < 0).any():
                raise ValueError("indptr must not decrease")
    except ValueError as error:
        raise DataError(f"{name} is not a valid sparse matrix: {error}.") from error
    X = X.tocsr()
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(X.data[: X.nnz], dtype)
    if not (finite := np.isfinite(values)).all():
        first = int(finite.argmin())
        place = (int(np.searchsorted(X.indptr, first, "right")) - 1, X.indices[first])
        raise _bad_value(name, place, _shown(X.data[first]), f"values must be finite in {dtype}")
    return type(X)((values, X.indices[: X.nnz], X.indptr), X.shape)


def check_targets(architecture: Architecture, y: Any, n_rows: int, name: str = "y") -> Array:
    output, n_outputs, dtype = architecture.output, architecture.sizes[-1], architecture.dtype
    y = as_numbers(y.toarray() if is_sparse(y) else y, name)
    if y.ndim == 0 or len(y) != n_rows:
        raise DataError(f"{name} must have {n_rows} rows, one per example; got shape {y.shape}.")
    check_finite(y, name, dtype)
    if output == "softmax":
        if y.shape[1:] not in ((), (1,)):
            raise DataError(
                f"{name} must hold one class index per row; got shape {y.shape}. "
                f"For one-hot rows, pass {name}.argmax(axis=1)."
            )
        bad = (y < 0) | (y >= n_outputs)
        if y.dtype.kind == "f":
            bad |= y != np.floor(y)
        rule = f"with {n_outputs} outputs, labels are the whole numbers 0 to {n_outputs - 1}"
        _refuse(y, bad, name, rule)
        return np.ascontiguousarray(y.reshape(-1), np.int32)
    if y.shape[1:] != (n_outputs,) and (y.ndim, n_outputs) != (1, 1):
        raise DataError(
            f"{name} must have one column per output unit, shape ({n_rows}, {n_outputs}); "
            f"got {y.shape}."
        )
    if output == "sigmoid":
        _refuse(y, (y < 0) | (y > 1), name, "a sigmoid output takes targets from 0 to 1")
    if output == "exp":
        _refuse(y, y < 0, name, "a Poisson target cannot be negative")
    return np.ascontiguousarray(y.reshape(n_rows, n_outputs), dtype)


def _refuse(values: Array, bad: Array, name: str, rule: str) -> None:
    if bad.any():
        place = np.unravel_index(bad.argmax(), bad.shape)
        raise _bad_value(name, place, _shown(values[place]), rule)


def _bad_value(name: str, place: tuple[Any, ...], shown: str, rule: str) -> DataError:
    where = f"row {place[0]}" + (f", column {place[1]}" if len(place) > 1 else "")
    error = BadValueError(f"{name} contains {shown} at {where}: {rule}.")
    error.column = int(place[1]) if len(place) > 1 else None
    return error


def _shown(number: Any) -> str:
    return "NaN" if np.isnan(number) else "infinity" if np.isinf(number) else f"{number:g}"


def _is_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True
