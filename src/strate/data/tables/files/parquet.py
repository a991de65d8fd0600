"""Parquet files."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import duckdb
import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import EXACT, Cells, from_array, from_texts
from strate.data.tables.files.database import Database, batches, literal
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.piece import Piece
from strate.data.tables.joining import TEXT_BYTES, bulk
from strate.data.tables.notation import Notation
from strate.data.tables.table import check_width
from strate.errors import DataError

#: The rows that show how long a file's texts are.
_FIRST_ROWS = 1024
#: Each query binds every column, so the pieces of a table grow by their size for this many.
_WIDE = 2500
_AS_THEY_ARE = {"float", "double", "boolean"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}


def read_parquet(path: Path, dialect: Dialect, size: int, opened: Database) -> Iterator[Piece]:
    notation = partial(Notation, decimal=dialect.decimal, date_order=dialect.date_order)
    try:
        for names, columns in _pieces(opened.connection, literal(path), size):
            yield Piece(names, columns, notation)
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"{path.name} cannot be read as Parquet. {cause}") from error


def _pieces(
    connection: duckdb.DuckDBPyConnection, path: str, size: int
) -> Iterator[tuple[list[str], list[Cells]]]:
    file = connection.read_parquet(path, hive_partitioning=False)
    names, source = file.columns, "read_parquet($path, hive_partitioning = false)"
    check_width(len(names))
    expressions = [_plainly(f"#{i}", kind.id) for i, kind in enumerate(file.types, 1)]
    [(n_rows,)] = file.count("*").fetchall()
    # The filter is the faster, but a column of that name hides the number of the row.
    rows = "WHERE file_row_number >= $start AND file_row_number < $start + $count"
    if "file_row_number" in map(str.lower, names):
        rows = "LIMIT $count OFFSET $start"
    size *= 1 + len(names) // _WIDE
    strings = TEXT_BYTES * sum(sql[0].endswith("VARCHAR") for sql in expressions)
    start, count = 0, size // (8 * len(names) + strings) + 1
    count = min(count, _FIRST_ROWS) if strings else count
    while start < max(1, n_rows):
        columns: list[Cells] = []
        for batch in batches(expressions):
            chosen = ", ".join(f"{sql} AS v{i}" for i, sql in enumerate(chain(*batch)))
            where = {"path": path, "start": start, "count": count}
            fetched = connection.execute(f"SELECT {chosen} FROM {source} {rows}", where)
            arrays = iter(fetched.fetchnumpy().values())
            columns += (_cells(*islice(arrays, len(sql))) for sql in batch)
        start, count = start + count, size * count // (bulk(columns) + strings * count + 1) + 1
        yield names, columns


def _plainly(column: str, kind: str) -> list[str]:
    """SQL for the column's values; and for the texts of those that a float cannot hold, if any."""
    if kind in _AS_THEY_ARE:
        return [column]
    if kind == "decimal":
        exact = f"abs({column}::DOUBLE) < {EXACT}"
        return [f"if({exact}, {column}::DOUBLE, NULL)", f"if({exact}, NULL, {column}::VARCHAR)"]
    if kind == "interval":
        return [f"epoch({column}) / 3600"]
    if kind == "date" or kind.startswith("timestamp"):
        return [f"make_timestamp(epoch_us({column}))"]  # in UTC, whatever this machine's zone
    return [f"{column}::VARCHAR"]


def _cells(values: Array, texts: Array | None = None) -> Cells:
    if texts is not None:
        return from_texts(np.ma.filled(values, np.nan), texts)
    if values.dtype == object:
        return from_texts(np.full(len(values), np.nan), values)
    return from_array(values)
