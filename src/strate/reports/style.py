"""What all plots share: colours that colour-blind readers can tell apart, and literal text."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from strate.display import printable

# The palette of Okabe and Ito.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
COLOURS = (BLUE, ORANGE, GREEN, "#CC79A7", "#56B4E9", RED, "#F0E442", "#000000")
GREY = "#666666"
#: Blue below zero, red above.
SIGNED = "RdBu_r"
_MARKERS = "os^Dv<>PX"
_MOST_IN_LEGEND = 16


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    """With `colour`, this tells 72 series apart, and the first nine without colour at all."""
    return _MARKERS[index % len(_MARKERS)]


def literal(label: Any, longest: int = 40) -> str:
    """A user's label, which Matplotlib will not read as a formula, cut to a length that fits."""
    text = printable(str(label)).replace("\n", " ")
    if len(text) > longest:  # labels often differ only at one end
        text = f"{text[: longest - 6]}…{text[-5:]}"
    return text.replace("$", r"\$")


def prepared(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    """The axes given, or those of a new figure, labelled and without their box."""
    if ax is None:
        from matplotlib import pyplot  # this picks a window system, which a page has no use for

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **place: Any) -> None:
    """Entries are passed by hand: Matplotlib would drop a label that starts with an underscore."""
    if 0 < len(entries) <= _MOST_IN_LEGEND:
        handles, labels = zip(*entries, strict=True)
        ax.legend(handles, labels, frameon=False, fontsize="small", **place)
