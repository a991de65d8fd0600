"""What the command shows: results on standard output, all else on standard error."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strate.training import History


def say(text: str) -> None:
    print(_printable(text), flush=True)


def note(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def say_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False), flush=True)


def say_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts), default=0)
    for title, text in facts.items():
        say(f"{title:{width}}  {text}")


def listed(values: Mapping[str, Any]) -> str:
    """Names and values on one line, such as "accuracy 0.9812, log loss 0.0655"."""
    return ", ".join(
        name.replace("_", " ") + ("" if value is True else f" {_shown(value)}")
        for name, value in values.items()
        if value is not None
    )


@contextmanager
def epoch_progress(epochs: int) -> Iterator[Callable[["History"], None] | None]:
    """A callback for `train` that moves a bar, or None when nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Epoch", MofNCompleteColumn(), BarColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, "{task.description}", console=console, transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=epochs)
        yield lambda history: bar.update(
            task, completed=history.epochs, description=f"loss {history.loss[-1]:.4g}"
        )


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return str(value)


def _printable(text: str) -> str:
    # Labels and file names come from outside, and must not steer the terminal.
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
