"""Quantities that change with the epoch or with the layer."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from strate.analysis.flow import GradientFlow
from strate.arrays import Array
from strate.reports.style import GREY, ORANGE, colour, legend, literal, marker, prepared
from strate.training import History

_MOST_MARKED = 30
#: Matplotlib overflows when it places ticks near the largest float.
_LARGEST_DRAWN = 1e100


def loss_curves(history: History | Mapping[str, History], *, ax: Axes | None = None) -> Axes:
    """The loss at each epoch, of one run or of several named ones. Validation is dashed."""
    ax = prepared(ax, "epoch", "loss")
    alone = isinstance(history, History)
    runs = {"training": history} if isinstance(history, History) else history
    entries: list[tuple[Artist, str]] = []
    for index, (name, run) in enumerate(runs.items()):
        entries.append((_curve(ax, run.loss, index), literal(name)))
        if run.validation_loss:
            line = _curve(ax, run.validation_loss, index, "--", ORANGE if alone else None)
            entries.append((line, "validation" if alone else f"{literal(name)}, validation"))
        if alone and run.best_epoch:
            line = ax.axvline(run.best_epoch, color=GREY, linestyle=":", linewidth=1)
            entries.append((line, f"best epoch, {run.best_epoch:,}"))
    losses = _drawable([x for run in runs.values() for x in (*run.loss, *run.validation_loss)])
    losses = losses[losses > 0]
    if len(losses) and losses.max() > 30 * losses.min():
        ax.set_yscale("log", nonpositive="mask")
    legend(ax, entries)
    return ax


def gradient_by_layer(
    flow: GradientFlow | ArrayLike | Mapping[str, GradientFlow | ArrayLike],
    *,
    ax: Axes | None = None,
) -> Axes:
    """|δ| in each layer, from `gradient_flow` or as numbers, for one network or several named ones.

    A gradient of exactly zero has no place on the logarithmic scale: it is a cross at the foot.
    """
    ax = prepared(ax, "layer", "size of the gradient, |δ|")
    series = {
        name: _drawable(each.delta if isinstance(each, GradientFlow) else each)
        for name, each in (flow if isinstance(flow, Mapping) else {"": flow}).items()
    }
    entries: list[tuple[Artist, str]] = []
    for index, (name, values) in enumerate(series.items()):
        line = _curve(ax, np.where(values > 0, values, np.nan), index)
        if name:
            entries.append((line, literal(name)))
        if len(zeros := np.flatnonzero(values == 0) + 1):
            foot, along_x = np.full(len(zeros), 0.03), ax.get_xaxis_transform()
            (crosses,) = ax.plot(zeros, foot, "x", color=colour(index), transform=along_x)
            entries.append((crosses, "exactly zero"))
    if any((values > 0).any() for values in series.values()):
        ax.set_yscale("log")
        low, high = ax.get_ylim()
        # A healthy network must look flat, so the scale spans at least three decades.
        slack = max(1, np.sqrt(1_000 * low / high))
        ax.set_ylim(low / slack, high * slack)
    legend(ax, entries)
    return ax


def _curve(
    ax: Axes, values: ArrayLike, index: int, dashes: str = "-", tint: str | None = None
) -> Artist:
    heights = _drawable(values)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5], min_n_ticks=1))
    return ax.plot(
        np.arange(1, len(heights) + 1),
        heights,
        color=tint or colour(index),
        linestyle=dashes,
        marker=marker(index) if len(heights) <= _MOST_MARKED else "",
        markersize=4,
    )[0]


def _drawable(values: ArrayLike) -> Array:
    array = np.asarray(values, float)
    return np.where(np.abs(array) < _LARGEST_DRAWN, array, np.nan)
