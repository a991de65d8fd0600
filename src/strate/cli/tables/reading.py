"""The table files that a command was given, and the columns that its flags name."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from strate.cli.tables.flags import OF_FILES
from strate.data.tables.files import read_table
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.finding import kind_of
from strate.data.tables.table import Table
from strate.errors import DataError, SettingError

Flags = Mapping[str, Any]


def read_file(flags: Flags, which: str = "data", verbatim: Collection[str] = ()) -> Table:
    if flags.get("part"):
        raise SettingError("part has no effect on a table, which has no parts.")
    said = {name: flags[name] for name in OF_FILES}
    if said["separator"] in ("tab", r"\t"):
        said["separator"] = "\t"
    said["decimal"] = {".": "point", ",": "comma"}.get(said["decimal"], said["decimal"])
    dialect = Dialect(**said)
    kinds = [kind_of(Path(flags[name])) for name in ("data", "test") if flags.get(name)]
    dialect.check_applies([kind for kind in dict.fromkeys(kinds) if kind])
    return read_table(flags[which], dialect, verbatim=verbatim)


@contextmanager
def explained(table: Table) -> Iterator[None]:
    """What was assumed in reading a file may be the cause of a later refusal, so it is told."""
    try:
        yield
    except DataError as error:
        raise DataError(" ".join([str(error), *table.notes])) from error


def file_name(flags: Flags, which: str = "data") -> str:
    return Path(flags[which]).name


def named_columns(table: Table, given: Sequence[str] | None, flag: str) -> list[str]:
    """The table's own names for the columns in a flag. A comma separates, unless a name has it."""
    names: list[str] = []
    for text in given or ():
        names += [text] if table.index.find(text) is not None else text.split(",")
    places = (table.index.require(name, f"for --{flag}") for name in names)
    return [table.names[place] for place in dict.fromkeys(places)]
