"""Dates as people write them, and the features that a network can use."""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.numerals import clock_hours

DAY = 86_400
_LONGEST = 60
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_MOMENT = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?P<date>[a-z\d][a-z\d\s,./-]{4,}?)"
    r"(?:(?:t|,?\s+)(?P<clock>\d\d?:[\d:.]+(?:\s*[ap]m)?)"
    r"\s*(?:z|utc|gmt)?(?:(?P<hours>[-+]\d\d):?(?P<minutes>\d\d)?)?)?"
)
#: As programs write moments.
_ISO = re.compile(
    r"([1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)(?:Z|\+00:00)?", re.A
)
_IN_DIGITS = re.compile(r"(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)")
_YEAR_MONTH = re.compile(r"((?:19|20)\d\d)[-/](\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/]((?:19|20)\d\d)")


class Moment(NamedTuple):
    """Seconds since 1970 under each order of day and month; NaN where that is impossible."""

    day_first: float
    month_first: float


_NO_MOMENT = Moment(math.nan, math.nan)


def moment_readings(texts: Sequence[str]) -> Array:
    """A row for each text, as `parse_moment` gives it. NumPy reads ISO 8601 ten times as fast."""
    stamps = [match[1] if match else "NaT" for match in map(_ISO.fullmatch, texts)]
    readings = np.full((len(texts), 2), np.nan)
    with suppress(ValueError):  # 30 February, or 24:00
        since = np.array(stamps, "M8[us]") - np.datetime64(0, "us")
        readings[:] = (since / np.timedelta64(1, "ms")).round()[:, None] / 1000
    others = np.flatnonzero(np.isnan(readings[:, 0]))
    moments = chain.from_iterable(parse_moment(texts[place]) for place in others.tolist())
    readings[others] = np.fromiter(moments, float).reshape(-1, 2)
    return readings


def parse_moment(text: str) -> Moment:
    if len(text) > _LONGEST or not (match := _MOMENT.fullmatch(text.strip().lower())):
        return _NO_MOMENT
    date, clock, hours, minutes = match.groups("")
    seconds = round(clock_hours(clock) * 3600, 3) if clock else 0.0
    if hours:
        seconds -= int(hours) * 3600 + int(hours[0] + (minutes or "0")) * 60
    day_first, month_first = _parse_date(date)
    return Moment(day_first + seconds, month_first + seconds)


@lru_cache(maxsize=1 << 14)
def _parse_date(text: str) -> Moment:
    if match := _IN_DIGITS.fullmatch(text):
        first, _, second, third = match.groups()
        if len(first) != 4:
            return Moment(_midnight(third, second, first), _midnight(third, first, second))
        midnight = _midnight(first, second, third)
    elif match := _YEAR_MONTH.fullmatch(text):
        midnight = _midnight(match[1], match[2], "1")
    elif match := _MONTH_YEAR.fullmatch(text):
        midnight = _midnight(match[2], match[1], "1")
    else:
        midnight = _with_month_name(text)
    return Moment(midnight, midnight)


def _with_month_name(text: str) -> float:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)
    match re.findall(r"[a-z]+", text), re.findall(r"\d+", text):
        case [month], [year] if month in _MONTHS and len(year) == 4:
            return _midnight(year, _MONTHS[month], "1")
        case [month], [first, second] if month in _MONTHS:
            year, day = (first, second) if len(first) == 4 else (second, first)
            return _midnight(year, _MONTHS[month], day)
    return math.nan


def _midnight(year: str, month: str | int, day: str) -> float:
    if len(year) not in (2, 4) or len(day) > 2:
        return math.nan
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX has it
    try:
        return (datetime.date(century + int(year), int(month), int(day)).toordinal() - _EPOCH) * DAY
    except ValueError:
        return math.nan


def _from_digits(numbers: Array) -> Array:
    distinct, inverse = np.unique(numbers, return_inverse=True)
    digits = [f"{number:.0f}" for number in distinct.tolist()]
    return np.asarray(np.array([_midnight(d[:-4], d[-4:-2], d[-2:]) for d in digits])[inverse])


class Count(NamedTuple):
    """A way to write a moment as one number. The ranges do not overlap."""

    lowest: float
    highest: float
    to_seconds: Callable[[Array], Array]


COUNTS = {
    "spreadsheet days": Count(1e4, 8e4, lambda days: (days - 25_569) * DAY),
    "YYYYMMDD": Count(1900_01_01, 2200_01_01, _from_digits),
    "Unix seconds": Count(1e8, 5e9, lambda seconds: seconds),
    "Unix milliseconds": Count(1e11, 5e12, lambda count: count / 1e3),
    "Unix microseconds": Count(1e14, 5e15, lambda count: count / 1e6),
    "Unix nanoseconds": Count(1e17, 5e18, lambda count: count / 1e9),
}


def counted_moments(numbers: Array) -> Array:
    """Seconds since 1970, from numbers that are known to stand for moments."""
    seconds = np.full(len(numbers), np.nan)
    for count in COUNTS.values():
        within = (numbers >= count.lowest) & (numbers <= count.highest)
        seconds[within] = count.to_seconds(numbers[within])
    return seconds


def _day_of(period: str) -> Callable[[Array], Array]:
    def day_of(seconds: Array) -> Array:
        days = (seconds // DAY).astype("M8[D]")
        return np.asarray((days - days.astype(f"M8[{period}]")) / np.timedelta64(1, "D") + 1)

    return day_of


class Feature(NamedTuple):
    compute: Callable[[Array], Array]
    #: A cycle teaches nothing until the training rows have been round it.
    least_days: float


FEATURES = {
    "time": Feature(lambda seconds: seconds / DAY, 0),
    "day of year": Feature(_day_of("Y"), 360),
    "day of month": Feature(_day_of("M"), 60),
    "weekday": Feature(lambda seconds: (seconds // DAY + 3) % 7, 7),
    "hour": Feature(lambda seconds: seconds % DAY / 3600, 1),
}
