"""A forward pass as a program, on the network's own parameters."""

from typing import NoReturn

import numpy as np

from strate.arrays import Array, Rows, address
from strate.engine.feeds import ArrayFeed
from strate.engine.forward import Forward
from strate.engine.intake import Intake, input_forms
from strate.engine.layout import PlacedLayer
from strate.engine.pace import Pace
from strate.engine.plan import Plan
from strate.engine.program import Program
from strate.parameters import Parameters


class Inference:
    """Not for two threads at once: it owns the memory of one pass.

    It raises FloatingPointError if a dense input is not finite, which saves reading it twice.
    """

    def __init__(self, store: Parameters, intake: Intake, batch_size: int, threads: int) -> None:
        architecture = store.architecture
        pace = Pace.of(architecture, intake, batch_size, threads, 1)
        # Given rows enough, two teams each work in memory of their own. Sharing one matrix by rows
        # would be slower, since a core fetches ahead into the other's.
        halved = pace.n_parts > 1 and batch_size > pace.chunk
        pace = pace.doubled() if halved else pace
        team_pace, halves = (pace.halved(), (0, 1)) if halved else (pace, (None,))
        layers = [
            PlacedLayer.in_place(layer, team_pace, form)
            for layer, form in zip(
                store.layers, input_forms(store.layers, intake, pace.bfloat16), strict=True
            )
        ]
        plans = [Plan(architecture.dtype, team_pace, half) for half in halves]
        self._teams = [Forward(plan, layers, intake) for plan in plans]
        self._schedule, self._alarm = plans[0].allocate(3, np.float64), plans[0].zeros(1, np.int64)
        for team in self._teams:
            if isinstance(team.feed, ArrayFeed):
                team.feed.watch(self._alarm)
        self._program = Program(plans, pace)

    def run(
        self, X: Rows, outputs: Array, y: Array | None = None, losses: Array | None = None
    ) -> None:
        """Fill `outputs` and, given targets, each row's loss."""
        try:
            self._start(X, np.arange(len(outputs), dtype=np.int64), outputs, y, losses)
        finally:
            for team in self._teams:
                team.feed.release()
        if self._alarm[0]:
            self._raise_alarm()

    def _start(
        self, X: Rows, order: Array, outputs: Array, y: Array | None, losses: Array | None
    ) -> None:
        for team in self._teams:
            team.feed.bind(X)
            team.bind_targets(y, None, losses)
            team.output.exported = address(outputs)
        self._program.run(address(order), len(order), len(order), self._schedule)

    def _raise_alarm(self) -> NoReturn:
        self._alarm[0] = 0
        raise FloatingPointError("An input is not finite.")


class SmallInference(Inference):
    """Bound for good to rows of its own: copying a few is quicker than finding their address."""

    def __init__(self, store: Parameters, like: Array, most_rows: int) -> None:
        architecture = store.architecture
        super().__init__(store, Intake.of(like, architecture, training=False), most_rows, 1)
        self._rows = np.zeros((most_rows, architecture.sizes[0]), like.dtype)
        self._outputs = np.zeros((most_rows, architecture.sizes[-1]), architecture.dtype)
        self._order = np.arange(most_rows, dtype=np.int64)
        self._start(self._rows, self._order, self._outputs, None, None)

    def outputs(self, X: Array) -> Array:
        count = len(X)
        self._rows[:count] = X
        self._program.repeat(count)
        if self._alarm[0]:
            self._raise_alarm()
        return self._outputs[:count].copy()
