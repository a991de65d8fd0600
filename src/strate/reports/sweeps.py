"""The runs of a sweep, side by side."""

import math
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from strate.reports.style import BLUE, GREY, ORANGE, RED, legend, literal, prepared
from strate.training.trials import Sweep, Trial

_MOST_FIGURES = 10


def sweep(
    result: Sweep,
    *,
    baseline: float | None = None,
    baseline_label: str = "one-layer model",
    ax: Axes | None = None,
) -> Axes:
    """A dot for each run, the best stressed, and a cross for each that diverged.

    Learning rates go from large to small. Runs that differ only by their seed share a column.

    Args:
        baseline: A figure to draw as a dashed line. By default the sweep's own, if it has one.
    """
    names = [name for name in result.varied if name != "seed" or len(result.varied) == 1]
    ax = prepared(ax, ", ".join(names).replace("_", " "), f"validation {result.metric}")

    def column_of(trial: Trial) -> str:
        labels = dict(zip(result.varied, trial.labels, strict=True))
        return ", ".join(labels[name] for name in names)

    trials = sorted(result, key=lambda trial: -(trial.settings.get("learning_rate") or 0))
    columns, best = list(dict.fromkeys(map(column_of, trials))), result.best
    entries: dict[str, Artist] = {}
    for trial in trials:
        place, height = columns.index(column_of(trial)), getattr(trial, result.metric)
        if not math.isfinite(height):
            foot = ax.get_xaxis_transform()
            (entries["diverged"],) = ax.plot(place, 0.05, "x", color=RED, mew=2, transform=foot)
            continue
        if trial is best:
            (entries["best"],) = ax.plot(place, height, "D", color=ORANGE, mec="k", ms=9, zorder=3)
        else:
            ax.plot(place, height, "o", color=BLUE)
        if trial is best or len(columns) == len(trials) <= _MOST_FIGURES:
            above: dict[str, Any] = {"xytext": (0, 9), "textcoords": "offset points"}
            ax.annotate(f"{height:#.4g}", (place, height), ha="center", size="small", **above)
    if baseline is None and result.baseline and not result.baseline.diverged:
        baseline = getattr(result.baseline, result.metric)
    if baseline is not None:
        line = ax.axhline(baseline, color=GREY, linestyle="--", linewidth=1)
        entries[f"{literal(baseline_label)}, {baseline:#.4g}"] = line

    losses = [trial.loss for trial in trials if trial.loss > 0]
    if result.metric == "loss" and losses and max(losses) > 30 * min(losses):
        ax.set_yscale("log")
    if best is None and baseline is None:
        ax.set_yticks([])
    crowded = sum(map(len, columns)) > 45
    ax.set_xticks(range(len(columns)), list(map(literal, columns)), rotation=90 * crowded)
    ax.set_xlim(-0.6, max(len(columns), 1) - 0.4)
    ax.margins(y=0.18)
    if entries:
        above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(entries)}
        legend(ax, [(artist, label) for label, artist in entries.items()], **above)
    return ax
