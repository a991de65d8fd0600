"""Putting stages into phases, and running the result."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from strate.arrays import Array, aligned_zeros, round_up
from strate.engine.kernels.common import Block, Finisher, Round
from strate.engine.kernels.interpreter import SPACING, Epoch, Instruction, Machine, interpret
from strate.engine.kernels.products import SCRATCH_BYTES
from strate.engine.language.compiler import Kernel, compiled
from strate.engine.language.structs import address_of, size_of
from strate.engine.threads import pool

T = TypeVar("T")


@cache
def callable_kernel(kernel: Kernel, dtype: np.dtype[Any]) -> Callable[..., None]:
    """A kernel that Python can call, with addresses for structs. It runs without the GIL."""
    arguments = [ctypes.c_int64] * kernel.__code__.co_argcount
    return ctypes.CFUNCTYPE(None, *arguments)(compiled(dtype)[kernel].address)


class Program:
    """Stages for each part of a round, and the memory that they point to."""

    def __init__(self, dtype: np.dtype[Any], n_parts: int) -> None:
        self.dtype, self.n_parts = dtype, n_parts
        self._kernels = compiled(dtype)
        self._kept: list[Any] = []
        self._phases: list[list[list[Instruction]]] = []
        self._row_local = False

    def keep(self, owner: T) -> T:
        """Keep memory alive for as long as kernels may point to it."""
        self._kept.append(owner)
        return owner

    def zeros(self, count: int, dtype: DTypeLike | None = None) -> Array:
        return self.keep(aligned_zeros(count, self.dtype if dtype is None else dtype))

    def allocate(self, count: int, dtype: DTypeLike | None = None) -> int:
        return int(self.zeros(count, dtype).ctypes.data)

    def table(self, kernels: Sequence[Kernel | None]) -> int:
        addresses = [self._kernels[kernel].address if kernel else 0 for kernel in kernels]
        return address_of(self.keep((ctypes.c_int64 * len(addresses))(*addresses)))

    def finisher(self, kernel: Kernel, operands: Any) -> Finisher:
        return Finisher(self._kernels[kernel].address, address_of(self.keep(operands)))

    def barrier(self, *, row_local: bool = False) -> None:
        """Make the stages that follow wait for all before them.

        Stages that touch only their own part's rows need not wait for others of their kind.
        """
        if not self._phases or (self.n_parts > 1 and not (row_local and self._row_local)):
            self._phases.append([[] for _ in range(self.n_parts)])
        self._row_local = row_local

    def add(
        self,
        part: int,
        kernel: Kernel,
        operands: Any,
        share: Block,
        *,
        row_parts: int = 0,
        only_closing: bool = False,
    ) -> None:
        """Add a stage. With `row_parts`, it covers this part's rows of the round; 1 is all."""
        addresses = self._kernels[kernel].address, address_of(self.keep(operands))
        row_part = part % row_parts if row_parts else 0
        self._phases[-1][part].append(
            Instruction(*addresses, share, row_parts, row_part, only_closing)
        )

    def add_by_rows(self, kernel: Kernel, operands: Any, columns: int = 0) -> None:
        self.barrier(row_local=True)
        for part in range(self.n_parts):
            self.add(part, kernel, operands, Block(columns=columns), row_parts=self.n_parts)

    def finish(self, chunk: int, rounds_per_call: int) -> None:
        """Lay the stages out for the interpreter. A round will have at most `chunk` rows."""
        lists = [part for phase in self._phases for part in phase]
        flat = [instruction for each in lists for instruction in each]
        instructions = self.keep((Instruction * len(flat))(*flat))  # type: ignore[operator]
        entries = self.keep(np.array([0, *accumulate(map(len, lists))], np.int64))
        self._words = self.zeros(SPACING * (self.n_parts + 1), np.int64)
        self._machine = Machine(
            address_of(instructions),
            entries.ctypes.data,
            len(self._phases),
            self.n_parts,
            self._words.ctypes.data,
            Epoch(chunk=chunk),
        )
        self._epoch, self._address = self._machine.epoch, address_of(self._machine)
        self._rounds = [self._new_round() for _ in range(self.n_parts)]
        self._helpers: dict[int, Future[None]] = {}
        self._interpret = callable_kernel(interpret, self.dtype)
        self._chunk, self._n_phases = chunk, len(self._phases)
        self._phases_per_call = rounds_per_call * self._n_phases

    def run(self, order: int, count: int, batch_size: int, schedule: int, update: int = 0) -> None:
        """Run every round of an epoch, returning to Python often enough to answer Ctrl-C."""
        epoch, chunk, phase = self._epoch, self._chunk, self._words.item(0) // 2
        epoch.order, epoch.count, epoch.batch_size = order, count, batch_size
        epoch.schedule, epoch.first_update, epoch.first_phase = schedule, update, phase
        n_batches, rest = divmod(count, batch_size)
        n_rounds = (n_batches * round_up(batch_size, chunk) + round_up(rest, chunk)) // chunk
        end = phase + n_rounds * self._n_phases
        while phase < end:
            for member in range(1, self.n_parts):
                if member not in self._helpers or self._helpers[member].done():
                    self._helpers[member] = pool().submit(self._help, member)
            phase = min(end, phase + self._phases_per_call)
            self._interpret(self._address, self._rounds[0], 0, phase)

    def _help(self, member: int) -> None:
        self._interpret(self._address, self._rounds[member], member, 0)

    def _new_round(self) -> int:
        # On cache lines of its own, since its thread writes to it all the time.
        address = self.allocate(size_of(Round) + SCRATCH_BYTES + 128, np.uint8)
        scratch = address + round_up(size_of(Round), 128)
        Round.from_address(address).scratch = scratch  # type: ignore[attr-defined]
        return address
