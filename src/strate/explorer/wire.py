"""Values on their way to and from the page."""

import base64
import math
from typing import Any, TypeAlias

import numpy as np

from strate.arrays import Array
from strate.explorer.limits import Refusal

Reply: TypeAlias = dict[str, Any]


def plain(value: Any) -> Any:
    """What JSON can carry: arrays as lists, bytes in base 64, and null for NaN or infinity."""
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case np.ndarray() | np.generic():
            return plain(value.tolist())
        case list() | tuple():
            return [plain(each) for each in value]
        case dict():
            return {key: plain(each) for key, each in value.items()}
        case bytes():
            return base64.b64encode(value).decode()
    return value


def number(name: str, value: Any, least: float, most: float) -> float:
    """Settings come from the address bar, so they may be text, and may be anything."""
    try:
        if least <= float(value) <= most:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise Refusal("number", name=name, least=least, most=most)


def whole(name: str, value: Any, least: int, most: int) -> int:
    if not (found := number(name, value, least, most)).is_integer():
        raise Refusal("whole", name=name)
    return int(found)


def choice(name: str, value: Any, known: Any) -> str:
    if not isinstance(value, str) or value not in known:
        raise Refusal("choice", name=name, known=", ".join(known))
    return value


def table(name: str, rows: Any, width: int, least: float, most: float) -> Array:
    if not isinstance(rows, list) or any(np.shape(row) != (width,) for row in rows):
        raise Refusal("malformed", name=name)
    cells = [number(name, cell, least, most) for row in rows for cell in row]
    return np.reshape(cells, (len(rows), width))
