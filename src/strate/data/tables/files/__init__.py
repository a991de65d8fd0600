"""Table files: CSV and its kin, Parquet and Excel, and folders of them."""

from collections.abc import Collection
from pathlib import Path

from strate.data.tables.files.dialect import Dialect
from strate.data.tables.table import Table


def read_table(
    path: str | Path, dialect: Dialect | None = None, *, verbatim: Collection[str] = ()
) -> Table:
    """The table in a file or a folder. Columns named in `verbatim` keep their text as written."""
    from strate.data.tables.files.reader import Reader  # this imports DuckDB

    reader = Reader(Path(path).expanduser(), dialect or Dialect(), verbatim)
    return reader.joined(list(reader.pieces()))
