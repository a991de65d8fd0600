"""The `strate` command.

Each subcommand imports its machinery when it runs, so that `--help` answers at once.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from strate import __version__
from strate.cli import evaluate, explore, export, inspect, lesson, predict, sweep, terminal, train
from strate.cli.parsing import in_flags
from strate.errors import DivergenceError, SettingError, StrateError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    train.train,
    sweep.sweep,
    predict.predict,
    evaluate.evaluate,
    inspect.inspect,
    export.export,
    lesson.lesson,
    explore.explore,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        terminal.say(f"strate {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Train dense neural networks on a CPU. Try: strate train digits"""


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is the command's own
        # Sweeping the libraries' objects, as they load and at exit, takes a fifth of a short run.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="strate")
    except DivergenceError as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("There is not enough memory for this data and network.", 1)
    except SettingError as error:
        _fail(in_flags(str(error)), 2)
    except StrateError as error:
        _fail(str(error), 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}", 2)


def _fail(message: str, status: int) -> NoReturn:
    terminal.note(f"Error: {message}")
    sys.exit(status)
