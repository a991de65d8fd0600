"""NumPy's .npz and .npy files, read without pickle and without trust in their headers."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from strate.arrays import Array
from strate.data.binary import read_values
from strate.data.dataset import Dataset, Part, make_part
from strate.errors import DataError

_PARTS = {"train": "(train(ing)?)?", "validation": "val(id(ation)?)?", "test": "test(ing)?"}
_ROLES = {
    "X": "(xs?|data|features?|images?|inputs?|arr0)",
    "y": "(ys?|labels?|targets?|outputs?|arr1)",
}
_MAX_HEADER_BYTES = 1 << 14
_BAD_ZIP = (BadZipFile, EOFError, OSError, RuntimeError, zlib.error)
# Python's parser raises the last two for a header that is nested too deeply.
_BAD_HEADER = (IndexError, SyntaxError, TokenError, TypeError, MemoryError, RecursionError)


def open_npz(path: Path, name: str) -> Dataset:
    with _reading(str(path)), ZipFile(path) as archive:
        keys = [member[:-4] for member in archive.namelist() if member.endswith(".npy")]
    found = {part: [_find(keys, part, role, name) for role in _ROLES] for part in _PARTS}
    if len(keys) == 1 and not any(any(pair) for pair in found.values()):
        found["train"] = [keys[0], None]
    parts = {part: (x, y) for part, (x, y) in found.items() if x}
    if not parts or "arr_2" in keys:
        raise DataError(
            f"Cannot tell which arrays of {name} to use: it holds {', '.join(keys) or 'none'}. "
            "Save them as X and y, or as x_train, y_train, x_test and y_test."
        )
    if "validation" in parts and "test" not in parts:
        parts["test"] = parts.pop("validation")
    titles = {part: f"the {part} part of {name}" if len(parts) > 1 else name for part in parts}
    return Dataset(name, {p: partial(_read_part, titles[p], path, *parts[p]) for p in parts})


def open_npy(path: Path, name: str) -> Dataset:
    def read() -> Part:
        with _reading(str(path)), path.open("rb") as file:
            X = _parse(file)
        return _part(name, X, None)

    return Dataset(name, {"train": read})


def _find(keys: list[str], part: str, role: str, name: str) -> str | None:
    pattern = re.compile(f"{_PARTS[part]}{_ROLES[role]}|{_ROLES[role]}{_PARTS[part]}")
    matches = [key for key in keys if pattern.fullmatch(re.sub(r"[-_. ]", "", key.lower()))]
    if len(matches) > 1:
        raise DataError(f"{name} holds {' and '.join(matches)}; keep one of them as {role}.")
    return matches[0] if matches else None


def _read_part(name: str, path: Path, x_key: str, y_key: str | None) -> Part:
    return _part(name, _read_member(path, x_key), _read_member(path, y_key) if y_key else None)


def _part(name: str, X: Array, y: Array | None) -> Part:
    return make_part(name, X, y, pixels=X.dtype == np.uint8 and X.ndim >= 3)


def _read_member(path: Path, key: str) -> Array:
    with _reading(f"{key} in {path}"), ZipFile(path) as archive:
        member = archive.getinfo(f"{key}.npy")
        # The other methods take as much memory as the file asks for.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("NumPy did not compress it. Save it with np.savez_compressed")
        with archive.open(member) as file:
            return _parse(file)


def _parse(stream: IO[bytes]) -> Array:
    head = io.BytesIO(stream.read(_MAX_HEADER_BYTES))
    first_version = npy.read_magic(head) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    try:
        shape, fortran, dtype = read_header(head)
    except _BAD_HEADER as error:
        raise ValueError("its header does not describe an array") from error
    if dtype.hasobject:
        raise ValueError(
            "it holds Python objects, which only pickle can load, and pickle can run code. "
            "Save it after .astype(float), or .astype(str) for labels"
        )
    stream.seek(head.tell())
    return read_values(stream, shape, dtype, "F" if fortran else "C")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except _BAD_ZIP as error:
        raise DataError(f"{name} is truncated, damaged or not a NumPy file ({error}).") from error
    except (TypeError, ValueError) as error:
        raise DataError(f"Cannot read {name}: {error}.") from error
