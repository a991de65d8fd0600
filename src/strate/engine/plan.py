"""A list of stages in the making, and the memory that they point to."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from strate.arrays import CACHE_LINE, Array, address, aligned_zeros, round_up, row_stride
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.kernels.interpreter import Instruction, Portion
from strate.engine.kernels.tiles import WORD
from strate.engine.language.functions import Kernel
from strate.engine.language.structs import address_of
from strate.engine.machine_code import compiled
from strate.engine.pace import Pace

T = TypeVar("T")
# Small buffers are cut from blocks, since each NumPy array takes microseconds to make.
_BLOCK_BYTES = 64 << 10
# A core fetches ahead as far as the end of a page, and would take another core's buffer from it.
_PAGE_BYTES = 4 << 10


class Plan:
    """The stages of one team of parts, for whole rounds or for one half of each."""

    def __init__(self, dtype: np.dtype[Any], pace: Pace, half: int | None = None) -> None:
        self.dtype, self.pace = dtype, pace
        self.chunk, self.n_parts = pace.chunk, pace.n_parts
        #: For each phase, each part's stages.
        self.phases: list[list[list[Instruction]]] = []
        self._portion = Portion(0, 1) if half is None else Portion(half, 2)
        self._kernels = compiled(dtype)
        self._kept: list[Any] = []
        self._row_local = False
        self._gap = _PAGE_BYTES if pace.n_parts > 1 else 0
        self.n_bytes = self._free = self._room = 0

    def keep(self, owner: T) -> T:
        """Keep memory alive for as long as kernels may point to it."""
        self._kept.append(owner)
        return owner

    def zeros(self, count: int, dtype: DTypeLike | None = None) -> Array:
        array = self.keep(aligned_zeros(count, self.dtype if dtype is None else dtype))
        self.n_bytes += array.nbytes
        return array

    def allocate(self, count: int, dtype: DTypeLike | None = None) -> int:
        """The address of zeros on cache lines of their own."""
        itemsize = self.dtype.itemsize if dtype is None else np.dtype(dtype).itemsize
        size = round_up(count * itemsize + 1, 2 * CACHE_LINE) + self._gap
        if size > self._room:
            self._room = max(size, _BLOCK_BYTES)
            self._free = address(self.zeros(self._room, np.uint8))
        self._free, self._room = self._free + size, self._room - size
        return self._free - size

    def matrix(self, width: int, copies: int = 1) -> Matrix:
        """Room for a row of `width` values for each example of a round."""
        stride = row_stride(width, self.dtype.itemsize)
        return Matrix(self.allocate(copies * self.chunk * stride + WORD), stride)  # see Marking

    def finisher(self, kernel: Kernel, operands: Any) -> Finisher:
        return Finisher(self._kernels[kernel], address_of(self.keep(operands)))

    def new_phase(self) -> None:
        """Make the stages that follow wait for all before them, in the other team too."""
        self.phases.append([[] for _ in range(self.n_parts)])
        self._row_local = False

    def barrier(self, *, row_local: bool = False) -> None:
        """Make the stages that follow wait for the team's earlier ones.

        Stages that touch only their own part's rows need not wait for others of their kind.
        """
        if not self.phases or (self.n_parts > 1 and not (row_local and self._row_local)):
            self.new_phase()
        self._row_local = row_local

    def add(
        self,
        part: int,
        kernel: Kernel,
        operands: Any,
        share: Block,
        *,
        rows: tuple[int, int] = (0, 0),
        only_closing: bool = False,
    ) -> None:
        """Add a stage. With `rows=(i, n)`, it covers the i-th of n shares of the round's rows."""
        addresses = self._kernels[kernel], address_of(self.keep(operands))
        self.phases[-1][part].append(
            Instruction(*addresses, share, self._portion, Portion(*rows), only_closing)
        )

    def add_by_rows(self, kernel: Kernel, operands: Any, columns: int = 0) -> None:
        self.barrier(row_local=True)
        for part in range(self.n_parts):
            self.add(part, kernel, operands, Block(columns=columns), rows=(part, self.n_parts))
