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
    """Whether DATA is a table file. If it is not, the flags of tables are refused."""
    from strate.data.sources import open_dataset
    from strate.data.tables.files.finding import kind_of

    path = Path(flags["data"]).expanduser()
    if kind_of(path) and not path.is_dir():
        return True
    for name in ("target", "id", "max_memory", *SELECTIONS, *OF_FILES):
        if flags.get(name) not in (None, (), []):
            open_dataset(flags["data"])  # a misspelt or unknown file has a better message there
            raise SettingError(f"{name} has no effect here: {flags['data']} is not a table file.")
    return False
