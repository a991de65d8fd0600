"""The columns that `strate predict` writes for a table, a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path

from strate.arrays import Array
from strate.cli import terminal
from strate.cli.spreadsheet import NamedColumns
from strate.cli.tables.model import TableModel, load_table_model
from strate.cli.tables.reading import Flags, explained, named_columns, open_table
from strate.data.tables.files.finding import kind_of
from strate.data.tables.joining import slices
from strate.data.tables.streams.settling import Settler
from strate.data.tables.streams.source import Source
from strate.errors import SettingError

_TOO_MANY_FOR_JSON = "--json would hold every prediction: give --out FILE, or raise --max-memory."


def predictions(flags: Flags) -> Iterator[NamedColumns]:
    """Those carried through, the prediction, and any probabilities.

    The file is read to its end before this returns, so that its faults come before any output.
    """
    if (out := flags["out"] and Path(flags["out"])) and (
        kind_of(out) in ("Excel", "Parquet") or out.suffix.lower() == ".gz"
    ):
        raise SettingError(f"Predictions are written as plain CSV, so {out.name} would not open.")
    model = load_table_model(flags["model_file"], flags["threads"])
    asked = [name for text in flags["id"] or () for name in (text, *text.split(","))]
    held = _TOO_MANY_FOR_JSON if flags["as_json"] and not out else ""
    source = open_table(flags, verbatim=asked, refusal=held)
    with explained(source.table):
        carried = named_columns(source.table, flags["id"], "id")
        settler = Settler(model.schema, source.table)
    if clash := set(carried).intersection(_names(model)):
        raise SettingError(f"--id {min(clash)} has the name of an output column. Rename it.")
    return _rows(model, source, settler, carried)


def _rows(
    model: TableModel, source: Source, settler: Settler, carried: list[str]
) -> Iterator[NamedColumns]:
    names = [*carried, *_names(model)]
    for piece in source.pieces():
        with explained(source.table):
            table = settler.settle(piece)
        copied = [piece.columns[piece.names.index(name)].written() for name in carried]
        for rows in slices(len(piece), len(table.names) + len(names)):
            answers = model.answers(table if len(rows) == len(piece) else table.take(rows))
            columns = [*(column[rows] for column in copied), *_columns(model, answers)]
            yield list(zip(names, columns, strict=True))
    for note in (*source.table.notes, *settler.surprises()):
        terminal.note(f"Note: {note}")


def _names(model: TableModel) -> list[str]:
    labels = [] if model.target.classes is None else model.target.classes.tolist()
    return ["prediction", *(f"probability_{label}" for label in labels)]


def _columns(model: TableModel, answers: Array) -> list[Array]:
    if (classes := model.target.classes) is None:
        return [answers[:, 0]]
    return [classes[answers.argmax(axis=1)], *answers.T.astype("float32")]
