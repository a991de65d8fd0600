"""Splitting the rows of a text file into cells, with DuckDB, and saying where that fails."""

import re
from pathlib import Path
from typing import NamedTuple

import duckdb

from strate.data.tables.files.database import literal
from strate.data.tables.limits import MAX_ROW_BYTES
from strate.data.tables.names import quoted
from strate.data.tables.scratch import scratch_error
from strate.errors import DataError

#: Written after the last row, since DuckDB drops in silence all that follows a quote left open.
_END = "\ue000"
_OPEN_QUOTE = 'has a quote that is left open. Within quotes, a quote is written "".'
_SHORT_ROWS = "Rows with fewer cells than there are names: {:,}. Their last columns are gaps."
_TOO_MANY_CELLS = (
    "has more cells than there are column names. Put quotes round a cell that holds the "
    "separator, or see --separator and --header-row."
)


class Body(NamedTuple):
    """A scratch copy, in UTF-8, of some rows below the header."""

    path: Path
    file_name: str
    lines_above: int
    #: The last line that has a quote, or 0.
    last_quoted_line: int


def write_body(text: str, lines_above: int, path: Path, file_name: str) -> Body:
    try:
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines((text, f"\n{_END}\n"))
    except OSError as error:
        raise scratch_error(error, path.parents[1]) from error
    quote = text.rfind('"')
    last_quoted_line = 0 if quote < 0 else lines_above + text.count("\n", 0, quote) + 1
    return Body(path, file_name, lines_above, last_quoted_line)


def load_cells(
    connection: duckdb.DuckDBPyConnection, body: Body, separator: str, width: int
) -> dict[str, int]:
    """Make the table `cells`, of text columns c0, c1... Returns counts for the user."""
    try:
        connection.execute(
            """CREATE OR REPLACE TABLE cells AS FROM read_csv(
                $path, delim = $separator, columns = $columns, quote = '"', escape = '"',
                header = false, auto_detect = false, hive_partitioning = false, nullstr = $never,
                null_padding = true, parallel = $parallel, max_line_size = $longest)""",
            {
                "path": literal(body.path),
                "separator": separator,
                # The spare column takes a trailing separator.
                "columns": {f"c{place}": "VARCHAR" for place in range(width + 1)},
                "never": "\r",  # so NULL means only that a row is short
                "parallel": not body.last_quoted_line,  # it cannot pad past a quoted line break
                "longest": MAX_ROW_BYTES,
            },
        )
    except duckdb.InvalidInputException as error:
        raise _in_our_words(str(error), body) from error
    if connection.execute("DELETE FROM cells WHERE c0 = ?", [_END]).fetchone() == (0,):
        raise DataError(f"Line {body.last_quoted_line:,} of {body.file_name} {_OPEN_QUOTE}")
    if row := connection.execute(f"FROM cells WHERE trim(c{width}) <> '' LIMIT 1").fetchone():
        start = quoted(", ".join(row[:4]))
        raise DataError(f"The row of {body.file_name} that starts {start} {_TOO_MANY_CELLS}")
    short = f"SELECT count(*) FROM cells WHERE c{width - 1} IS NULL AND c1 <> ''"
    [(count,)] = connection.execute(short).fetchall()
    return {_SHORT_ROWS: count}


def _in_our_words(message: str, body: Body) -> DataError:
    line = re.search(r"on Line: (\d+)", message)
    where = f"Line {int(line[1]) + body.lines_above:,}" if line else "A line"
    if "Maximum line size" in message:
        cause = f"is longer than the limit, {MAX_ROW_BYTES:,} bytes. Is a quote left open?"
    else:
        cause = _TOO_MANY_CELLS if "Expected Number of Columns" in message else _OPEN_QUOTE
    return DataError(f"{where} of {body.file_name} {cause}")
