"""The whole training step as one program."""

import numpy as np

from strate.arrays import Array, Rows
from strate.engine.forward import Forward
from strate.engine.kernels import batches, epochs
from strate.engine.layout import Intake, Pace, address, replicates
from strate.engine.learning import Learning
from strate.engine.plan import Plan
from strate.engine.program import Program, bound_kernel
from strate.engine.step import Step
from strate.engine.workspace import OTHER_GRADIENT, VALUES, Workspace
from strate.parameters import Parameters


class Trainer:
    """Runs epochs over checked examples, on its own copy of the parameters.

    Before each epoch, fill `order` with the examples to visit, `schedule` with each batch's
    rate, scale and penalty, and `shares` with its part in the epoch's loss. After it, `losses`
    has each visit's weighted loss, and `squares` each batch's sum of squared weights if the step
    is penalised.
    """

    def __init__(
        self,
        store: Parameters,
        X: Rows,
        y: Array,
        weights: Array | None,
        n_visits: int,
        batch_size: int,
        step: Step,
        threads: int,
    ) -> None:
        self.step, self.batch_size, self.n_updates = step, batch_size, 0
        n_batches = -(-n_visits // batch_size)
        self.order = np.zeros(n_visits, np.int64)
        self.schedule = np.zeros((n_batches, 3))
        self.losses, self.squares = np.zeros(n_visits), np.zeros(n_batches)
        self.shares = np.zeros(n_batches)
        self._epoch = address(self.order), n_visits, batch_size, address(self.schedule)

        architecture = store.architecture
        intake = Intake.of(X, architecture, training=True)
        pace = Pace.of(architecture, intake, batch_size, threads, 3)
        halved = replicates(architecture, intake, batch_size)
        team_pace, intake = (pace.halved(), Intake(intake.form)) if halved else (pace, intake)
        n_copies = 2 if halved and pace.n_parts > 1 else 1
        self.workspaces = [Workspace(store, intake, team_pace) for _ in range(n_copies)]
        self._pairs = [workspace.pairs(VALUES, store) for workspace in self.workspaces]
        self.refresh()

        plans: list[Plan] = []

        def new_team(workspace: Workspace, half: int | None = None) -> Learning:
            plans.append(plan := Plan(architecture.dtype, team_pace, half))
            plan.keep((workspace, y, weights))
            forward = Forward(
                plan, workspace.layers, intake, training=True, dropout=step.dropout, seed=step.seed
            )
            plan.keep(forward.feed).bind(X)
            forward.bind_targets(y, weights, self.losses)
            squares = address(self.squares) if step.penalised and not half else 0
            return Learning(forward, workspace, step, squares)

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
        self._program = Program(plans, pace)
        self._bind_chores()

    def shuffle(self, epoch: int) -> None:
        self._shuffling.epoch = epoch
        self._shuffle()

    def run_epoch(self) -> None:
        self._program.run(*self._epoch, self.n_updates)
        self.n_updates += len(self.schedule)

    def mean_losses(self, factor: float) -> tuple[float, float]:
        """The last epoch's loss and its first batch's: `factor` times the data's, plus penalty."""
        self._averaging.factor = factor
        self._average()
        return self._averaging.mean, self._averaging.first

    def commit(self) -> bool:
        """Copy the parameters to the network if they and the moments are finite, and say so."""
        self._inspect()
        if not self._inspection.finite:
            return False
        for ours, networks in self._pairs[0]:
            networks[...] = ours
        return True

    def refresh(self) -> None:
        """Take up any change made to the network since the last commit."""
        for pairs in self._pairs:
            for ours, networks in pairs:
                ours[...] = networks

    def _bind_chores(self) -> None:
        order, n_visits, batch_size, schedule = self._epoch
        state = self.workspaces[0].planes[: 1 + self.step.n_moments]
        losses, squares, shares = map(address, (self.losses, self.squares, self.shares))
        self._shuffling = batches.Shuffle(order, n_visits, self.step.seed, 0)
        self._averaging = epochs.Averaging(losses, n_visits, batch_size, schedule, squares, shares)
        self._inspection = epochs.Inspection(address(state), state.size)
        self._shuffle = bound_kernel(batches.shuffle, state.dtype, self._shuffling)
        self._average = bound_kernel(epochs.average_losses, state.dtype, self._averaging)
        self._inspect = bound_kernel(epochs.inspect_values, state.dtype, self._inspection)
