"""DuckDB, kept off the network and out of the user's folders."""

import glob
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import duckdb

from strate.arrays import blocks

T = TypeVar("T")

_CELLS_AT_ONCE = 1 << 20
_COLUMNS_AT_ONCE = 512
_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
}


class Database(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    #: For scratch files. It lasts as long as the connection.
    folder: Path


@contextmanager
def database(threads: int) -> Iterator[Database]:
    with (
        tempfile.TemporaryDirectory(prefix="strate-") as folder,
        duckdb.connect(
            config={**_SETTINGS, "temp_directory": folder, "threads": threads}
        ) as connection,
    ):
        connection.execute("SET enable_progress_bar = false")
        # Left to itself, it would load a whole row group to read a few of its rows.
        connection.execute("SET disable_parquet_prefetching = true")
        connection.execute("SET parquet_metadata_cache = true")
        try:
            yield Database(connection, Path(folder))
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C
                raise KeyboardInterrupt from None
            raise


def literal(path: Path) -> str:
    """A path that DuckDB takes for one file, and not for a pattern or an address."""
    return glob.escape(str(path.absolute()))


def batches(columns: Sequence[T], n_rows: int = 1) -> Iterator[Sequence[T]]:
    """The columns to fetch, a few at a time: as Python strings, text is bulky."""
    count = min(_COLUMNS_AT_ONCE, _CELLS_AT_ONCE // max(1, n_rows))
    return (columns[block] for block in blocks(len(columns), count))
