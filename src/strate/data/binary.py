"""Reading an array whose size a file's header claims."""

import math
import sys
from typing import IO, Any, Literal

import numpy as np

from strate.arrays import Array

_CHUNK_BYTES = 1 << 20


def read_values(
    stream: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any], order: Literal["C", "F"] = "C"
) -> Array:
    """The rest of the stream. Memory grows with the bytes found, so a lying header costs none."""
    if min(shape, default=1) < 1 or dtype.itemsize == 0:
        raise ValueError(f"it holds no values (shape {shape})")
    size = math.prod(shape) * dtype.itemsize
    content = bytearray()
    while len(content) <= size and (chunk := stream.read(_CHUNK_BYTES)):
        content += chunk
    if len(content) != size:
        found = f"it is truncated at {len(content):,}" if len(content) < size else "it has more"
        raise ValueError(f"its header promises {size:,} bytes for shape {shape}, but {found}")
    values = np.frombuffer(content, dtype).reshape(shape, order=order)
    return check_text(values.astype(dtype.newbyteorder("="), copy=False))


def check_text(values: Array) -> Array:
    """NumPy takes any four bytes for a character, and then fails to make a string of them."""
    if values.dtype.kind == "U":
        characters = values.ravel().view(np.dtype("u4").newbyteorder(values.dtype.byteorder))
        if characters.max(initial=0) > sys.maxunicode:
            raise ValueError("its text is not Unicode")
    return values
