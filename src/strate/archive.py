"""Named tensors and JSON metadata in one versioned safetensors file, written atomically."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from strate.arrays import Array
from strate.atomic import PathLike, replacing
from strate.errors import DataError

VERSION = 1
#: The one kind of archive that is not a model.
CHECKPOINT = "checkpoint"
# One entry holds all the metadata, since safetensors writes several in no fixed order.
_KEY = "strate"
_HEADER_START = b'{"__metadata__":{"strate"'
_MISREADINGS = (
    *(TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError),
    SafetensorError,
)


class Archive(NamedTuple):
    #: What the file holds, and so which code can read it.
    kind: str
    metadata: dict[str, Any]
    tensors: dict[str, Array]

    def tensor(self, name: str, shape: tuple[int, ...], dtype: str) -> Array:
        """The named tensor, provided that it is what the metadata led the caller to expect."""
        found = self.tensors[name]
        if (found.shape, found.dtype.name) != (shape, dtype):
            raise DataError(f"{name} should be {dtype} {shape}; it is {found.dtype} {found.shape}.")
        return found


def write(archive: Archive, path: PathLike) -> None:
    # safetensors takes an array's memory as it lies, whatever its strides, and reads it back
    # in this machine's byte order, which the checksum must therefore have too.
    tensors = {
        name: np.asarray(array, array.dtype.newbyteorder("="), order="C")
        for name, array in archive.tensors.items()
    }
    header = {
        "version": VERSION,
        "kind": archive.kind,
        "metadata": archive.metadata,
        "crc32": _checksum(archive.metadata, tensors),
    }
    content = safetensors.numpy.save(tensors, {_KEY: json.dumps(header, allow_nan=False)})
    with replacing(path) as file:
        file.write(content)


def read(path: PathLike, wanted: str = "model") -> Archive:
    """`wanted` is "model", for any kind of model, or `CHECKPOINT`."""
    content = _read(path, wanted)
    if wanted == CHECKPOINT != content.kind:
        raise DataError(f"{path} holds a model, not a checkpoint.")
    if wanted != CHECKPOINT == content.kind:
        raise DataError(
            f"{path} is a checkpoint, not a model. Run the training that made it again: that goes "
            "on from where it was, and gives the model."
        )
    return content


def _read(path: PathLike, wanted: str) -> Archive:
    with Path(path).open("rb") as file:
        start = file.read(8 + len(_HEADER_START))[8:]
    foreign = DataError(f"{path} is not a Strate {wanted} file.")
    try:
        opened: Any = safe_open(path, framework="numpy")
    except SafetensorError as error:
        if not start:
            raise DataError(f"{path} is truncated, or is not a Strate {wanted} file.") from error
        if _HEADER_START.startswith(start):
            raise DataError(f"{path} is truncated or damaged. Copy or save it again.") from error
        raise foreign from error
    with opened, interpreting(path):
        entries = opened.metadata() or {}
        header = json.loads(entries[_KEY]) if _KEY in entries else None
        if header is not None and header["version"] <= VERSION:
            names = opened.keys()
            tensors = {name: opened.get_tensor(name) for name in names}
            if header["crc32"] != _checksum(header["metadata"], tensors):
                raise DataError("its checksum does not match its content.")
            return Archive(str(header["kind"]), header["metadata"], tensors)
    if header is None:
        raise foreign
    raise DataError(
        f"{path} comes from a newer Strate: its format is version {header['version']}, and this "
        f"release reads up to {VERSION}. Upgrade Strate."
    )


@contextmanager
def interpreting(path: PathLike) -> Iterator[None]:
    """Report content of the wrong form as damage to the file."""
    try:
        yield
    except KeyError as error:
        raise DataError(f"{path} is damaged: it lacks {error}.") from error
    except _MISREADINGS as error:
        raise DataError(f"{path} is damaged: {error}") from error


def _checksum(metadata: dict[str, Any], tensors: dict[str, Array]) -> int:
    checksum = zlib.crc32(json.dumps(metadata).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return checksum
