"""Reading the curves of all a table's numbers at once."""

from collections.abc import Sequence

import numpy as np

from strate.arrays import Array, address, row_blocks
from strate.engine.kernels.curves import Blending, Placing, Terms, blend, place
from strate.engine.language.structs import address_of
from strate.engine.program import callable_kernel

_REAL = np.dtype(np.float32)


class Lookup:
    def __init__(self, curves: Sequence[tuple[Array, Array]]) -> None:
        """For each number: its knots, and a row of heights for each knot and then for a gap."""
        counts = [len(heights) for _, heights in curves]
        widths = [heights.shape[1] for _, heights in curves]
        self.n_slots, self.width = sum(counts), sum(widths)
        self._first_slots = np.cumsum([0, *counts], dtype=np.int64)
        self._knots = np.concatenate([[], *(np.append(x, np.nan) for x, _ in curves)], dtype=float)
        # Each slot's heights start where those of the slot before end.
        self._first_heights = np.repeat([0, *widths], [1, *counts]).cumsum(dtype=np.int64)
        self._heights = np.concatenate([[], *(x.ravel() for _, x in curves)], dtype=_REAL)

    def terms(self, numbers: Array, n_terms: int) -> tuple[Array, Array]:
        """Rows of slots and of their shares, which start with two for each number."""
        numbers = np.require(numbers, float, "A")
        slots, shares = (np.empty((len(numbers), n_terms), kind) for kind in (np.int32, _REAL))
        placing = Placing(
            result=Terms(numbers.shape[1], n_terms, slots=address(slots), shares=address(shares)),
            first_slots=address(self._first_slots),
            knots=address(self._knots),
            numbers=address(numbers),
            row_step=numbers.strides[0] // numbers.itemsize,
            column_step=numbers.strides[1] // numbers.itemsize,
        )
        callable_kernel(place, _REAL)(address_of(placing), len(numbers))
        return slots, shares

    def fill(self, numbers: Array, inputs: Array) -> None:
        """Start each row of float32 `inputs` with the heights of its numbers' curves."""
        n_numbers, stride = numbers.shape[1], inputs.strides[0] // _REAL.itemsize
        for rows in row_blocks(numbers) if n_numbers else ():
            slots, shares = self.terms(numbers[rows], 2 * n_numbers)
            blending = Blending(
                terms=Terms(n_numbers, 2 * n_numbers, slots=address(slots), shares=address(shares)),
                first_heights=address(self._first_heights),
                heights=address(self._heights),
                result=address(inputs[rows]),
                stride=stride,
            )
            callable_kernel(blend, _REAL)(address_of(blending), len(slots))
