"""Running finished plans."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache, partial
from itertools import accumulate
from time import perf_counter
from typing import Any

import numpy as np

from strate.arrays import CACHE_LINE, round_up
from strate.engine.kernels.common import Round
from strate.engine.kernels.interpreter import SPACING, Epoch, Instruction, Machine, interpret
from strate.engine.kernels.products import SCRATCH_BYTES
from strate.engine.language.compiler import Kernel, compiled
from strate.engine.language.structs import address_of, array_of, at_address, size_of
from strate.engine.layout import Pace, address
from strate.engine.plan import Plan
from strate.engine.teamwork import Teamwork
from strate.engine.threads import lend


@cache
def callable_kernel(kernel: Kernel, dtype: np.dtype[Any]) -> Callable[..., None]:
    """A kernel that Python can call, with addresses for structs. It runs without the GIL."""
    arguments = [ctypes.c_int64] * kernel.__code__.co_argcount
    return ctypes.CFUNCTYPE(None, *arguments)(compiled(dtype)[kernel].address)


def bound_kernel(kernel: Kernel, dtype: np.dtype[Any], operands: Any) -> Callable[[], None]:
    """A call of a kernel on one struct, which the caller must keep alive."""
    return partial(callable_kernel(kernel, dtype), address_of(operands))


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
        self._rounds = [_new_round(memory) for _ in range(pace.n_parts)]
        # Replicas exchange so little that they always gain from a second core.
        self._teamwork = Teamwork(pace.rounds_per_call, in_doubt=len(plans) == 1 < pace.n_parts)
        self._helpers: dict[int, Future[None]] = {}
        self._interpret = callable_kernel(interpret, memory.dtype)

    def run(self, order: int, count: int, batch_size: int, schedule: int, update: int = 0) -> None:
        """Run every round of an epoch, returning to Python often enough to answer Ctrl-C."""
        chunk, n_parts, teamwork = self._pace.chunk, self._pace.n_parts, self._teamwork
        epoch, phase = self._epoch, self._words.item(0)
        epoch.order, epoch.count, epoch.batch_size = order, count, batch_size
        epoch.schedule, epoch.first_update, epoch.first_phase = schedule, update, phase
        n_batches, rest = divmod(count, batch_size)
        n_rounds = (n_batches * round_up(batch_size, chunk) + round_up(rest, chunk)) // chunk
        while n_rounds:
            rounds = min(n_rounds, teamwork.next_rounds())
            n_rounds, phase = n_rounds - rounds, phase + rounds * self._n_phases
            self._words[-1] = teamwork.alone
            for member in range(1, 1 if teamwork.alone else n_parts):
                if member not in self._helpers or self._helpers[member].done():
                    self._helpers[member] = lend(partial(self._help, member))
            began = perf_counter()
            self._interpret(self._machine, self._rounds[0], 0, phase)
            teamwork.record(rounds, perf_counter() - began)

    def _help(self, member: int) -> None:
        self._interpret(self._machine, self._rounds[member], member, 0)


def _new_round(memory: Plan) -> int:
    """A thread's round and its scratch memory, on cache lines of their own."""
    room = round_up(size_of(Round), CACHE_LINE)
    start = memory.allocate(room + SCRATCH_BYTES, np.uint8)
    at_address(Round, start).scratch = start + room
    return start
