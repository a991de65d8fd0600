"""A column's cells as numbers or as moments, with an account of those that are neither."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells, moment_text, number_text
from strate.data.tables.dates import counted_moments, moment_readings
from strate.data.tables.gaps import may_be_gap
from strate.data.tables.names import quoted
from strate.data.tables.notation import DATE_ORDERS, DECIMALS, Notation, votes
from strate.data.tables.numerals import parse_numeral, truth
from strate.errors import DataError


class Parsed(NamedTuple):
    #: One per cell, with NaN for a gap.
    values: Array
    #: The texts that became gaps, and how many cells hold each.
    unread: dict[str, int]
    #: How each form with two readings was read, for a later table that gives no clue.
    habits: dict[str, str]
    unit: str = ""
    #: Why the values cannot be trusted, if a form with two readings could not be settled.
    doubt: str = ""

    @property
    def strays(self) -> dict[str, int]:
        """The unread texts that are not a usual way to write a gap."""
        return {text: count for text, count in self.unread.items() if not may_be_gap(text)}

    def settled(self, name: str) -> "Parsed":
        if self.doubt:
            raise DataError(f"In column {name!r}, {self.doubt} (or convert the column first).")
        return self


def parse_numbers(
    cells: Cells,
    notation: Notation,
    habits: Mapping[str, str] | None = None,
    unit: str | None = None,
) -> Parsed:
    """Numbers in one unit: the one given, or else the commonest."""
    numbers = cells.numbers
    if np.isinf(numbers).any():
        numbers = np.where(np.isinf(numbers), np.nan, numbers)
    if not cells.texts:
        return Parsed(numbers, {}, {})
    with_point, with_comma, written = zip(*map(parse_numeral, cells.texts), strict=True)
    readings, units = np.column_stack([with_point, with_comma]), Counter(filter(None, written))
    if unit is None:
        # "1st" and "12b" are not measurements: a unit is what most texts end with.
        unit = next((u for u, count in units.most_common(1) if _is_unit(count, units)), "")
    if units:
        readings[[each not in ("", unit) for each in written]] = np.nan
    readings[np.isinf(readings)] = np.nan
    decimal, learnt, doubt = notation.decimal, {}, ""
    support = votes(readings) + notation.cast_votes(cells)
    if (place := _first_ambiguous(readings)) is not None:
        text = cells.texts[place]
        form = "1,234" if "," in text else "1.234"
        decimal = decimal or _winner(support, DECIMALS)
        if form == "1,234" or not notation.points_are_usual or notation.shown_decimal == "comma":
            decimal = decimal or notation.shown_decimal or (habits or {}).get(form)
        else:
            decimal = decimal or (habits or {}).get(form, "point")
        if decimal is None:
            point, comma = map(number_text, readings[place].tolist())
            doubt = f"{quoted(text)} could be {point} or {comma}. "
            doubt += "Say which with --decimal point or --decimal comma"
        learnt = {form: decimal or ""}
    per_text = _chosen(readings, DECIMALS.index(decimal or _winner(support, DECIMALS) or "point"))
    return Parsed(cells.spread(per_text, numbers), _unread(cells, per_text), learnt, unit, doubt)


def parse_truths(cells: Cells) -> Parsed:
    """1 for yes and 0 for no."""
    per_text = np.array([{"0": 0.0, "1": 1.0}.get(t.strip(), truth(t)) for t in cells.texts])
    numbers = np.where(np.isinf(cells.numbers), np.nan, cells.numbers)
    return Parsed(cells.spread(per_text, numbers), _unread(cells, per_text), {})


def parse_moments(
    cells: Cells, notation: Notation, habits: Mapping[str, str] | None = None
) -> Parsed:
    """Seconds since 1970."""
    seconds = cells.numbers if cells.dated else counted_moments(cells.numbers)
    if not cells.texts:
        return Parsed(seconds, {}, {})
    readings = moment_readings(cells.texts)
    others = np.flatnonzero(np.isnan(readings).all(axis=1))
    written = (cells.texts[place] for place in others.tolist())
    counts = [float(text) if text.strip().isdecimal() else math.nan for text in written]
    readings[others] = counted_moments(np.array(counts))[:, None]
    support = votes(readings)
    order, learnt, doubt = notation.date_order or _winner(support, DATE_ORDERS), {}, ""
    if (place := _first_ambiguous(readings)) is not None:
        if support.all() and not notation.date_order:
            order = None  # both orders are in use, so no other column can speak for this one
        else:
            order = order or notation.shown_date_order or (habits or {}).get("01/02")
        if order is None:
            one, other = map(moment_text, readings[place].tolist())
            doubt = f"{quoted(cells.texts[place])} could be {one} or {other}. "
            doubt += "Say which with --date-order day-first or --date-order month-first"
        learnt = {"01/02": order or ""}
    per_text = _chosen(readings, DATE_ORDERS.index(order or "day-first"))
    return Parsed(cells.spread(per_text, seconds), _unread(cells, per_text), learnt, doubt=doubt)


def _is_unit(count: int, units: Counter[str]) -> bool:
    return count >= max(2, 0.8 * units.total())


def _first_ambiguous(readings: Array) -> int | None:
    differ = np.abs(readings[:, 0] - readings[:, 1]) > 0
    return int(differ.argmax()) if differ.any() else None


def _winner(support: Array, names: tuple[str, str]) -> str | None:
    return None if support[0] == support[1] else names[int(support.argmax())]


def _chosen(readings: Array, side: int) -> Array:
    """One reading of each text. A text that allows only the other can mean nothing else."""
    return np.where(np.isnan(readings[:, side]), readings[:, 1 - side], readings[:, side])


def _unread(cells: Cells, per_text: Array) -> dict[str, int]:
    unread: dict[str, int] = {}
    places = np.flatnonzero(np.isnan(per_text))
    for place, count in zip(places.tolist(), cells.counts()[places].tolist(), strict=True):
        text = cells.texts[place].strip()
        unread[text] = unread.get(text, 0) + count
    return {x: unread[x] for x in sorted(sorted(unread), key=unread.__getitem__, reverse=True)}
