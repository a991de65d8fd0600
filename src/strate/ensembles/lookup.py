"""Reading many piecewise-linear curves at once. A long training does it at every visit of a row."""

from collections.abc import Sequence

import numpy as np

from strate.arrays import Array, blocks

#: The inputs that are worked out together, so that they stay in the cache.
_BLOCK_VALUES = 1 << 18


class Lookup:
    """The curves of several numbers that have as many inputs each.

    Each number has a power of two of slots: one for each knot, spare ones, and the last for a gap.
    """

    def __init__(self, curves: Sequence[tuple[Array, Array, Array]]) -> None:
        """For each number: its knots, its inputs at each knot, and its inputs at a gap."""
        depth = max(len(knots) for knots, _, _ in curves).bit_length()
        self.n_numbers, self.width, self._size = len(curves), len(curves[0][2]), 1 << depth
        slots = self.n_numbers, self._size
        starts, spans = np.full(slots, np.inf), np.ones(slots)
        heights, rises = np.zeros((2, *slots, self.width), np.float32)
        for place, (knots, at_knots, at_gap) in enumerate(curves):
            count = len(knots)
            starts[place, :count], spans[place, : count - 1] = knots, np.diff(knots)
            heights[place, :count], heights[place, -1] = at_knots, at_gap
            rises[place, : count - 1] = np.diff(at_knots, axis=0)
        self._ends = np.array([knots[[0, -1]] for knots, _, _ in curves]).T.copy()
        self._pivots = [starts[:, 1 << d :: 2 << d].ravel() for d in reversed(range(depth))]
        self._starts, self._spans = starts.ravel(), spans.ravel()
        self._heights, self._rises = heights.reshape(-1, self.width), rises.reshape(-1, self.width)

    def fill(self, numbers: Array, inputs: Array) -> None:
        """Write the inputs of each row of numbers, side by side."""
        for rows in blocks(len(numbers), _BLOCK_VALUES // inputs.shape[1]):
            slots, fractions = self._locate(numbers[rows])
            flat = self._rises.take(slots, axis=0).reshape(len(slots), -1)
            flat *= fractions.repeat(self.width, axis=1)  # broadcasting over so few is slower
            below = self._heights.take(slots, axis=0).reshape(flat.shape)
            np.add(flat, below, out=inputs[rows])

    def _locate(self, numbers: Array) -> tuple[Array, Array]:
        """Each number's slot, and how far it lies towards the next."""
        values = np.clip(np.ascontiguousarray(numbers, float), *self._ends)
        firsts = np.arange(self.n_numbers)
        # All the cells take each step of a binary search together. With no branch to mispredict,
        # that is twice as fast as `searchsorted`.
        slots = np.tile(firsts, (len(values), 1))
        for pivots in self._pivots:
            above = pivots.take(slots) <= values
            slots += slots
            slots += above
        values -= self._starts.take(slots)
        values /= self._spans.take(slots)
        if (gaps := np.isnan(values)).any():
            slots[gaps] += self._size - 1
            values[gaps] = 0
        return slots, values.astype(np.float32)
