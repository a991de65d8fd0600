"""Which inputs a model relies on."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from strate.reports.style import BLUE, GREY, literal, prepared

_MOST_BARS = 15


def importances(
    values: Mapping[str, float], *, xlabel: str = "importance", ax: Axes | None = None
) -> Axes:
    """A bar for each name, the largest at the top. Past 15, only the largest are shown."""
    names = sorted(values, key=lambda name: -values[name])[:_MOST_BARS]
    ylabel = f"the first {len(names)} of {len(values):,}" if len(names) < len(values) else ""
    ax = prepared(ax, xlabel, ylabel)
    ax.barh(range(len(names)), [values[name] for name in names], 0.7, color=BLUE)
    ax.set_yticks(range(len(names)), list(map(literal, names)))
    ax.axvline(0, color=GREY, linewidth=1)
    ax.invert_yaxis()
    return ax
