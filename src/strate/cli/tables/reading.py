"""The table files that a command was given, and the columns that its flags name."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from strate.cli import terminal
from strate.cli.tables.flags import OF_FILES
from strate.cli.tables.labelled import LabelledFile
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.finding import kind_of, table_files
from strate.data.tables.files.reader import Reader
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.source import Source, open_source
from strate.data.tables.streams.survey import Focus
from strate.data.tables.table import Table
from strate.data.tables.target import Target, find_target, learn_target, spelling_matters
from strate.errors import DataError, SettingError

Flags = Mapping[str, Any]


def budget_of(flags: Flags) -> Budget:
    return Budget.parse(flags.get("max_memory"))


def open_table(
    flags: Flags,
    which: str = "data",
    *,
    verbatim: Collection[str] = (),
    focus: Callable[[Table], Focus] = lambda first: Focus(),
    refusal: str = "",
) -> Source:
    """`refusal` is the reason and the way out, for a command that cannot stream."""
    if flags.get("part"):
        raise SettingError("part has no effect on a table, which has no parts.")
    said = {name: flags[name] for name in OF_FILES}
    if said["separator"] in ("tab", r"\t"):
        said["separator"] = "\t"
    said["decimal"] = {".": "point", ",": "comma"}.get(said["decimal"], said["decimal"])
    dialect, budget = Dialect(**said), budget_of(flags)
    dialect.check_applies(dict.fromkeys(_kind(flags[x]) for x in ("data", "test") if flags.get(x)))

    def begin_streaming(first: Table) -> Focus:
        too_large = f"{file_name(flags, which)} exceeds the budget for data, {budget}"
        if refusal:
            raise DataError(f"{too_large}. {refusal}")
        with explained(first):
            chosen = focus(first)
        if sys.stderr.isatty():
            terminal.note(f"{too_large}, so it is streamed. Reading it...")
        return chosen

    return open_source(
        Reader(Path(flags[which]).expanduser(), dialect, verbatim, budget.piece),
        budget,
        begin_streaming,
    )


def open_training(flags: Flags, refusal: str) -> LabelledFile:
    name = file_name(flags)

    def focus(first: Table) -> Focus:
        names = named_columns(first, flags["categorical"], "categorical")
        return Focus(find_target(first, flags["target"]), list(map(first.names.index, names)))

    def read(*verbatim: str) -> LabelledFile:
        source = open_table(flags, verbatim=verbatim, focus=focus, refusal=refusal)
        with explained(table := source.table):
            if len(table.names) < 2:
                raise DataError(
                    f"{name} has one column only. If it should have more, give --separator."
                )
            target = learn_target(table, find_target(table, flags["target"]), flags["task"])
            return LabelledFile(name, source, target)

    given = read()
    if _kind(flags["data"]) != "text" or flags["task"] == "regression":
        return given
    if not spelling_matters(given.target, given.target_cells):
        return given
    target = given.target.column.name
    del given
    return read(target)


def _kind(path: str | Path) -> str | None:
    return kind_of(table_files(Path(path).expanduser())[0])


def open_labelled(flags: Flags, which: str, target: Target, refusal: str = "") -> LabelledFile:
    as_text = target.classes is not None and target.classes.dtype.kind in "UO"
    source = open_table(flags, which, verbatim=[target.column.name] * as_text, refusal=refusal)
    with explained(source.table):
        return LabelledFile(file_name(flags, which), source, target)


@contextmanager
def explained(table: Table) -> Iterator[None]:
    """What was assumed in reading a file may be the cause of a later refusal, so it is told."""
    try:
        yield
    except DataError as error:
        raise DataError(" ".join([str(error), *table.notes])) from error


def file_name(flags: Flags, which: str = "data") -> str:
    return Path(flags[which]).expanduser().absolute().name


def named_columns(table: Table, given: Sequence[str] | None, flag: str) -> list[str]:
    """The table's own names for the columns in a flag. A comma separates, unless a name has it."""
    names: list[str] = []
    for text in given or ():
        names += [text] if table.index.find(text) is not None else text.split(",")
    places = (table.index.require(name, f"for --{flag}") for name in names)
    return [table.names[place] for place in dict.fromkeys(places)]
