"""A computed figure, beside the one that the course prints."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from strate.reports import Table


class Published(NamedTuple):
    """What the course says, and the computed values that bear it out."""

    value: float | str
    text: str
    low: float = math.nan
    high: float = math.nan


def printed(text: str) -> Published:
    """A number that holds to its last printed digit."""
    number = Decimal(text.replace(",", "").replace("−", "-"))
    return near(float(number), 10.0 ** int(number.as_tuple().exponent) / 2, text)


def exactly(value: float | str) -> Published:
    if isinstance(value, str):
        return Published(value, value)
    return Published(value, number_text(value), value, value)


def near(value: float, tolerance: float, text: str) -> Published:
    return Published(value, text, value - tolerance, value + tolerance)


class Figure(NamedTuple):
    name: str
    computed: Any
    #: None for a figure that the course does not print.
    published: Published | None = None

    @property
    def agrees(self) -> bool | None:
        if self.published is None:
            return None
        if isinstance(self.computed, str):
            return self.computed == self.published.value
        return bool(self.published.low <= self.computed <= self.published.high)

    def as_json(self) -> dict[str, Any]:
        computed = np.asarray(self.computed).item()
        return {
            "name": self.name,
            "computed": computed if isinstance(computed, str) or math.isfinite(computed) else None,
            "published": self.published.value if self.published else None,
            "published_text": self.published.text if self.published else None,
            "agrees": self.agrees,
        }


def figure_table(figures: Sequence[Figure]) -> Table:
    marks = {True: "agrees", False: "DIFFERS", None: ""}
    rows = [
        [
            figure.name,
            figure.computed if isinstance(figure.computed, str) else number_text(figure.computed),
            figure.published.text if figure.published else "",
            marks[figure.agrees],
        ]
        for figure in figures
    ]
    width = 4 if any(figure.published for figure in figures) else 2
    return Table(["Figure", "Computed", "Published", ""][:width], [row[:width] for row in rows])


def tally(figures: Sequence[Figure]) -> str:
    verdicts = [figure.agrees for figure in figures if figure.published]
    if not verdicts:
        return "The course prints no figure to compare with here."
    return f"Published figures that agree: {sum(map(bool, verdicts))} of {len(verdicts)}."


def number_text(value: Any, form: str = ",.6g") -> str:
    """A number with a true minus sign, or several in brackets."""
    if np.ndim(value):
        return f"({', '.join(number_text(each, form) for each in value)})"
    text = f"{value + 0:{form}}".replace("e-0", "e-")  # adding zero turns −0 into 0
    return text.replace("-", "−", 1) if text.startswith("-") else text
