"""DuckDB, kept off the network and out of the user's folders."""

import glob
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

_CELLS_AT_ONCE = 1 << 20
_COLUMNS_AT_ONCE = 512


@contextmanager
def database() -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A connection, and a scratch folder that lasts as long."""
    with tempfile.TemporaryDirectory(prefix="strate-") as folder:
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        with duckdb.connect(config={**offline, "temp_directory": folder}) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection, Path(folder)


def literal(path: Path) -> str:
    """A path that DuckDB takes for one file, and not for a pattern or an address."""
    return glob.escape(str(path.absolute()))


def batches(
    connection: duckdb.DuckDBPyConnection, source: str, columns: Sequence[str]
) -> Iterator[Sequence[str]]:
    """The columns to fetch, a few at a time: as Python strings, text is bulky."""
    [(n_rows,)] = connection.execute(f"SELECT count(*) FROM {source}").fetchall()
    step = min(_COLUMNS_AT_ONCE, max(1, _CELLS_AT_ONCE // max(1, n_rows)))
    return (columns[start : start + step] for start in range(0, len(columns), step))
