"""`strate predict`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from strate.cli import terminal
from strate.cli.arguments import Data, Json, ModelFile, PartName, Threads, check_out
from strate.cli.tables import flags as table_flags

if TYPE_CHECKING:
    from strate.arrays import Array
    from strate.model import Model


def predict(
    context: typer.Context,
    model_file: ModelFile,
    data: Data,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, not to the screen.")
    ] = None,
    id: table_flags.Carried = None,
    part: PartName = None,
    threads: Threads = None,
    encoding: table_flags.Encoding = None,
    separator: table_flags.Separator = None,
    decimal: table_flags.Decimal = None,
    date_order: table_flags.DateOrder = None,
    header_row: table_flags.HeaderRow = None,
    sheet: table_flags.Sheet = None,
    as_json: Json = False,
) -> None:
    """Write a model's predictions as CSV, one row for each row of the data."""
    from strate.archive import replacing
    from strate.cli.loading import model_and_rows
    from strate.cli.spreadsheet import write_csv

    check_out(out, model_file, data)
    if table_flags.names_a_table(context.params):
        from strate.cli.tables import commands

        source, columns = Path(data).name, commands.predictions(context.params)
    else:
        model, rows = model_and_rows(model_file, data, part)
        source, columns = rows.name, _columns(model, rows.X, threads)
    count = len(columns[0][1])
    if out:
        with replacing(out) as file:
            write_csv(columns, file)
    if as_json:
        result = {"out": str(out)} if out else {name: x.tolist() for name, x in columns}
        terminal.say_json({"data": source, "rows": count, **result})
    elif out:
        terminal.say(f"Wrote predictions for the {count:,} rows of {source} to {out}.")
    else:
        write_csv(columns, sys.stdout.buffer)


def _columns(model: "Model", X: "Array", threads: int | None) -> list[tuple[str, "Array"]]:
    def named(prefix: str, values: "Array") -> list[tuple[str, "Array"]]:
        table = values.reshape(len(values), -1).T
        if len(table) == 1:
            return [(prefix, table[0])]
        names = range(len(table)) if model.classes is None else model.classes
        return [(f"{prefix}_{name}", column) for name, column in zip(names, table, strict=True)]

    columns = named("prediction", model.predict(X, threads=threads))
    if model.task != "regression":
        columns += named("probability", model.predict_proba(X, threads=threads))
    return columns
