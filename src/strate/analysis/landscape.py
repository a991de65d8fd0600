"""The loss on the straight line between two networks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from strate.arrays import Array, Rows
from strate.errors import SettingError
from strate.inputs import as_numbers, check_finite
from strate.network import Network


class LossLine(NamedTuple):
    #: 0 is the first network, and 1 the second.
    positions: Array
    losses: Array


def loss_along_line(
    start: Network, end: Network, X: Rows, y: ArrayLike, *, positions: ArrayLike | None = None
) -> LossLine:
    """The loss of (1 − t)·start + t·end at each position t; by default, 51 from 0 to 1.

    A convex loss would never rise above its chord.
    """
    if start.architecture._replace(dtype=end.dtype) != end.architecture:
        raise SettingError("The two networks must have the same sizes, functions and options.")
    given = np.linspace(0, 1, 51) if positions is None else positions
    places = as_numbers(given, "positions").astype(np.float64).ravel()
    check_finite(places, "positions", places.dtype)
    between, losses = start.copy(), []
    for t in places:
        pairs = zip(start.parameters, end.parameters, strict=True)
        between.parameters[:] = [(1 - t) * here + t * there for here, there in pairs]
        losses.append(between.loss(X, y))
    return LossLine(places, np.array(losses))
