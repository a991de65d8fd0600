"""The whole training step as one program, which later trainings of the same shape use again."""

import os
import weakref
from collections import deque
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from strate.arrays import Array, Rows, address
from strate.engine.forward import Forward
from strate.engine.intake import Intake
from strate.engine.learning import Learning
from strate.engine.pace import Pace, replicates
from strate.engine.plan import Plan
from strate.engine.program import Program
from strate.engine.step import Step
from strate.engine.workspace import OTHER_GRADIENT, Workspace
from strate.parameters import Architecture, Parameters

#: Planning takes a millisecond or two, which shows beside a small network's epoch. So the programs
#: for the last few shapes are kept, unless their buffers would be larger than this.
_SHAPES_KEPT, _BYTES_KEPT = 8, 16 << 20


class Design(NamedTuple):
    """All that decides a program."""

    architecture: Architecture
    intake: Intake
    pace: Pace
    batch_size: int
    step: Step


class Stepping:
    """A program, with its copies of the parameters. Bind it before running it."""

    def __init__(self, design: Design, store: Parameters, X: Rows) -> None:
        architecture, intake, pace, batch_size, step = design
        halved = replicates(architecture, intake, batch_size)
        team_pace, intake = (pace.halved(), Intake(intake.form)) if halved else (pace, intake)
        n_copies = 2 if halved and pace.n_parts > 1 else 1
        self.workspaces = [Workspace(store, intake, team_pace) for _ in range(n_copies)]
        self._teams: list[Learning] = []

        def new_team(workspace: Workspace, half: int | None = None) -> Learning:
            plan = Plan(architecture.dtype, team_pace, half)
            plan.keep(workspace)
            forward = Forward(
                plan, workspace.layers, intake, training=True, dropout=step.dropout, seed=step.seed
            )
            forward.feed.bind(X)
            measures = step.penalised and not half
            self._teams.append(Learning(forward, workspace, step, measures_weights=measures))
            return self._teams[-1]

        if n_copies == 2:  # both copies get both halves of the gradient, and stay equal
            for half, workspace in enumerate(self.workspaces):
                team = new_team(workspace, half)
                team.keep(copy_to=self.workspaces[1 - half])
                team.update(with_other_half=True)
        elif halved:  # the same sums, for one thread
            first, second = (new_team(self.workspaces[0], half) for half in range(2))
            first.keep()
            second.keep(OTHER_GRADIENT)
            first.update(with_other_half=True)
        elif pace.chunk < batch_size or step.clip_norm is not None or step.method == "none":
            team = new_team(self.workspaces[0])
            team.keep()
            team.update()
        else:
            new_team(self.workspaces[0]).update_at_once()
        self.program = Program([team.forward.plan for team in self._teams], pace)

    def bind(self, y: Array, weights: Array | None, losses: Array, squares: Array) -> None:
        self._bound: object = y, weights, losses, squares
        for team in self._teams:
            team.forward.bind_targets(y, weights, losses)
            if team.weight_squares:
                team.weight_squares.record = address(squares)

    def start_again(self, X: Rows) -> None:
        for team in self._teams:
            team.forward.feed.bind(X)
        for workspace in self.workspaces:
            workspace.planes[:] = 0
        self.program.teamwork.start_again()

    def shelve(self, design: Design) -> None:
        self._bound = None
        for team in self._teams:
            team.forward.feed.release()
        _shelf(design).append(self)

    @property
    def n_bytes(self) -> int:
        planes = sum(workspace.planes.nbytes for workspace in self.workspaces)
        return planes + sum(team.forward.plan.n_bytes for team in self._teams)


def borrow(owner: object, design: Design, store: Parameters, X: Rows) -> Stepping:
    """A program that reads X, for `owner` alone as long as it lives."""
    if design.intake.form == "csr":  # its program is made for the very data
        return Stepping(design, store, X)
    stepping = None
    with suppress(IndexError):  # asking first would race with other threads
        stepping = _shelf(design).pop()
    if stepping is None:
        stepping = Stepping(design, store, X)
    else:
        stepping.start_again(X)
    if stepping.n_bytes <= _BYTES_KEPT:
        weakref.finalize(owner, stepping.shelve, design).atexit = False
    return stepping


@lru_cache(_SHAPES_KEPT)
def _shelf(design: Design) -> deque[Stepping]:
    return deque(maxlen=2)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_shelf.cache_clear)  # they count on the parent's threads
