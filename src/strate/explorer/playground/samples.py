"""The built-in data: points within ±2, with a class or a value."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from strate.arrays import Array

COUNT = 400


class Sample(NamedTuple):
    #: One column for each of `names`.
    points: Array
    #: Class indices, or values.
    y: Array
    names: list[str]
    target: str
    #: None for regression.
    classes: list[Any] | None
    #: Whether it comes from a user's file, in the user's units.
    uploaded: bool = False
    #: How many of the file's rows had a gap.
    left_out: int = 0


def _polar(radii: Array | float, turns: Array) -> Array:
    return np.column_stack([radii * np.cos(2 * np.pi * turns), radii * np.sin(2 * np.pi * turns)])


def _xor(rng: Generator) -> tuple[Array, Array]:
    signs = rng.choice([-1, 1], (COUNT, 2))
    return signs * rng.uniform(0.1, 1.8, (COUNT, 2)), (signs[:, 0] != signs[:, 1]).astype(int)


def _circles(rng: Generator) -> tuple[Array, Array]:
    y = np.arange(COUNT) % 2
    radii = np.where(y, 0.85 * np.sqrt(rng.random(COUNT)), rng.uniform(1.25, 1.8, COUNT))
    return _polar(radii, rng.random(COUNT)), y


def _blobs(rng: Generator, classes: int) -> tuple[Array, Array]:
    y = np.arange(COUNT) % classes
    return _polar(1.2, y / classes + 0.125) + rng.normal(0, 0.5 / classes**0.5, (COUNT, 2)), y


def _spiral(rng: Generator, classes: int) -> tuple[Array, Array]:
    y, along = np.arange(COUNT) % classes, rng.random(COUNT) ** 0.7
    return _polar(0.1 + 1.75 * along, y / classes + 2.8 / classes * along), y


def _wave(rng: Generator) -> tuple[Array, Array]:
    x = rng.uniform(-2, 2, COUNT)
    return x[:, None], np.sin(2.5 * x) + x / 4


def _hills(rng: Generator) -> tuple[Array, Array]:
    points = rng.uniform(-2, 2, (COUNT, 2))
    return points, np.sin(1.5 * points[:, 0]) * np.cos(1.2 * points[:, 1])


SHAPES: dict[str, Callable[[Generator], tuple[Array, Array]]] = {
    "xor": _xor,
    "circles": _circles,
    "blobs": lambda rng: _blobs(rng, 2),
    "spiral": lambda rng: _spiral(rng, 2),
    "spiral3": lambda rng: _spiral(rng, 3),
    "blobs5": lambda rng: _blobs(rng, 5),
    "wave": _wave,
    "hills": _hills,
}


def generate(shape: str, *, noise: float) -> Sample:
    """Always the same draw. Noise moves the points of a class, or the values of a regression."""
    rng = np.random.default_rng(0)
    points, y = SHAPES[shape](rng)
    names = ["x₁", "x₂"][: points.shape[1]]
    if y.dtype.kind == "f":
        return Sample(points, y + rng.normal(0, noise, y.shape), names, "y", None)
    classes = np.unique(y).tolist()
    return Sample(points + rng.normal(0, noise, points.shape), y, names, "y", classes)
