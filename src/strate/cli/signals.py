"""Ctrl-C and SIGTERM: either ends a training, and neither costs the model."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import typer

from strate.cli import terminal

INTERRUPTED, TERMINATED = 128 + signal.SIGINT, 128 + signal.SIGTERM

_FINISHING = ContextVar("finishing", default=False)


@contextmanager
def handled() -> Iterator[None]:
    """Within this, SIGTERM acts as Ctrl-C does, with an exit status of its own."""
    received: list[int] = []

    def answer(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1 and _FINISHING.get():
            os.write(2, b"Training is over, and the model is being saved. Ctrl-C again quits.\n")
        elif len(received) == 1 or number == signal.SIGINT:  # `timeout` sends SIGTERM twice
            raise KeyboardInterrupt

    # Signals reach the main thread alone, and a job in the background is told to ignore Ctrl-C.
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {
        number: signal.signal(number, answer)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN
    }
    _FINISHING.set(False)
    try:
        yield
    except (KeyboardInterrupt, typer.Exit) as stop:
        if isinstance(stop, KeyboardInterrupt):
            terminal.note("Interrupted before there was a model to save.")
        if getattr(stop, "exit_code", INTERRUPTED) == INTERRUPTED and signal.SIGTERM in received:
            raise typer.Exit(TERMINATED) from None
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def finishing() -> None:
    """From here on the work is done but not saved, so a first signal lets the command end."""
    _FINISHING.set(True)
