"""CSV and its kin. Only cells that are plainly numbers are cast here; the rest stay text."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import duckdb
import numpy as np

from strate.data.tables.cells import Cells, from_array, from_texts
from strate.data.tables.files.database import batches, database
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.header import SAMPLED_ROWS, find_header
from strate.data.tables.files.margins import trim
from strate.data.tables.files.splitting import load_cells, write_body
from strate.data.tables.limits import MAX_ROW_BYTES
from strate.data.tables.names import Names
from strate.data.tables.notation import Notation
from strate.data.tables.table import Table
from strate.errors import DataError, SettingError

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


def read_text(path: Path, dialect: Dialect, verbatim: Collection[str]) -> Table:
    text = _decode(path, dialect.encoding)
    sample = _sample(text, dialect)
    header = find_header(sample.rows, dialect.header_row, path.name)
    width = len(header.names)
    mark = dialect.decimal or _decimal_mark(sample.rows[header.first_row :], sample.separator)
    with database() as (connection, folder):
        start = sample.offsets[header.first_row]
        body = write_body(text, start, folder / "body.csv", path.name)
        del text
        notes = header.notes + load_cells(connection, body, sample.separator, width)
        columns = list(_fetch(connection, [f"c{place}" for place in range(width)], mark))
        for place in map(Names(header.names).find, verbatim):
            if place is not None:
                columns[place] = _fetch_verbatim(connection, f"c{place}")
    notation = Notation(
        columns,
        decimal=dialect.decimal,
        date_order=dialect.date_order,
        cast_with=mark or "point",
        points_are_usual=sample.separator == ",",
    )
    return trim(Table(header.names, columns, notation, notes=notes))


def _decode(path: Path, encoding: str | None) -> str:
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} cannot be unzipped: {error}.") from error
    if encoding is None:
        likely = ["utf_8", "utf_16", "cp1252"]
        if (match := charset_normalizer.from_bytes(content, cp_isolation=likely).best()) is None:
            raise DataError(
                f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. "
                "If it is text, name its encoding with --encoding."
            )
        text = str(match)
    else:
        try:
            text = content.decode(encoding)
        except LookupError as error:
            raise SettingError(f"encoding must name a text encoding; got {encoding!r}.") from error
        except UnicodeError as error:
            raise DataError(f"{path.name} is not in {encoding}: {error}.") from error
    text = text.removeprefix("\ufeff").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
    for batch in batches(connection, "cells", names):
        query = f"""
            SELECT if(plain, {digits}::DOUBLE, 'nan'::DOUBLE), if(plain, NULL, cell)
            FROM (SELECT cell, regexp_full_match(cell, '{_PLAIN[mark]}') AS plain
                  FROM (SELECT unnest([{", ".join(batch)}]) AS cell FROM cells))"""
        numbers, texts = connection.execute(query).fetchnumpy().values()
        for place in range(step := len(batch)):
            yield from_texts(np.array(numbers[place::step]), texts[place::step])


def _fetch_verbatim(connection: duckdb.DuckDBPyConnection, name: str) -> Cells:
    return from_array(connection.execute(f"SELECT {name} FROM cells").fetchnumpy()[name])
