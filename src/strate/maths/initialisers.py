"""Starting weights. Xavier's variance is 2/(n_in + n_out); He's is 2/n_in."""

from collections.abc import Callable
from math import sqrt

import numpy as np
from numpy.random import Generator

from strate.arrays import Array


def _uniform(rng: Generator, n_out: int, n_in: int, variance: float) -> Array:
    bound = sqrt(3 * variance)  # a uniform law on ±a has variance a²/3
    return rng.uniform(-bound, bound, (n_out, n_in))


def _normal(rng: Generator, n_out: int, n_in: int, variance: float) -> Array:
    return rng.normal(0, sqrt(variance), (n_out, n_in))


INITIALISERS: dict[str, Callable[[Generator, int, int], Array]] = {
    "xavier_uniform": lambda rng, n_out, n_in: _uniform(rng, n_out, n_in, 2 / (n_in + n_out)),
    "xavier_normal": lambda rng, n_out, n_in: _normal(rng, n_out, n_in, 2 / (n_in + n_out)),
    "he_uniform": lambda rng, n_out, n_in: _uniform(rng, n_out, n_in, 2 / n_in),
    "he_normal": lambda rng, n_out, n_in: _normal(rng, n_out, n_in, 2 / n_in),
    "zeros": lambda rng, n_out, n_in: np.zeros((n_out, n_in)),
}
