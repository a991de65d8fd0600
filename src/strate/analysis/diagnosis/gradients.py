"""A gradient that changes size by orders of magnitude on its way back."""

import numpy as np

from strate.analysis.diagnosis.evidence import Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.maths.activations import ACTIVATIONS

VANISHED, EXPLODED = 0.01, 100
#: A network that has learnt more than this is spared the cost of a backward pass.
_LEARNT = 0.6


def vanishing_gradient(run: Evidence) -> Finding | None:
    if run.fit.skill > _LEARNT or not (growth := _growth(run)) < VANISHED:
        return None
    if "sigmoid" in run.network.activations:
        advice = "Try activation='relu': the slope of a sigmoid is at most 1/4."
    else:
        advice = f"Start again with init='{_suited_init(run)}' and layer_norm=True."
    return Finding(
        "vanishing_gradient",
        f"{_journey(run, growth)}, so the first layers hardly learn.",
        f"{advice} Fewer layers help too, as does residual=True between equal widths.",
    )


def exploding_gradient(run: Evidence) -> Finding | None:
    learnt = run.fit.skill > _LEARNT and np.abs(run.fit.seen.z[-1]).mean() < EXPLODED
    if learnt or not (growth := _growth(run)) > EXPLODED:
        return None
    rate = f" and {run.rate.smaller}" if run.rate.high else ""
    return Finding(
        "exploding_gradient",
        f"{_journey(run, growth)}: the weights are too large for this depth.",
        f"Start again with init='{_suited_init(run)}'{rate}. Or try layer_norm=True, or "
        "clip_norm=1.",
    )


def _growth(run: Evidence) -> float:
    """|δ| in the first layer over |δ| at the output; NaN where that says nothing."""
    if run.flow is None:
        return float("nan")
    first, last = run.flow.delta[[0, -1]]
    return float(first / last) if np.isfinite([first, last]).all() else np.inf


def _journey(run: Evidence, growth: float) -> str:
    depth = len(run.network.layers)
    if growth == np.inf:
        return f"The gradient overflows on its way from layer {depth} to layer 1"
    if growth == 0:
        return f"Nothing is left in layer 1 of the gradient in layer {depth}"
    return f"The gradient in layer 1 is {growth:.2g} times its size in layer {depth}"


def _suited_init(run: Evidence) -> str:
    return ACTIVATIONS[run.network.activations[0]].init
