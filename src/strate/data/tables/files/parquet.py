"""Parquet files."""

from pathlib import Path

import duckdb

from strate.data.tables.cells import Cells, from_array
from strate.data.tables.files.database import batches, database, literal
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.notation import Notation
from strate.data.tables.table import Table, check_width
from strate.errors import DataError

_AS_THEY_ARE = {"float", "double", "boolean"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}


def read_parquet(path: Path, dialect: Dialect) -> Table:
    with database() as (connection, _):
        try:
            file = connection.read_parquet(literal(path), hive_partitioning=False)
            names = file.columns
            check_width(len(names))
            file.create_view("file")
            expressions = [_plainly(f"#{i}", kind.id) for i, kind in enumerate(file.types, 1)]
            columns: list[Cells] = []
            for batch in batches(connection, "file", expressions):
                chosen = ", ".join(f"{sql} AS v{i}" for i, sql in enumerate(batch))
                fetched = connection.execute(f"SELECT {chosen} FROM file").fetchnumpy()
                columns += map(from_array, fetched.values())
        except duckdb.Error as error:
            cause = str(error).partition("\n")[0]
            raise DataError(f"{path.name} cannot be read as Parquet. {cause}") from error
    notation = Notation(columns, decimal=dialect.decimal, date_order=dialect.date_order)
    return Table(names, columns, notation)


def _plainly(column: str, kind: str) -> str:
    if kind in _AS_THEY_ARE:
        return column
    if kind == "decimal":
        return f"{column}::DOUBLE"
    if kind == "interval":
        return f"epoch({column}) / 3600"
    if kind == "date" or kind.startswith("timestamp"):
        return f"make_timestamp(epoch_us({column}))"  # in UTC, whatever this machine's zone
    return f"{column}::VARCHAR"
