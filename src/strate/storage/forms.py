"""Whether a value from a file has the type that its place asks for."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from strate.data.scaling import Standardisation


def check_types(values: Mapping[str, Any], annotations: Mapping[str, Any]) -> None:
    for name in values.keys() & annotations.keys():
        if not _conforms(values[name], annotations[name]):
            raise ValueError(f"its {name} is not of the right kind.")


def check_array(name: str, array: Any, kinds: str, shape: tuple[int, ...]) -> None:
    """`kinds` are NumPy's letters for types. Floats must be finite."""
    if not isinstance(array, np.ndarray) or array.dtype.kind not in kinds:
        raise ValueError(f"its {name} is not an array of the right type.")
    if array.shape != shape:
        raise ValueError(f"its {name} should have shape {shape}, not {array.shape}.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"its {name} is not finite.")


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(f"{fault}.")


def check_scaling(scaling: Standardisation, width: int) -> None:
    check_array("centre", scaling.centre, "f", (width,))
    check_array("spread", scaling.spread, "f", (width,))


def count_classes(classes: Any) -> int:
    check_array("classes_", classes, "biufSUMmO", (classes.size,))
    require(len(set(classes.tolist())) == len(classes), "a class is there twice")
    return len(classes)


@cache
def _taken_apart(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    origin = get_origin(annotation) or annotation
    origin = getattr(origin, "__value__", origin)  # an alias made by `type`, as NDArray may be
    return get_origin(origin) or origin, get_args(annotation)


def _conforms(value: Any, annotation: Any) -> bool:
    origin, parts = _taken_apart(annotation)
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin is int:  # they are all counts and seeds, which the engine holds in 64 bits
        return type(value) is int and 0 <= value < 2**62
    if origin is float:
        return type(value) is float or (type(value) is int and abs(value) < 2**62)
    if origin is Any:
        return True
    if not isinstance(value, origin):
        return False
    if origin is tuple:
        return len(value) == len(parts) and all(map(_conforms, value, parts))
    if origin is dict:
        return all(all(map(_conforms, pair, parts)) for pair in value.items())
    return origin not in (list, Sequence) or all(_conforms(each, parts[0]) for each in value)
