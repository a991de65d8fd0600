"""Table files: CSV and its kin, Parquet and Excel."""

from collections.abc import Collection
from pathlib import Path

from strate.data.tables.files.dialect import Dialect
from strate.data.tables.table import Table
from strate.errors import DataError

_KINDS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv", ".dat", ".data"), "text"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "Parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
}


def kind_of(path: Path) -> str | None:
    """text, Parquet or Excel; None if the name is not that of a table."""
    if path.suffix.lower() == ".gz":
        return "text" if kind_of(path.with_suffix("")) == "text" else None
    return _KINDS.get(path.suffix.lower())


def read_table(
    path: str | Path, dialect: Dialect | None = None, *, verbatim: Collection[str] = ()
) -> Table:
    """The table in a file. Columns named in `verbatim` keep their text exactly as written."""
    from strate.data.tables.files import excel, parquet, text

    path, dialect = Path(path).expanduser(), dialect or Dialect()
    match kind_of(path):
        case "text":
            table = text.read_text(path, dialect, verbatim)
        case "Parquet":
            table = parquet.read_parquet(path, dialect)
        case "Excel":
            table = excel.read_excel(path, dialect)
        case _:
            raise DataError(f"{path.name} is not a table: names end in {', '.join(_KINDS)}.")
    if len(table) == 0:
        raise DataError(f"{path.name} has column names, but no rows.")
    return table
