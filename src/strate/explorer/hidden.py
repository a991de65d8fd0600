"""Be the hidden layer: the reader places two lines, and the output is fitted on top."""

from typing import Any

import numpy as np

from strate.analysis.hidden import hidden_representation
from strate.explorer import pictures, wire
from strate.explorer.limits import Refusal
from strate.lessons.protocol import POINTS, XOR
from strate.lessons.xor import on_lines

EXTENT = [(-0.5, 1.5), (-0.5, 1.5)]
_GRID = pictures.grid(EXTENT, 80)


def refit(lines: Any) -> wire.Reply:
    """Each line is (x1, x2) of one handle, then of the other. Its unit is on to its left."""
    handles = wire.table("lines", lines, 4, *EXTENT[0])
    if len(handles) != 2:
        raise Refusal("malformed", name="lines")
    starts, directions = handles[:, :2], handles[:, 2:] - handles[:, :2]
    if np.linalg.norm(directions, axis=1).min() < 1e-6:
        raise Refusal("handles")
    normals = np.column_stack([-directions[:, 1], directions[:, 0]])
    network = on_lines(normals, (normals * starts).sum(axis=1))
    probabilities = network.predict_proba(_GRID.reshape(-1, 2)).reshape(*_GRID.shape[:2], 1)
    return {
        "points": POINTS,
        "labels": XOR,
        "units": list(map(pictures.half_plane, network.weights[0], network.biases[0])),
        "map": pictures.decisions(probabilities),
        "hidden": hidden_representation(network, POINTS),
        "output": pictures.half_plane(network.weights[1][0], network.biases[1][0]),
        "probabilities": network.predict_proba(POINTS)[:, 0],
        "right": (right := network.predict(POINTS) == XOR),
        "score": right.sum(),
        "loss": network.loss(POINTS, XOR),
    }
