"""CSV and its kin. Only cells that are plainly numbers are cast here; the rest stay text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np

from strate.data.tables.cells import Cells, from_array, from_texts
from strate.data.tables.files.cutting import whole_rows
from strate.data.tables.files.database import Database, batches
from strate.data.tables.files.decoding import decoded
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.header import SAMPLED_ROWS, find_header
from strate.data.tables.files.margins import trim
from strate.data.tables.files.piece import Piece
from strate.data.tables.files.splitting import load_cells, write_body
from strate.data.tables.limits import MAX_ROW_BYTES
from strate.data.tables.names import Names
from strate.data.tables.notation import Notation
from strate.errors import DataError

#: In order of preference: a file split by any of the others may well have commas in its cells.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')
_ONE_COLUMN_OF_FRACTIONS = re.compile(r"[^,;|\t\n]+(?:\n-?\d*(?:,\d*)?)+")
#: A fraction that cannot be a group of thousands.
_FRACTION = r"(?:(?:0|[1-9]\d{0,14})%(mark)s(?:\d\d?|\d{4,})|(?:0|[1-9]\d{3,14})%(mark)s\d{3})"
_WHOLE = r"(?:0|[1-9]\d{0,14})"
_PLAIN = {
    "point": rf" *-?{_WHOLE}(?:\.\d+(?:[eE][-+]?\d\d?)?)? *",
    "comma": rf" *-?{_WHOLE}(?:,\d+(?:[eE][-+]?\d\d?)?)? *",
    None: rf" *-?(?:{_WHOLE}|{_FRACTION % {'mark': '[.]'}}) *",
}


class _Sample(NamedTuple):
    separator: str
    rows: list[list[str]]
    #: Where in the text each row starts, and where the last ends.
    offsets: list[int]


def read_text(
    path: Path, dialect: Dialect, verbatim: Collection[str], size: int, opened: Database
) -> Iterator[Piece]:
    blocks = decoded(path, dialect.encoding)
    head = "".join(islice(blocks, 2))
    sample = _sample(head, dialect)
    header = find_header(sample.rows, dialect.header_row, path.name)
    width, start = len(header.names), sample.offsets[header.first_row]
    mark = dialect.decimal or _decimal_mark(sample.rows[header.first_row :], sample.separator)
    notation = partial(
        Notation,
        decimal=dialect.decimal,
        date_order=dialect.date_order,
        cast_with=mark or "point",
        points_are_usual=sample.separator == ",",
    )
    (connection, folder), n_lines = opened, head.count("\n", 0, start)
    runs = whole_rows(chain([head[start:]], blocks), sample.separator, size // 2)
    del head
    for text, last in runs:
        body = write_body(text, n_lines, folder / "body.csv", path.name)
        n_lines += text.count("\n")
        counts = load_cells(connection, body, sample.separator, width)
        columns = list(_fetch(connection, [f"c{place}" for place in range(width)], mark))
        for place in map(Names(header.names).find, verbatim):
            if place is not None:
                columns[place] = _fetch_verbatim(connection, f"c{place}")
        yield trim(Piece(header.names, columns, notation, header.notes, counts), last=last)


def _sample(text: str, dialect: Dialect) -> _Sample:
    """The first rows, split by the separator that gives most of them one width."""
    head, declared = text[: 2 * MAX_ROW_BYTES], _SEPARATOR_LINE.match(text)
    count = SAMPLED_ROWS + (dialect.header_row or 0)
    separators = dialect.separator or (declared[1] if declared else _SEPARATORS)
    samples = [_split(head, separator, count) for separator in separators]
    sample = max(samples, key=_regularity)
    if not _regularity(sample) or _ONE_COLUMN_OF_FRACTIONS.fullmatch(head[:2000]):
        sample = samples[0]
    if declared and sample.rows:
        sample.rows[0] = []
    if not sample.rows and head.strip():
        raise DataError("The first row is too long to be column names. Is a quote left open?")
    return sample


def _split(head: str, separator: str, count: int) -> _Sample:
    lines, sample = io.StringIO(head), _Sample(separator, [], [0])
    # A very long cell ends the sample; the rows above it are enough.
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), count):
            sample.rows.append(row)
            sample.offsets.append(lines.tell())
    return sample


def _regularity(sample: _Sample) -> int:
    widths = Counter(len(row) for row in sample.rows if len(row) > 1)
    # A separator that the first rows lack can only be part of their cells.
    split = sum(widths.values())
    return split + max(widths.values()) if 2 * split >= sum(map(bool, sample.rows)) > 0 else 0


def _decimal_mark(rows: list[list[str]], separator: str) -> str | None:
    """The mark that the first rows use, if they leave no doubt."""
    cells = "\n".join(cell.strip() for row in rows for cell in row)
    point, comma = (
        re.search(rf"^-?{_FRACTION % {'mark': mark}}$", cells, re.MULTILINE)
        for mark in ("[.]", ",")
    )
    if comma and not point:
        return "comma"
    return "point" if (point or separator == ",") and not re.search(r"\d,\d", cells) else None


def _fetch(
    connection: duckdb.DuckDBPyConnection, names: list[str], mark: str | None
) -> Iterator[Cells]:
    """Columns are unrolled into one, since DuckDB is slow to plan an expression for each."""
    digits = "replace(cell, ',', '.')" if mark == "comma" else "cell"
    [(n_rows,)] = connection.execute("SELECT count(*) FROM cells").fetchall()
    for batch in batches(names, n_rows):
        query = f"""
            SELECT if(plain, {digits}::DOUBLE, 'nan'::DOUBLE), if(plain, NULL, cell)
            FROM (SELECT cell, regexp_full_match(cell, '{_PLAIN[mark]}') AS plain
                  FROM (SELECT unnest([{", ".join(batch)}]) AS cell FROM cells))"""
        numbers, texts = connection.execute(query).fetchnumpy().values()
        for place in range(step := len(batch)):
            yield from_texts(np.array(numbers[place::step]), texts[place::step])


def _fetch_verbatim(connection: duckdb.DuckDBPyConnection, name: str) -> Cells:
    return from_array(connection.execute(f"SELECT {name} FROM cells").fetchnumpy()[name])
