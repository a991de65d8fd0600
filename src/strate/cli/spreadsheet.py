"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from strate.arrays import Array, blocks

_BLOCK_CELLS = 1 << 16
# A spreadsheet set for another country starts a new cell at a semicolon or a tab.
_FORMULA_START = re.compile(r"""(^|[;\t\n])(?=[ "]*[-=+@])""")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")

#: Some rows, as columns with their names.
NamedColumns: TypeAlias = list[tuple[str, Array]]


def write_csv(columns: NamedColumns, file: BinaryIO, *, header: bool = True) -> None:
    if header:
        _write([[as_text(name) for name, _ in columns]], file)
    for rows in blocks(len(columns[0][1]), _BLOCK_CELLS // len(columns)):
        cells = (_cells(values[rows]) for _, values in columns)
        _write(zip(*cells, strict=True), file)


def _write(rows: Iterable[Iterable[Any]], file: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    file.write(text.getvalue().encode(errors="backslashreplace"))
    file.flush()


def as_text(cell: str) -> str:
    """Put an apostrophe wherever a spreadsheet would see a formula begin."""
    cell = cell.replace("\r", "\n")  # csv would leave it unquoted, and it would split the row
    return cell if _NUMBER.fullmatch(cell) else _FORMULA_START.sub(r"\1'", cell)


def _cells(values: Array) -> list[Any]:
    if values.dtype == np.float32:
        return [f"{value:.7g}" for value in values.tolist()]
    cells: list[Any] = values.tolist()
    if values.dtype.kind not in "UO":
        return cells
    safe = {text: as_text(text) for text in set(cells) if isinstance(text, str)}
    return [safe.get(cell, cell) for cell in cells]
