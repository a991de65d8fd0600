"""What a result depends on, in a few words each, for a checkpoint to compare."""

import hashlib
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np

from strate.arrays import Array, Rows, is_sparse, row_blocks
from strate.inputs import Examples
from strate.network import Network
from strate.training.settings import Settings

_SCHEDULE_POINTS = 1000


def of_settings(settings: Settings) -> dict[str, Any]:
    names = (field.name for field in fields(settings) if field.name != "threads")
    return {name: of_option(getattr(settings, name)) for name in names}


def of_option(value: Any) -> Any:
    """A schedule that is a function is known by what it returns."""
    if not callable(value):
        return value
    curve = np.array([value(each / _SCHEDULE_POINTS) for each in range(_SCHEDULE_POINTS)], float)
    return f"a function (digest {digest([curve])})"


def of_network(network: Network) -> dict[str, Any]:
    return network.architecture._asdict()


def of_examples(examples: Examples, validation: Examples | None) -> dict[str, Any]:
    names = [
        prefix + name for prefix in ("", "validation ") for name in ("X", "y", "sample_weight")
    ]
    arrays = zip(names, (*examples, *(validation or ())), strict=False)
    return {name: of_array(array) for name, array in arrays if array is not None}


def of_array(array: Rows) -> str:
    sparse = is_sparse(array)
    parts = [array.indptr, array.indices, array.data] if sparse else [array]
    shape = " × ".join(f"{length:,}" for length in array.shape)
    return f"{shape} {'sparse ' * sparse}{array.dtype.name} values (digest {digest(parts)})"


def digest(arrays: Iterable[Array]) -> str:
    """Of the values, however they lie in memory. It reads them once, a block at a time."""
    hasher = hashlib.sha256()
    for array in arrays:
        dtype = np.int64 if array.dtype.kind == "i" else array.dtype  # SciPy's indices vary
        for rows in row_blocks(array):
            hasher.update(np.ascontiguousarray(array[rows], dtype).data)
    return hasher.hexdigest()[:16]
