"""IDX files, the format of MNIST and its relatives."""

import gzip
import re
import struct
import zlib
from functools import partial
from pathlib import Path
from typing import IO, cast

import numpy as np

from strate.arrays import Array
from strate.data.binary import read_values
from strate.data.dataset import Dataset, Part, make_part
from strate.errors import DataError

_TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NAME = re.compile(
    r"(?!\.)(?P<prefix>.*?)(?P<part>train|t10k|test)[-_.](?P<role>images|labels)"
    r"([-_.]idx\d?([-_.][a-z]+)?)?(\.gz)?",
    re.IGNORECASE,
)


def open_folder(folder: Path, name: str) -> Dataset:
    files = find_files(folder)
    readers = {
        part: partial(_read_part, f"the {part} part of {name}", path, files.get((part, "labels")))
        for (part, role), path in files.items()
        if role == "images"
    }
    if not readers:
        raise DataError(
            f"{folder} holds no IDX images. Expected train-images-idx3-ubyte and "
            "train-labels-idx1-ubyte, with t10k-images-idx3-ubyte and t10k-labels-idx1-ubyte as "
            "the test set; each may end in .gz."
        )
    return Dataset(name, dict(readers))


def open_images(path: Path, name: str) -> Dataset:
    return Dataset(name, {"train": partial(_read_part, name, path, None)})


def find_files(folder: Path) -> dict[tuple[str, str], Path]:
    """The folder's IDX files by part and role. Of a file and its gzipped twin, the plain one."""
    paths = sorted(folder.iterdir(), key=lambda path: (path.suffix != ".gz", path))
    named = [(m, path) for path in paths if (m := _NAME.fullmatch(path.name)) and path.is_file()]
    if len(prefixes := {match["prefix"] for match, _ in named}) > 1:
        listed = ", ".join(sorted(f"{prefix}*" for prefix in prefixes))
        raise DataError(f"{folder} holds several data sets ({listed}). Give each its own folder.")
    return {
        (match["part"].lower().replace("t10k", "test"), match["role"].lower()): path
        for match, path in named
    }


def read_idx(path: Path) -> Array:
    with path.open("rb") as file:
        # Browsers unpack some downloads and keep the name, so the content decides.
        packed = file.peek(2).startswith(b"\x1f\x8b")
        try:
            return _parse(cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file)
        except (EOFError, struct.error) as error:
            raise DataError(f"Cannot read {path}: it is truncated.") from error
        except (ValueError, gzip.BadGzipFile, zlib.error) as error:
            raise DataError(f"Cannot read {path}: {error}.") from error


def _parse(stream: IO[bytes]) -> Array:
    zero, code, n_dimensions = struct.unpack(">HBB", stream.read(4))
    if zero or code not in _TYPES or not n_dimensions:
        raise ValueError("it is not an IDX file")
    shape = struct.unpack(f">{n_dimensions}I", stream.read(4 * n_dimensions))
    return read_values(stream, shape, np.dtype(_TYPES[code]))


def _read_part(name: str, images: Path, labels: Path | None) -> Part:
    X = read_idx(images)
    return make_part(name, X, read_idx(labels) if labels else None, pixels=X.dtype == np.uint8)
