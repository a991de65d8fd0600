"""Universal approximation by construction: a function of one variable as a sum of bumps."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from strate import options
from strate.errors import DataError, SettingError
from strate.inputs import as_numbers
from strate.network import Network


def bump_network(
    function: Callable[[float], ArrayLike],
    n_bumps: int,
    *,
    interval: tuple[float, float] = (0.0, 1.0),
    sharpness: float = 20.0,
) -> Network:
    """A network with two sigmoid units for each bump, built with no training.

    The interval is cut into equal cells. Over the cell from a to b stands the bump
    σ(k(x − a)) − σ(k(x − b)), as high as `function` is at the middle, where k is `sharpness`
    over the cell's width.
    """
    count = options.whole("n_bumps", n_bumps)
    if np.shape(interval) != (2,) or not -math.inf < interval[0] < interval[1] < math.inf:
        raise SettingError(f"interval must be (low, high), finite and in order; got {interval}.")
    low, high = interval
    steepness = options.positive("sharpness", sharpness) * count / (high - low)
    network = Network(
        [1, 2 * count, 1], activation="sigmoid", output="identity", init="zeros", dtype="float64"
    )
    edges = np.linspace(low, high, count + 1)
    middles = (edges[:-1] + edges[1:]) / 2
    heights = as_numbers([function(x) for x in middles.tolist()], "The function's result").ravel()
    if len(heights) != count:
        raise DataError("The function must return one number for each x.")
    if not (finite := np.isfinite(heights)).all():
        raise DataError(f"The function is not finite at x = {middles[finite.argmin()]:g}.")
    # A bump is at half height on its edges, so the two outer ones move out of the interval.
    edges[0], edges[-1] = 2 * low - high, 2 * high - low
    network.weights[0][:] = steepness
    network.biases[0] = -steepness * np.column_stack([edges[:-1], edges[1:]]).ravel()
    network.weights[1][0] = np.outer(heights, [1, -1]).ravel()
    return network
