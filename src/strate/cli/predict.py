"""`strate predict`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from strate.cli import terminal
from strate.cli.arguments import Data, Json, ModelFile, PartName, Threads, check_out

if TYPE_CHECKING:
    from strate.arrays import Array
    from strate.model import Model


def predict(
    model_file: ModelFile,
    data: Data,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, not to the screen.")
    ] = None,
    part: PartName = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Write a model's predictions as CSV, one row for each row of the data."""
    from strate.archive import replacing
    from strate.cli.loading import model_and_rows
    from strate.cli.spreadsheet import write_csv

    check_out(out, model_file, data)
    model, rows = model_and_rows(model_file, data, part)
    columns = _columns(model, rows.X, threads)
    if out:
        with replacing(out) as file:
            write_csv(columns, file)
    if as_json:
        result = {"out": str(out)} if out else {name: x.tolist() for name, x in columns}
        terminal.say_json({"data": rows.name, "rows": len(rows.X), **result})
    elif out:
        terminal.say(f"Wrote predictions for the {len(rows.X):,} rows of {rows.name} to {out}.")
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
