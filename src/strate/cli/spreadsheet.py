"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from typing import Any, BinaryIO

import numpy as np

from strate.arrays import Array

_BLOCK_CELLS = 1 << 16
# A spreadsheet set for another country starts a new cell at a semicolon or a tab.
_FORMULA_START = re.compile(r"""(^|[;\t\n])(?=[ "]*[-=+@])""")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def write_csv(columns: list[tuple[str, Array]], file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(as_text(name) for name, _ in columns)
    step = max(1, _BLOCK_CELLS // len(columns))
    for start in range(0, len(columns[0][1]), step):
        cells = (_cells(values[start : start + step]) for _, values in columns)
        writer.writerows(zip(*cells, strict=True))
    text.detach()  # flushes, and leaves the file open


def as_text(cell: str) -> str:
    """Put an apostrophe wherever a spreadsheet would see a formula begin."""
    cell = cell.replace("\r", "\n")  # csv would leave it unquoted, and it would split the row
    return cell if _NUMBER.fullmatch(cell) else _FORMULA_START.sub(r"\1'", cell)


def _cells(values: Array) -> list[Any]:
    if values.dtype == np.float32:
        return [f"{value:.7g}" for value in values.tolist()]
    return [as_text(value) if isinstance(value, str) else value for value in values.tolist()]
