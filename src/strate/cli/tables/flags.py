"""The flags that only tables take."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from strate.errors import SettingError


def _of_columns(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar="COLUMN", rich_help_panel="Table columns")


def _of_file(text: str, **more: Any) -> Any:
    panel = "Table files, where they leave a doubt"
    return typer.Option(help=text, rich_help_panel=panel, **more)


Target = Annotated[str | None, _of_columns("The column to predict.")]
Drop = Annotated[list[str] | None, _of_columns("Leave out these columns: a,b or one per flag.")]
Categorical = Annotated[list[str] | None, _of_columns("Read these as categories, like postcodes.")]
Numeric = Annotated[list[str] | None, _of_columns("Read these as numbers; text becomes a gap.")]
Carried = Annotated[
    list[str] | None, _of_columns("Copy these columns to the output.", "--id", "--keep")
]
Encoding = Annotated[str | None, _of_file("Such as cp1251 or shift_jis.")]
Separator = Annotated[str | None, _of_file("One character, or tab.")]
Decimal = Annotated[str | None, _of_file("point or comma.")]
DateOrder = Annotated[str | None, _of_file("day-first or month-first.")]
HeaderRow = Annotated[int | None, _of_file("The row of column names; 0 if none.", min=0)]
Sheet = Annotated[str | None, _of_file("A spreadsheet's sheet, by name.")]
MaxMemory = Annotated[
    str | None,
    typer.Option(
        help="The budget for data, such as 500MB. Larger tables are streamed.", metavar="SIZE"
    ),
]

OF_FILES = ("encoding", "separator", "decimal", "date_order", "header_row", "sheet")
SELECTIONS = ("drop", "categorical", "numeric")


def names_a_table(flags: Mapping[str, Any]) -> bool:
    """Whether DATA is a table, in a file or a folder. If not, the flags of tables are refused."""
    from strate.data.sources import is_table, open_dataset

    if is_table(flags["data"]):
        _check_outside_folders(flags)
        return True
    for name in ("target", "id", "max_memory", *SELECTIONS, *OF_FILES):
        if flags.get(name) not in (None, (), []):
            open_dataset(flags["data"])  # a misspelt or unknown file has a better message there
            raise SettingError(f"{name} has no effect here: {flags['data']} is not a table file.")
    return False


def _check_outside_folders(flags: Mapping[str, Any]) -> None:
    """In a folder of tables, such an output would replace one, or be read as one next time."""
    from strate.data.tables.files.finding import kind_of

    folders = [Path(flags[x]).expanduser().resolve() for x in ("data", "test") if flags.get(x)]
    for name in ("out", "report", "checkpoint"):
        path = flags.get(name) and Path(flags[name]).resolve()
        if path and kind_of(path) and (inside := [x for x in folders if x in path.parents]):
            raise SettingError(
                f"--{name} {flags[name]} would become part of the table in {inside[0].name}. "
                "Write it outside that folder."
            )
