"""Checks on option values, with messages that say what would be accepted."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from strate.errors import SettingError


def choice(name: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise SettingError(f"{name} must be one of {', '.join(known)}; got {value!r}.")
    return value


def whole(name: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def non_negative(name: str, value: object, *, below: float = math.inf) -> float:
    if not 0 <= (number := _number(value)) < below:
        limit = "finite" if below == math.inf else f"below {below:g}"
        raise SettingError(f"{name} must be a number, 0 or more and {limit}; got {value!r}.")
    return number


def positive(name: str, value: object) -> float:
    if not 0 < (number := _number(value)) < math.inf:
        raise SettingError(f"{name} must be a finite number above 0; got {value!r}.")
    return number


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SettingError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def _number(value: object) -> float:
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
