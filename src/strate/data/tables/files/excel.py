"""Spreadsheets: Excel's formats and OpenDocument."""

from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from strate.data.tables.cells import from_objects, number_text
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.header import SAMPLED_ROWS, find_header
from strate.data.tables.files.margins import trim
from strate.data.tables.files.piece import Piece
from strate.data.tables.names import listed
from strate.data.tables.notation import Notation
from strate.errors import DataError


def read_excel(path: Path, dialect: Dialect) -> Piece:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            rows, notes = _read_sheet(book, dialect.sheet, path.name)
    except CalamineError as error:
        raise DataError(f"{path.name} cannot be read as a spreadsheet: {error}.") from error
    top = rows[: SAMPLED_ROWS + (dialect.header_row or 0)]
    header = find_header([list(map(_text, row)) for row in top], dialect.header_row, path.name)
    body = rows[header.first_row :]
    columns = [from_objects([row[place] for row in body]) for place in range(len(header.names))]
    notation = partial(Notation, decimal=dialect.decimal, date_order=dialect.date_order)
    return trim(Piece(header.names, columns, notation, [*notes, *header.notes]), last=True)


def _read_sheet(
    book: CalamineWorkbook, sheet: str | None, file_name: str
) -> tuple[list[list[Any]], list[str]]:
    """The sheet asked for, or else the first in sight that is more than a cover page."""
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if sheet is not None and sheet not in book.sheet_names:
        raise DataError(f"{file_name} has no sheet {sheet!r}, only {listed(book.sheet_names)}.")
    chosen = None
    for name in names if sheet is None else [sheet]:
        found = book.get_sheet_by_name(name, load_merged_cells=False)
        if min(found.height, found.width) > 1:
            chosen = found
            break
        if chosen is None or found.height > chosen.height:
            chosen = found
    if chosen is None:
        return [], []
    note = f"Read the sheet {chosen.name!r}, of {listed(names)}; --sheet chooses another."
    return chosen.to_python(skip_empty_area=False), [note] * (sheet is None and len(names) > 1)


def _text(cell: Any) -> str:
    return number_text(cell) if isinstance(cell, float) else str(cell)
