"""One column as it was found: each cell is a number, a text or empty."""

import datetime
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import compress, count
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.errors import DataError

#: Whole numbers beyond this lose digits as float64, so they are kept as text.
EXACT = 2**53


class Cells(NamedTuple):
    """Each different text is held once, so that it is parsed once."""

    #: float64; NaN where the cell is text or empty.
    numbers: Array
    #: Each cell's place in `texts`, or -1. None if there is no text.
    codes: Array | None = None
    #: All of them are in use, and none is blank.
    texts: Sequence[str] = ()
    #: The numbers are moments, in seconds since 1970.
    dated: bool = False
    #: The frame's own type says that these are unordered categories.
    coded: bool = False

    def take(self, rows: Array) -> "Cells":
        if self.codes is None:
            return self._replace(numbers=self.numbers[rows])
        taken = with_texts(self.numbers[rows], self.codes[rows], self.texts)
        return taken._replace(coded=self.coded)

    def spread(self, per_text: Array, elsewhere: Array) -> Array:
        """One value per cell, from one for each text and one for each cell without text."""
        if self.codes is None:
            return elsewhere
        return np.where(self.codes < 0, elsewhere, per_text[self.codes])

    def filled(self) -> Array:
        return self.spread(np.ones(len(self.texts), bool), ~np.isnan(self.numbers))

    def counts(self) -> Array:
        """How many cells hold each text."""
        if self.codes is None:
            return np.zeros(0, np.int64)
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def same_as(self, other: "Cells") -> bool:
        if len(self.texts) != len(other.texts):
            return False
        if not self.texts:
            return np.array_equal(self.numbers, other.numbers, equal_nan=True)
        return np.array_equal(self.written(), other.written())

    def as_texts(self) -> tuple[list[str], Array]:
        """The texts with the numbers written out, and each cell's place among them, or -1."""
        present = ~np.isnan(self.numbers)
        distinct, inverse = np.unique(self.numbers[present], return_inverse=True)
        codes = np.full(len(present), -1, np.int32) if self.codes is None else self.codes.copy()
        codes[present] = inverse + len(self.texts)
        written = map(moment_text if self.dated else number_text, distinct.tolist())
        return [*self.texts, *written], codes

    def written(self) -> Array:
        """Every cell as text."""
        texts, codes = self.as_texts()
        return np.asarray(np.array([*texts, ""], object)[codes])


def with_texts(numbers: Array, codes: Array, texts: Sequence[str]) -> Cells:
    """Cells without the texts that are blank or that no cell holds."""
    kept = Cells(numbers, codes, texts).counts() > 0
    kept &= np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))
    if not kept.any():
        return Cells(numbers)
    if kept.all():
        return Cells(numbers, codes.astype(np.int32, copy=False), list(texts))
    places = np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)
    return Cells(numbers, places[codes], list(compress(texts, kept.tolist())))


def from_array(values: Array) -> Cells:
    """A column of any NumPy type. Masked values are empty cells."""
    if np.ma.isMaskedArray(values):
        cells, empty = from_array(np.ma.getdata(values)), np.ma.getmaskarray(values)
        numbers = np.where(empty, np.nan, cells.numbers)
        if cells.codes is None:
            return cells._replace(numbers=numbers)
        return with_texts(numbers, np.where(empty, -1, cells.codes), cells.texts)
    match values.dtype.kind:
        case "b":
            return with_texts(np.full(len(values), np.nan), values.astype(int), ["False", "True"])
        case "f":
            return Cells(np.ascontiguousarray(values, np.float64))
        case "i" | "u" if values.min(initial=0) >= -EXACT and values.max(initial=0) <= EXACT:
            return Cells(values.astype(np.float64))
        case "M":
            since = values.astype("M8[ms]") - np.datetime64(0, "ms")
            return Cells(since / np.timedelta64(1, "s"), dated=True)
        case "m":
            return Cells(values.astype("m8[us]") / np.timedelta64(1, "h"))
        case "c":
            raise DataError("Complex data not supported: a column must hold real numbers or text.")
    return from_objects(values.tolist())


def from_texts(numbers: Array, texts: Array) -> Cells:
    """Numbers, and an array of texts that is masked wherever there is none."""
    present = ~np.ma.getmaskarray(texts)
    codes = np.full(len(numbers), -1, np.int32)
    distinct, codes[present] = factorise(np.ma.getdata(texts)[present].tolist())
    return with_texts(numbers, codes, distinct)


def from_objects(values: Collection[Any]) -> Cells:
    try:
        distinct, codes = factorise(values)
    except TypeError:  # lists and the like
        return from_objects([value if _is_hashable(value) else str(value) for value in values])
    plain = [value if type(value) in (str, float) else _plain(value) for value in distinct]
    numbers = np.array([math.nan if isinstance(value, str) else value for value in plain], float)
    texts = [value if isinstance(value, str) else "" for value in plain]
    return with_texts(numbers[codes], codes, texts)


def number_text(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) <= EXACT else repr(number)


def moment_text(seconds: float) -> str:
    moment = str(np.datetime64(round(seconds), "s"))
    return moment.removesuffix("T00:00:00").replace("T", " ")


def factorise(values: Collection[Any]) -> tuple[list[Any], Array]:
    """The different values in the order that they first appear, and each one's place there."""
    places: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.int32, len(values))
    return list(places), codes


def _plain(value: Any) -> float | str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(hours=1)
    if isinstance(value, bool | np.timedelta64):
        return str(value)
    if isinstance(value, Integral) and abs(int(value)) > EXACT:
        return str(value)
    if isinstance(value, Decimal) and abs(float(value)) >= EXACT:
        return str(value)
    return float(value) if isinstance(value, Real | Decimal) else str(value)


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
