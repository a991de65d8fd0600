"""The README's chart."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.contest import Result, speed_up


def draw(table: dict[str, dict[str, Result]], path: Path) -> None:
    figure = Figure(figsize=(2.6 * len(table), 2.3), layout="constrained")
    panels = figure.subplots(1, len(table), sharey=True, squeeze=False)[0]
    for axes, (workload, results) in zip(panels, table.items(), strict=True):
        seconds = [result.seconds for result in results.values()]
        colours = ["#0072b2" if name == "Strate" else "#b0b0b0" for name in results]
        axes.bar_label(axes.barh(list(results), seconds, color=colours), fmt="{:.2g} s", padding=3)
        axes.set_title(f"{workload}: {speed_up(results):.1f}× faster", loc="left", fontsize=11)
        axes.set(xlim=(0, 1.3 * max(seconds)), xticks=[])
        axes.tick_params(left=False)
        axes.spines[:].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel("Three epochs of 60,000 rows; shorter is better", fontsize=10)
    figure.savefig(path, dpi=130)
