"""`strate explore`."""

import errno
from typing import Annotated

import typer

from strate.cli import terminal
from strate.errors import StrateError


def explore(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any port that is free.")
    ] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Watch networks learn, in your browser. Only this computer can reach the page."""
    import threading
    import webbrowser

    from strate.engine.blas import single_threaded_blas
    from strate.explorer.server import Explorer

    try:
        explorer = Explorer(port)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise StrateError(f"Port {port} is in use. Choose another with --port.") from error
    terminal.say(f"The explorer is at {explorer.url} (Ctrl-C stops it)")
    if browser:  # opening some browsers lasts until they are closed
        threading.Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    with single_threaded_blas():
        explorer.serve()
