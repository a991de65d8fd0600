"""The flag --cluster."""

from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Annotated

import typer

from strate.errors import SettingError

Address = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Send runs, or a table's networks, to this Dask scheduler."
    ),
]


def joined(address: str | None) -> AbstractContextManager[None]:
    if address is None:
        return nullcontext()
    if find_spec("distributed") is None:
        raise SettingError("--cluster needs Dask: pip install 'strate[dask]'")
    from strate.training.clusters import connected

    return connected(address)
