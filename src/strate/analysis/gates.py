"""Reading a unit with two inputs as a logic gate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from strate.errors import DataError
from strate.inputs import as_numbers

_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
# Fourteen of the sixteen truth tables: no line draws XOR or its opposite.
_NAMES: dict[tuple[int, ...], str] = {
    (0, 0, 0, 0): "FALSE",
    (0, 0, 0, 1): "AND",
    (0, 0, 1, 0): "x1 AND NOT x2",
    (0, 0, 1, 1): "x1",
    (0, 1, 0, 0): "x2 AND NOT x1",
    (0, 1, 0, 1): "x2",
    (0, 1, 1, 1): "OR",
    (1, 0, 0, 0): "NOR",
    (1, 0, 1, 0): "NOT x2",
    (1, 0, 1, 1): "x1 OR NOT x2",
    (1, 1, 0, 0): "NOT x1",
    (1, 1, 0, 1): "x2 OR NOT x1",
    (1, 1, 1, 0): "NAND",
    (1, 1, 1, 1): "TRUE",
}


class Gate(NamedTuple):
    name: str
    #: The answers at (0, 0), (0, 1), (1, 0) and (1, 1).
    truth_table: tuple[int, ...]
    #: Where the unit's line cuts each axis, −bias/weight; None where it is parallel to it.
    cuts: tuple[float | None, ...]


def logic_gate(weights: ArrayLike, bias: ArrayLike) -> Gate:
    """The gate that a unit computes on inputs of 0 and 1. It is on when its sum is 0 or more."""
    pair, offset = as_numbers(weights, "weights").ravel(), as_numbers(bias, "bias").ravel()
    if (pair.size, offset.size) != (2, 1) or not np.isfinite([*pair, *offset]).all():
        raise DataError(
            "A gate has two finite weights and one bias, such as network.weights[0][j] and "
            "network.biases[0][j] in a network with two inputs."
        )
    table = tuple(int(total >= 0) for total in _CORNERS @ pair + offset)
    cuts = tuple(-float(offset[0]) / float(weight) if weight else None for weight in pair)
    return Gate(_NAMES[table], table, cuts)
