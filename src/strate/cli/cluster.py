"""The flag --cluster."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Annotated

import typer

from strate.cli import terminal
from strate.errors import ClusterError, SettingError

Address = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Send runs, or a table's networks, to this Dask scheduler."
    ),
]


@contextmanager
def joined(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    if not address.strip():
        raise SettingError("cluster must be a scheduler's address, such as tcp://127.0.0.1:8786.")
    if find_spec("distributed") is None:
        raise SettingError("--cluster needs Dask: pip install 'strate[dask]'")
    from strate.training.clusters import connected

    # It would print a traceback for each failure that the command reports in its own words.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with connected(address):
            yield
    except ClusterError as error:
        terminal.note(f"Error: {error}")
        raise typer.Exit(1) from error
