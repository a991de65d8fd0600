"""Running finished plans."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache, partial
from itertools import accumulate
from time import perf_counter
from typing import Any

import numpy as np

from strate.arrays import address, round_up
from strate.engine.kernels.interpreter import (
    SPACING,
    Epoch,
    Instruction,
    Machine,
    Member,
    interpret,
)
from strate.engine.kernels.products import SCRATCH_BYTES
from strate.engine.language.functions import Kernel
from strate.engine.language.structs import address_of, array_of, at_address, size_of
from strate.engine.machine_code import compiled
from strate.engine.pace import Pace
from strate.engine.plan import Plan
from strate.engine.teamwork import FEWEST_ROUNDS, Teamwork
from strate.engine.threads import lend


@cache
def callable_kernel(kernel: Kernel, dtype: np.dtype[Any]) -> Callable[..., None]:
    """A kernel that Python can call, with addresses for structs. It runs without the GIL."""
    arguments = [ctypes.c_int64] * kernel.__code__.co_argcount
    return ctypes.CFUNCTYPE(None, *arguments)(compiled(dtype)[kernel])


def bound_kernel(kernel: Kernel, dtype: np.dtype[Any], operands: Any) -> Callable[[], None]:
    """A call of a kernel on one struct, which the caller must keep alive."""
    return partial(callable_kernel(kernel, dtype), ctypes.c_int64(address_of(operands)))


class Program:
    """The plans of one or two teams, laid out for the interpreter."""

    def __init__(self, plans: Sequence[Plan], pace: Pace) -> None:
        self._plans, self._pace, memory = plans, pace, plans[0]
        self._n_phases = max(len(plan.phases) for plan in plans)
        lists: list[list[Instruction]] = [[] for _ in range(self._n_phases * pace.n_parts)]
        for team, plan in enumerate(plans):
            first_part = team * plan.n_parts % pace.n_parts  # a lone part plays both teams
            for phase, parts in enumerate(plan.phases):
                for part, stages in enumerate(parts, phase * pace.n_parts + first_part):
                    lists[part] += stages
        instructions = array_of(Instruction, [stage for stages in lists for stage in stages])
        self._words = memory.zeros(SPACING * (2 * pace.n_parts + 1), np.int64)
        machine = Machine(
            address_of(memory.keep(instructions)),
            address(memory.keep(np.array([0, *accumulate(map(len, lists))], np.int64))),
            self._n_phases,
            pace.n_parts,
            address(self._words),
            Epoch(chunk=pace.chunk),
        )
        self._epoch, self._machine = machine.epoch, address_of(memory.keep(machine))
        self._members = [_new_member(memory, self._machine, each) for each in range(pace.n_parts)]
        self._calls = [bound_kernel(interpret, memory.dtype, each) for each in self._members]
        # Replicas exchange so little that they always gain from a second core.
        self._replicated = len(plans) > 1
        in_doubt = pace.n_parts > 1 and (self._replicated or pace.rounds_per_call >= FEWEST_ROUNDS)
        self.teamwork = Teamwork(pace.rounds_per_call, in_doubt=in_doubt)
        self._helpers: dict[int, Future[None]] = {}

    def run(self, order: int, count: int, batch_size: int, schedule: int, update: int = 0) -> None:
        """Run every round of an epoch, returning to Python often enough to answer Ctrl-C."""
        chunk, n_parts, teamwork = self._pace.chunk, self._pace.n_parts, self.teamwork
        epoch, leader = self._epoch, self._members[0]
        epoch.order, epoch.count, epoch.batch_size = order, count, batch_size
        epoch.schedule, epoch.first_update = schedule, update
        n_batches, rest = divmod(count, batch_size)
        n_rounds = (n_batches * round_up(batch_size, chunk) + round_up(rest, chunk)) // chunk
        done = 0
        while done < n_rounds:
            rounds = min(n_rounds - done, teamwork.next_rounds())
            leader.n_rounds, leader.opens_epoch, done = rounds, done == 0, done + rounds
            epoch.streams = teamwork.far and self._replicated
            self._words[-1] = alone = teamwork.far and not self._replicated
            for member in range(1, 1 if alone else n_parts):
                if member not in self._helpers or self._helpers[member].done():
                    self._helpers[member] = lend(partial(self._help, member))
            began = perf_counter()
            self._calls[0]()
            teamwork.record(rounds, perf_counter() - began)

    def repeat(self, count: int) -> None:
        """Run the last epoch again, alone and on its first examples. It must be a single round."""
        self._epoch.count = count
        self._calls[0]()

    def _help(self, member: int) -> None:
        self._calls[member]()  # as a method, it keeps the program's memory alive meanwhile


def _new_member(memory: Plan, machine: int, number: int) -> Member:
    """With its scratch memory, on cache lines of their own."""
    member = at_address(Member, memory.allocate(size_of(Member), np.uint8))
    member.machine, member.number = machine, number
    member.round.scratch = memory.allocate(SCRATCH_BYTES, np.uint8)
    return member
