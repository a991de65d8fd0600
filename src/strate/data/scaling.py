"""Maps from a user's units to numbers near 1, which is what a network learns well from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from strate.arrays import Array, row_blocks
from strate.errors import DataError

# Resampling an image can overshoot its range a little.
_OVERSHOOT = 0.25
# Room for the weights that a spread divides or multiplies.
_HEADROOM = 1e10


@dataclass(frozen=True)
class Pixels:
    """Integers run from 0 to 255 and are divided by 255; floats already run from 0 to 1."""

    def apply(self, X: Array, dtype: DTypeLike) -> Array:
        low, high = X.min(), X.max()
        whole = X.dtype.kind in "iu"
        if (low < 0 or high > 255) if whole else (low < -_OVERSHOOT or high > 1 + _OVERSHOOT):
            raise DataError(
                "This model takes pixels, as integers from 0 to 255 or as floats from 0 to 1; "
                f"got {X.dtype} values from {low:g} to {high:g}."
            )
        return np.asarray(np.divide(X, 255 if whole else 1, dtype=dtype))


@dataclass(frozen=True, eq=False)
class Standardisation:
    """(x − centre) / spread for each column.

    A spread of 0 marks a column that never varied. Nothing was learnt about it, so it maps to 0
    whatever it holds later.
    """

    centre: Array
    spread: Array

    def __post_init__(self) -> None:
        if self.centre.ndim != 1 or self.centre.shape != self.spread.shape:
            raise DataError("centre and spread must each have one value per column.")
        if not np.isfinite([self.centre, self.spread]).all() or (self.spread < 0).any():
            raise DataError("centre and spread must be finite, and spread cannot be negative.")

    @classmethod
    def fit(cls, X: Array, *, keep_zeros: bool = True) -> Self:
        """Each column's mean and standard deviation.

        With `keep_zeros`, a column that is mostly zero is not centred, so that training can skip
        its zeros. Its spread is the size of its other values: the deviation would blow them up.
        """
        low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
        # Sums are taken in units of the largest value, where squares cannot overflow.
        unit = np.maximum(np.maximum(-low, high), np.finfo(np.float64).tiny)
        total, non_zero, squares = np.zeros((3, X.shape[1]))
        for rows in row_blocks(X):
            total += (X[rows] / unit).sum(axis=0)
            non_zero += np.count_nonzero(X[rows], axis=0)
        sparse = keep_zeros & (2 * non_zero < len(X))
        centre = np.where(sparse, 0, total / len(X))
        for rows in row_blocks(X):
            squares += np.square(X[rows] / unit - centre).sum(axis=0)
        spread = np.sqrt(squares / np.where(sparse, np.maximum(non_zero, 1), len(X)))
        constant = high / unit - low / unit <= 4 * np.finfo(np.float64).eps
        return cls(np.where(constant, low, centre * unit), np.where(constant, 0, spread * unit))

    def apply(self, X: Array, dtype: DTypeLike) -> Array:
        # Centred in float64: cast first, a large offset would swallow the differences.
        scaled = np.empty(X.shape, dtype)
        divisor = np.where(self.spread > 0, self.spread, np.inf)
        with np.errstate(over="ignore", invalid="ignore"):  # the network refuses what overflows
            for rows in row_blocks(X):
                np.divide(X[rows] - self.centre, divisor, out=scaled[rows])
        return scaled

    def invert(self, scaled: Array) -> Array:
        return np.asarray(scaled * self.spread + self.centre)

    def fits_type(self, dtype: type[np.floating], digits: int) -> bool:
        """Whether raw values are in range, and keep this many digits of their variation."""
        info, varies = np.finfo(dtype), self.spread > 0
        centre, spread = self.centre[varies], self.spread[varies]
        in_range = (float(info.tiny) * _HEADROOM < spread) & (spread < float(info.max) / _HEADROOM)
        return bool(
            in_range.all() and (np.abs(centre) * (float(info.eps) * 10**digits) <= spread).all()
        )
