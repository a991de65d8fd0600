"""`strate lesson`."""

import warnings
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from strate.cli import terminal
from strate.cli.arguments import Json, check_out
from strate.errors import DataError, InterruptedWarning, SettingError
from strate.lessons import LESSONS, lesson_class

if TYPE_CHECKING:
    from strate.lessons.lesson import Lesson
    from strate.lessons.protocol import Split


def lesson(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A lesson, or all. Without it, list them.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write each lesson there as an HTML page.")
    ] = None,
    data: Annotated[
        str | None,
        Option(
            metavar="FOLDER", help="For stacking: MNIST's IDX files, or mnist to download them."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Compute a lesson of the course, and show its figures beside the published ones."""
    if name is None:
        if out is not None or data is not None:
            raise SettingError("Name a lesson, or all, such as: strate lesson all --out lessons")
        return _list(as_json)
    if name not in (*LESSONS, "all"):
        raise SettingError(f"There is no lesson {name!r}. Choose {', '.join(LESSONS)}, or all.")
    names = list(LESSONS) if name == "all" else [name]
    if data is not None and "stacking" not in names:
        raise SettingError(f"--data is for the stacking lesson; {name} brings its own.")
    arguments = {} if data is None else {"stacking": [_images(data)]}
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        for each in names:
            check_out(out / f"{each}.html")

    from strate.lessons.figures import tally
    from strate.lessons.lesson import contents

    done, figures = {}, {}
    for each in names:
        done[each] = _compute(each, *arguments.get(each, []))
        figures[each] = done[each].figures()
        if not as_json:
            _show(done[each], figures[each])
        if out is not None:
            done[each].page(LESSONS[each]).save(out / f"{each}.html")
    if out is not None and name == "all":
        contents(done).save(out / "index.html")
    page = out and out / f"{'index' if name == 'all' else name}.html"
    if as_json:
        rows = [{"lesson": each} | x.as_json() for each in names for x in figures[each]]
        notes = [each.note for each in done.values() if each.note]
        terminal.say_json(
            {"lesson": name, "figures": rows, "notes": notes, "page": page and str(page)}
        )
    else:
        terminal.say(tally([figure for each in names for figure in figures[each]]))
        terminal.say(f"Open {page}" if page else "Add --out DIR for the explanation and the plots.")
    return None


def _list(as_json: bool) -> None:
    if as_json:
        terminal.say_json({"lessons": [{"name": x, "question": LESSONS[x]} for x in LESSONS]})
    else:
        terminal.say_facts(LESSONS)
        terminal.say("\nRun one with: strate lesson NAME [--out DIR]")


def _compute(name: str, *arguments: Any) -> "Lesson":
    # Training takes Ctrl-C as a request to stop early, but the figures would then be false.
    with warnings.catch_warnings():
        warnings.simplefilter("error", InterruptedWarning)
        try:
            return lesson_class(name)(*arguments)
        except InterruptedWarning:
            raise KeyboardInterrupt from None


def _show(lesson: "Lesson", figures: list[Any]) -> None:
    from strate.lessons.figures import figure_table

    terminal.say(lesson.title)
    if lesson.note:
        terminal.say(fill(lesson.note, 88, break_on_hyphens=False))
    terminal.say(figure_table(figures).as_text() + "\n")


def _images(source: str) -> "Split":
    import numpy as np

    from strate.data.sources import open_dataset
    from strate.lessons.protocol import Split

    dataset, arrays = open_dataset(source), []
    for part in map(dataset.read, ("train", "test")):
        if not part.pixels or part.targets.dtype != np.uint8 or part.targets.ndim != 1:
            raise DataError(f"--data takes IDX images and labels like MNIST's, unlike {part.name}.")
        arrays += [part.X / np.float32(255), part.targets]
    return Split(f"the images of {dataset.name!r}", *arrays)
