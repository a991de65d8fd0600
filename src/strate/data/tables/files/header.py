"""Finding the column names among the first rows: below a title, above a row of units."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import multimode
from typing import NamedTuple

from strate.data.tables.gaps import may_be_gap
from strate.data.tables.numerals import parse_numeral
from strate.data.tables.table import check_width
from strate.errors import DataError

SAMPLED_ROWS = 200
_ROWS_COMPARED = 5

Row = Sequence[str]


class Header(NamedTuple):
    #: Blank where the file gives no name.
    names: list[str]
    #: Where the data starts, counted from 0.
    first_row: int
    notes: list[str]


def find_header(rows: Sequence[Row], header_row: int | None, file_name: str) -> Header:
    check_width(max(map(len, rows), default=0))
    filled = [place for place, row in enumerate(rows) if any(map(str.strip, row))]
    if not filled:
        raise DataError(f"{file_name} is empty.")
    if header_row == 0:
        return Header([""] * max(map(len, rows)), 0, [])
    if header_row is not None:
        if header_row - 1 not in filled:
            raise DataError(f"Row {header_row} of {file_name} is empty, so it holds no names.")
        return Header(_names(rows[header_row - 1]), header_row, [])
    found = _place_of_names([rows[place] for place in filled], file_name)
    place, below = filled[found], filled[found + 1 :][: _ROWS_COMPARED + 1]
    notes = [f"Took row {place + 1} for the column names; --header-row chooses another."]
    notes = notes if found else []
    if _is_heading([rows[row] for row in below]):
        notes.append(f"Left out row {below[0] + 1}, which holds units or more headings.")
        return Header(_names(rows[place]), below[0] + 1, notes)
    return Header(_names(rows[place]), place + 1, notes)


def _place_of_names(rows: Sequence[Row], file_name: str) -> int:
    # Row labels often have no name above them, so the first cell always counts.
    widths = [1 + sum(bool(cell.strip()) for cell in row[1:]) for row in rows]
    # One row with too many cells must not make the header look like a title.
    usual = max(multimode(len(row) for row in rows if len(row) > 1), default=1)
    full = 0.75 * min(usual, max(widths))
    place = next(place for place, width in enumerate(widths) if width >= full)
    below = rows[place + 1 : place + 2 + _ROWS_COMPARED]
    if _is_heading(below) and len({*_names(below[0])} - {""}) > len({*_names(rows[place])} - {""}):
        return place + 1  # the upper row names groups of columns
    if not _is_data(rows[place], below):
        return place
    if place and 2 * widths[place - 1] >= widths[place] and widths[place - 1] > 1:
        return place - 1
    raise DataError(
        f"Row {place + 1} of {file_name} looks like data, not column names. Give --header-row 0 "
        "if the file has no names, or the number of the row that holds them."
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    numbers = [number for number in map(_number, row) if not math.isnan(number)]
    if not numbers or any(not may_be_gap(cell) for cell in _texts_above_numbers(row, below)):
        return False
    # Years, wavelengths and 0, 1, 2... are names that rise in even steps.
    steps = {round(b - a, 6) for a, b in pairwise(numbers)}
    return not (len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or steps == {1}))


def _is_heading(rows: Sequence[Row]) -> bool:
    """Whether the first row has words, and no number, where the others have numbers."""
    if len(rows) < 3 or any(not math.isnan(_number(cell)) for cell in rows[0]):
        return False
    words = sum(not may_be_gap(cell) for cell in _texts_above_numbers(rows[0], rows[1:]))
    return words >= 2 or 0 < words == sum(not may_be_gap(cell) for cell in rows[0])


def _texts_above_numbers(row: Row, below: Sequence[Row]) -> list[str]:
    def numeric(place: int) -> bool:
        cells = [other[place] for other in below if place < len(other)]
        return 2 * sum(not math.isnan(_number(cell)) for cell in cells) > len(cells)

    return [cell for place, cell in enumerate(row) if math.isnan(_number(cell)) and numeric(place)]


def _number(cell: str) -> float:
    with_point, with_comma, _ = parse_numeral(cell)
    return with_comma if math.isnan(with_point) else with_point


def _names(row: Row) -> list[str]:
    return [" ".join(cell.split()) for cell in row]
