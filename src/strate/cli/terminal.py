"""What the command shows: results on standard output, all else on standard error."""

import json
import math
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from strate.display import printable, shown
from strate.errors import InterruptedWarning

if TYPE_CHECKING:
    from strate.training import History


def say(text: str) -> None:
    # A pipe on Windows cannot take every column's name.
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Each is one plain line, however many runs of a sweep give it."""
    told: set[str] = set()

    def tell(message: Warning | str, *_: object, **__: object) -> None:
        if (text := str(message)) not in told:
            told.add(text)
            note(f"Note: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InterruptedWarning)  # the command says so in its own words
        warnings.showwarning = tell
        yield


def say_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False), flush=True)


def say_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts), default=0)
    for title, text in facts.items():
        say(f"{title:{width}}  {text}".replace("\n", "\n" + " " * (width + 2)))


def listed(values: Mapping[str, Any]) -> str:
    """Names and values on one line, such as "accuracy 0.9812, log loss 0.0655"."""
    return ", ".join(
        name.replace("_", " ") + ("" if value is True else f" {_shown(value)}")
        for name, value in values.items()
        if value is not None
    )


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(shown, value)) or "none"
    return shown(value)


@contextmanager
def epoch_progress(epochs: int) -> Iterator[Callable[["History"], None] | None]:
    """A callback for `train` that moves a bar, or None when nobody is watching."""
    with _bar("Epoch", epochs) as step:
        yield step and (lambda history: step(f"loss {history.loss[-1]:.4g}", history.epochs))


@contextmanager
def trial_progress(varied: Mapping[str, list[Any]]) -> Iterator[Callable[[Any], None] | None]:
    """The same, for `sweep`."""
    with _bar("Run", math.prod(map(len, varied.values()))) as step:
        yield step and (lambda trial: step(""))


@contextmanager
def share_progress() -> Iterator[Callable[[float], None] | None]:
    """The same, for work that reports the share that is done."""
    with _bar("Training", 100) as step:
        yield step and (lambda share: step("", completed=round(100 * share)))


@contextmanager
def _bar(unit: str, total: int) -> Iterator[Callable[..., None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (unit, MofNCompleteColumn(), BarColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, "{task.description}", console=console, transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda text, completed=None: bar.update(
            task, advance=1, completed=completed, description=text
        )
