"""Numbers as people write them: 1 234,5 or $1,234.50 or (12) or 7% or 36 months or 13:45."""

import math
import re
from typing import NamedTuple

_LONGEST = 80
_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|INR|Rs\.?|kr\.?)"
_UNIT = r"%|[$€£¥₹₩₽₺₪]|(?:[kcm]?m|ft)[23]|(?:sq\.? |°|[^\W\d_])(?:[^\W\d_]|[/²³°]){0,11}\.?"
_SPACERS = "'\u2019 \u00a0\u202f\u2009"
_NUMERAL = re.compile(
    rf"(?P<before>[-+(]?)\s*(?P<currency>{_CURRENCY})?\s*(?P<sign>[-+(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,]|[{_SPACERS}](?=\d{{3}}))*)(?P<exponent>[eE][-+]?\d+)?"
    rf"\s*(?P<unit>{_UNIT})?\s*(?P<after>[-)]?)"
)
_BODIES = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+|[1-9]\d?(?:{indian}\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group, indian in ((".", ",", ","), (",", ".", "(?!)"))
}
_DIGITS = {
    ".": str.maketrans("", "", f",{_SPACERS}"),
    ",": str.maketrans(",", ".", f".{_SPACERS}"),
}
_TO_ASCII = str.maketrans("−–\uff0d\uff0e\uff0c", "---.,")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*(?:([AaPp])\.?[Mm]\.?)?")
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_TRUTHS |= {"vrai": 1.0, "faux": 0.0, "wahr": 1.0, "falsch": 0.0}


class Numeral(NamedTuple):
    """What a text is worth under each decimal mark; NaN where that reading is impossible."""

    with_point: float
    with_comma: float
    unit: str = ""


_NO_NUMERAL = Numeral(math.nan, math.nan)


def parse_numeral(text: str) -> Numeral:
    # A leading apostrophe is how spreadsheets mark a number stored as text.
    text = text.strip().removeprefix("'")
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if len(text) > _LONGEST:
        return _NO_NUMERAL
    if not (match := _NUMERAL.fullmatch(text)):
        hours = clock_hours(text)
        return Numeral(hours, hours)
    before, currency, sign, digits, exponent, unit, after = match.groups("")
    factor = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}.get(before + sign + after, math.nan)
    divisor, unit = (100, "") if unit == "%" else (1, unit)
    point, comma = (
        factor * float(digits.translate(_DIGITS[mark]) + exponent) / divisor
        if body.fullmatch(digits)
        else math.nan
        for mark, body in _BODIES.items()
    )
    return Numeral(point, comma, currency.strip() + unit)


def clock_hours(text: str) -> float:
    """Hours since midnight, or NaN."""
    if not (match := _CLOCK.fullmatch(text)):
        return math.nan
    hours = int(match[1])
    if match[4]:
        hours = hours % 12 + 12 * (match[4] in "Pp")
    return hours + int(match[2]) / 60 + float(match[3] or 0) / 3600


def truth(text: str) -> float:
    """1 for yes, 0 for no, or NaN."""
    return _TRUTHS.get(text.strip().casefold(), math.nan)
