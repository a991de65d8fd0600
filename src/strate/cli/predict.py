"""`strate predict`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from strate.cli import signals, terminal
from strate.cli.arguments import Data, Json, ModelFile, PartName, Threads, check_out
from strate.cli.tables import flags as table_flags

if TYPE_CHECKING:
    from strate.arrays import Array
    from strate.cli.spreadsheet import NamedColumns
    from strate.model import Model


@signals.handled()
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
    max_memory: table_flags.MaxMemory = None,
    encoding: table_flags.Encoding = None,
    separator: table_flags.Separator = None,
    decimal: table_flags.Decimal = None,
    date_order: table_flags.DateOrder = None,
    header_row: table_flags.HeaderRow = None,
    sheet: table_flags.Sheet = None,
    as_json: Json = False,
) -> None:
    """Write a model's predictions as CSV, one row for each row of the data."""
    from strate.atomic import replacing
    from strate.cli.loading import model_and_rows
    from strate.display import counted
    from strate.engine.threads import at_most

    check_out(out, model_file, data)
    context.with_resource(at_most(threads))
    if table_flags.names_a_table(context.params):
        from strate.cli.tables.predicting import predictions
        from strate.cli.tables.reading import file_name

        source, parts = file_name(context.params), predictions(context.params)
    else:
        model, rows = model_and_rows(model_file, data, part)
        source, parts = rows.name, iter([_columns(model, rows.X, threads)])
    if out:
        with replacing(out) as file:
            count = _write(parts, file)
        if as_json:
            terminal.say_json({"data": source, "rows": count, "out": str(out)})
        else:
            terminal.say(f"Wrote predictions for the {counted(count, 'row')} of {source} to {out}.")
    elif as_json:
        lists: dict[str, list[Any]] = {}
        for name, values in (column for columns in parts for column in columns):
            lists.setdefault(name, []).extend(values.tolist())
        terminal.say_json({"data": source, "rows": len(next(iter(lists.values()))), **lists})
    else:
        _write(parts, sys.stdout.buffer)


def _write(parts: Iterable["NamedColumns"], file: BinaryIO) -> int:
    from strate.cli.spreadsheet import write_csv

    count = 0
    for columns in parts:
        write_csv(columns, file, header=not count)
        count += len(columns[0][1])
    return count


def _columns(model: "Model", X: "Array", threads: int | None) -> "NamedColumns":
    def named(prefix: str, values: "Array") -> "NamedColumns":
        table = values.reshape(len(values), -1).T
        if len(table) == 1:
            return [(prefix, table[0])]
        names = range(len(table)) if model.classes is None else model.classes
        return [(f"{prefix}_{name}", column) for name, column in zip(names, table, strict=True)]

    columns = named("prediction", model.predict(X, threads=threads))
    if model.task != "regression":
        columns += named("probability", model.predict_proba(X, threads=threads))
    return columns
