"""Numbers as things to draw, so that the page has nothing to work out."""

from typing import TypeAlias

import numpy as np

from strate.arrays import Array
from strate.explorer.wire import Reply

#: The least and the greatest value on each axis.
Extent: TypeAlias = list[tuple[float, float]]
_FAR = 10.0


def grid(extent: Extent, size: int) -> Array:
    """The centres of a picture's cells, as (rows, columns, axes), with the top row first."""
    steps = (np.arange(size) + 0.5) / size
    axes = [low + steps * (high - low) for low, high in extent]
    return np.stack(np.meshgrid(*axes), axis=-1)[::-1]


def shading(colours: Array, strengths: Array) -> Reply:
    """Two bytes for each cell: the number of a colour, and how much of it to use."""
    levels = 255 * np.nan_to_num(strengths).clip(0, 1)
    cells = np.stack([colours, levels], axis=-1).astype(np.uint8)
    return {"height": colours.shape[0], "width": colours.shape[1], "cells": cells.tobytes()}


def signed(values: Array, full: float | None = None) -> Reply:
    """Colour 0 below zero and colour 1 above, at full strength from a size of `full`."""
    return shading(values >= 0, np.abs(values) / (full or np.abs(values).max() or 1))


def decisions(probabilities: Array) -> Reply:
    """The likeliest class of each cell, as strong as its lead over the next."""
    if probabilities.shape[-1] == 1:
        probabilities = np.concatenate([1 - probabilities, probabilities], axis=-1)
    ranked = np.sort(probabilities, axis=-1)
    return shading(probabilities.argmax(axis=-1), np.sqrt(ranked[..., -1] - ranked[..., -2]))


def half_plane(weights: Array, bias: float) -> Reply:
    """Near the origin, the `line` where the score is zero and the `side` where it is no less."""
    length = float(np.linalg.norm(weights))
    if length * _FAR <= abs(bias) or length < 1e-9:
        whole = _FAR * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
        return {"line": [], "side": whole if bias >= 0 else []}
    across = weights / length
    foot, along = -bias / length * across, np.array([-across[1], across[0]])
    line = foot + _FAR * np.array([along, -along])
    return {"line": line, "side": [*line, *(line[::-1] + 2 * _FAR * across)]}
