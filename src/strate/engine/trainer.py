"""Running epochs, and passing parameters in and out."""

import warnings

import numpy as np

from strate.arrays import Array, Rows, address
from strate.engine.intake import Intake
from strate.engine.kernels import batches, epochs
from strate.engine.language.target import BFLOAT_DOT
from strate.engine.pace import Pace
from strate.engine.products import FEWEST_TO_PAIR
from strate.engine.program import bound_kernel
from strate.engine.step import Step
from strate.engine.stepping import Design, borrow
from strate.engine.workspace import FIRST_MOMENT, GRADIENT, VALUES
from strate.parameters import Parameters


def has_bfloat16() -> bool:
    return BFLOAT_DOT is not None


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
        if step.bfloat16 and not has_bfloat16():
            warnings.warn("This CPU has no bfloat16 products: training in float32.", stacklevel=5)
        bfloat16 = step.bfloat16 and has_bfloat16() and batch_size >= FEWEST_TO_PAIR
        intake = Intake.of(X, architecture, training=True, bfloat16=bfloat16)
        pace = Pace.of(architecture, intake, batch_size, threads, 3)._replace(bfloat16=bfloat16)
        planned = step if step.dropout else step._replace(seed=0)
        design = Design(architecture, intake, pace, batch_size, planned)
        self._stepping = stepping = borrow(self, design, store, X)
        stepping.bind(y, weights, self.losses, self.squares)
        self._program, self._workspaces = stepping.program, stepping.workspaces
        self._arrays = store.arrays()
        self._pairs = [workspace.pairs(VALUES, self._arrays) for workspace in self._workspaces]
        self.refresh()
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

    def moments(self) -> list[list[Array]]:
        """A copy of each of the optimiser's moments, in the order of `Parameters.arrays`."""
        moments = [list(map(np.empty_like, self._arrays)) for _ in range(self.step.n_moments)]
        for plane, arrays in enumerate(moments, FIRST_MOMENT):
            self._workspaces[0].write(plane, arrays)
        return moments

    def fits(self, moments: list[list[Array]]) -> bool:
        """Whether these are the moments of the same optimiser, for a network of the same shape."""
        shapes = [[array.shape for array in arrays] for arrays in moments]
        return shapes == [[array.shape for array in self._arrays]] * self.step.n_moments

    def set_moments(self, moments: list[list[Array]]) -> None:
        if not self.fits(moments):
            raise ValueError("its optimiser's state does not fit its network.")
        for plane, arrays in enumerate(moments, FIRST_MOMENT):
            for workspace in self._workspaces:
                workspace.read(plane, arrays)

    def write_gradient(self, arrays: list[Array]) -> None:
        """For a step whose method is "none": the last batch's, without the penalty's."""
        self._workspaces[0].write(GRADIENT, arrays)

    def _bind_chores(self) -> None:
        order, n_visits, batch_size, schedule = self._epoch
        state = self._workspaces[0].planes[: 1 + self.step.n_moments]
        losses, squares, shares = map(address, (self.losses, self.squares, self.shares))
        self._shuffling = batches.Shuffle(order, n_visits, self.step.seed, 0)
        self._averaging = epochs.Averaging(losses, n_visits, batch_size, schedule, squares, shares)
        self._inspection = epochs.Inspection(address(state), state.size)
        self._shuffle = bound_kernel(batches.shuffle, state.dtype, self._shuffling)
        self._average = bound_kernel(epochs.average_losses, state.dtype, self._averaging)
        self._inspect = bound_kernel(epochs.inspect_values, state.dtype, self._inspection)
