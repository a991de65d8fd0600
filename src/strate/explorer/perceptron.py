"""Rosenblatt's rule, one correction at a time."""

from typing import Any

import numpy as np

from strate.analysis.separability import best_margin, separability
from strate.arrays import Array
from strate.engine.perceptron import Learner, Points
from strate.explorer import pictures, wire
from strate.explorer.limits import MAX_CORRECTIONS, MAX_POINTS, Refusal


def corrections(points: Any) -> wire.Reply:
    """The start, then the state after each correction. A point is (x1, x2, label)."""
    if len(points) > MAX_POINTS:
        raise Refusal("points", most=MAX_POINTS)
    rows = wire.table("points", points, 3, -0.5, 1.5)
    X, labels = rows[:, :2], rows[:, 2]
    if not np.isin(labels, (0, 1)).all():
        raise Refusal("malformed", name="points")
    if len(set(labels)) < 2:
        return {"steps": []}
    laid_out, theta = Points(X), np.zeros(3)
    learner = Learner(laid_out, labels, theta, rate=1.0, seed=None)

    def state(**facts: int) -> wire.Reply:
        weights, bias = theta[:2].copy(), theta[2]
        wrong = np.flatnonzero((laid_out.scores(weights, bias) >= 0) != labels)
        drawing = pictures.half_plane(weights, bias)
        return {"theta": [bias, *weights], "wrong": wrong, **drawing, **facts}

    steps, visits = [state()], 0
    while not learner.converged and len(steps) <= MAX_CORRECTIONS:
        epoch, point = divmod(visits, len(X))
        if learner.visit():
            steps.append(state(epoch=epoch + 1, point=point))
        visits += 1
    return {"steps": steps, "theorem": _theorem(X, labels)}


def _theorem(X: Array, labels: Array) -> wire.Reply | None:
    if not separability(X, labels):
        return None
    best = best_margin(X, labels)
    return {"radius": best.radius, "margin": best.margin, "bound": best.bound}
