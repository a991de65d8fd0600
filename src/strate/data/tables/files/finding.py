"""Which files hold a table."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from strate.errors import DataError

_KINDS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv", ".dat", ".data"), "text"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "Parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
}
#: How the names of hidden files, of Spark's markers and of Excel's locks begin.
_NOT_DATA = (".", "_", "~$")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def kind_of(path: Path) -> str | None:
    """text, Parquet or Excel; None if the name is not that of a table."""
    if path.suffix.lower() == ".gz":
        return "text" if kind_of(path.with_suffix("")) == "text" else None
    return _KINDS.get(path.suffix.lower())


def table_files(path: Path) -> list[Path]:
    """The file itself, or a folder's tables in the order of their names. All are of one kind."""
    files = list(files_in(path)) if path.is_dir() else [path]
    if not files or not kind_of(files[0]):
        raise DataError(f"{path.name} is not a table: names end in {', '.join(_KINDS)}.")
    if other := next((file for file in files if kind_of(file) != kind_of(files[0])), None):
        raise DataError(
            f"{path} holds tables of several kinds, such as {files[0].name} and {other.name}. "
            "Name one file, or give each kind its own folder."
        )
    return files


def files_in(folder: Path) -> Iterator[Path]:
    """Of the folders within, only partitions such as `year=2024` are entered."""
    for path in sorted(folder.iterdir(), key=_in_natural_order):
        if path.name.startswith(_NOT_DATA):
            continue
        if not path.is_dir():
            yield from [path] * bool(kind_of(path))
        elif "=" in path.name:
            yield from files_in(path)


def partition_of(file: Path, top: Path) -> dict[str, str]:
    """The columns that the names of a file's folders stand for."""
    pairs = (part.split("=", 1) for part in file.relative_to(top).parts[:-1])
    return {unquote(name): "" if x == _NO_VALUE else unquote(x) for name, x in pairs}


def _in_natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
