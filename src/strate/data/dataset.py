"""Rows of raw data, and the data sets that hold them."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strate.arrays import Array, row_blocks
from strate.display import counted
from strate.errors import DataError
from strate.inputs import as_numbers, check_finite


class Part(NamedTuple):
    """One row of `X` for each example, in the user's own units."""

    #: What to call these rows in a message.
    name: str
    X: Array
    y: Array | None
    pixels: bool = False

    @property
    def targets(self) -> Array:
        if self.y is None:
            raise DataError(f"There are inputs but no labels or targets (y) in {self.name}.")
        return self.y

    def take(self, rows: Array) -> "Part":
        return self._replace(X=self.X[rows], y=self.targets[rows])

    def fingerprint(self) -> str:
        """A digest of the inputs, the same whatever type of number they were saved as."""
        digest = hashlib.sha256(repr(self.X.shape).encode())
        with np.errstate(over="ignore"):
            for rows in row_blocks(self.X):
                digest.update(np.ascontiguousarray(self.X[rows], "<f4").data)
        return digest.hexdigest()


class Dataset(NamedTuple):
    """Parts called train, validation and test, each read only when it is asked for."""

    name: str
    readers: dict[str, Callable[[], Part]]

    def read(self, part: str | None = None) -> Part:
        """The named part. By default the one to judge a model on: test, if there is one."""
        part = part or ("test" if self.has("test") else "train")
        if not self.has(part):
            raise DataError(f"{self.name} has no {part} part, only {' and '.join(self.readers)}.")
        return self.readers[part]()

    def has(self, part: str) -> bool:
        return part in self.readers


def make_part(name: str, X: Array, y: Array | None, *, pixels: bool = False) -> Part:
    """Check arrays that come from a file, and flatten each example to a row."""
    if X.ndim == 0 or X.size == 0:
        raise DataError(f"There is no data in {name}: its inputs have shape {X.shape}.")
    X = as_numbers(X.reshape(len(X), -1), f"X of {name}")
    check_finite(X, f"X of {name}", np.dtype(np.float64))
    if y is None:
        return Part(name, X, None, pixels)
    if y.shape[:1] != (len(X),) or y.ndim > 2 or y.size == 0:
        raise DataError(
            f"In {name}, {counted(len(X), 'row')} of inputs came with targets of shape "
            f"{y.shape}. Each row needs one target, or one row of them."
        )
    if y.dtype.kind == "S":
        y = np.strings.decode(y, "utf-8", "backslashreplace")
    if y.dtype.kind not in "fiubU":
        raise DataError(f"The targets of {name} must be numbers or text; got {y.dtype} values.")
    check_finite(y, f"y of {name}", np.dtype(np.float64))
    return Part(name, X, y[:, 0] if y.shape[1:] == (1,) else y, pixels)
