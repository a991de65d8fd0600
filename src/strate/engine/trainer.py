"""The whole training step as one program."""

import numpy as np

from strate.arrays import Array, Rows
from strate.engine.backward import Tensor, add_deltas, add_gradients
from strate.engine.forward import Forward
from strate.engine.kernels import batches, optimisers, products
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.language.structs import address_of
from strate.engine.layout import Intake, Pace, address, column_shares
from strate.engine.program import Program, callable_kernel
from strate.engine.step import Step
from strate.engine.workspace import GRADIENT, VALUES, Workspace
from strate.parameters import Parameters


class Trainer:
    """Runs epochs over checked examples, on its own copy of the parameters.

    Before each epoch, fill `order` with the examples to visit, and `schedule` with each batch's
    rate, scale and penalty. After it, `losses` has each visit's weighted loss, and `squares`
    each batch's sum of squared weights if the step is penalised.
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
        self._epoch = address(self.order), n_visits, batch_size, address(self.schedule)

        architecture = store.architecture
        intake, pace = Intake.of(X, architecture), Pace.of(architecture, batch_size, threads, 3)
        self.workspace = Workspace(store, intake, pace)
        self.workspace.read(VALUES, store)
        self._pairs = self.workspace.pairs(VALUES, store)
        n_moments = {"momentum": 1, "nesterov": 1, "adam": 2}.get(step.method, 0)
        self._state = self.workspace.planes[: 1 + n_moments]

        self._program = program = Program(architecture.dtype, pace.n_parts)
        program.keep((self.workspace, y, weights))
        self._forward = Forward(
            program,
            self.workspace.layers,
            intake,
            pace.chunk,
            training=True,
            dropout=step.dropout,
            seed=step.seed,
        )
        self._forward.bind_inputs(X)
        self._forward.bind_targets(y, weights, self.losses)
        self._add_learning(X, chunked=pace.chunk < batch_size)
        program.finish(pace.chunk, pace.rounds_per_call)

    def shuffle(self, epoch: int) -> None:
        operands = batches.Shuffle(*self._epoch[:2], self.step.seed, epoch)
        callable_kernel(batches.shuffle, self._program.dtype)(address_of(operands))

    def run_epoch(self) -> None:
        self._program.run(*self._epoch, self.n_updates)
        self.n_updates += len(self.schedule)

    def commit(self) -> bool:
        """Copy the parameters to the network if they and the moments are finite, and say so."""
        if not np.isfinite(self._state).all():
            return False
        for ours, networks in self._pairs:
            networks[...] = ours
        return True

    def refresh(self) -> None:
        """Take up any change made to the network since the last commit."""
        for ours, networks in self._pairs:
            ours[...] = networks

    def _add_learning(self, X: Rows, *, chunked: bool) -> None:
        program, step = self._program, self.step
        deltas = add_deltas(self._forward)
        if step.penalised:
            weights = [
                Tensor(placed.weights, placed.n_in, placed.columns, True, [])
                for placed in self.workspace.layers
            ]
            penalty = self._add_squares(weights, VALUES)
            penalty.record = address(self.squares)
        program.barrier()
        if step.penalised:
            program.add(0, optimisers.total_squares, penalty, Block(), only_closing=True)

        if not chunked and step.clip_norm is None and step.method != "none":
            self._add_preparation()
            # With nothing else to move them, the weights of an input that is all zeros stay put.
            idle = step.method == "descent" and not step.penalised
            add_gradients(self._forward, deltas, X, self._updating, skips_idle_inputs=idle)
            return
        tensors = add_gradients(self._forward, deltas, X, self._keeping, skips_idle_inputs=False)
        if step.method == "none":
            return
        if step.clip_norm is not None:
            program.barrier()
            norm = self._add_squares(tensors, GRADIENT)
            norm.limit = step.clip_norm
            program.barrier()
            for part in range(program.n_parts):
                program.add(part, optimisers.total_squares, norm, Block(), only_closing=True)
        self._add_preparation()
        for tensor in tensors:
            self._add_replay(tensor, GRADIENT, self._updating(tensor), tensor.shares)

    def _add_preparation(self) -> None:
        if self.step.method == "adam":
            for part in range(self._program.n_parts):
                self._program.add(part, optimisers.prepare, self._rule(), Block())

    def _rule(self) -> optimisers.Rule:
        step = self.step
        return optimisers.Rule(
            optimisers.METHODS.index(step.method),
            step.beta1,
            step.beta2,
            step.epsilon,
            step.corrects_epsilon,
            step.weight_decay,
        )

    def _updating(self, tensor: Tensor) -> Finisher:
        plane = self.workspace.planes.shape[1]
        operands = optimisers.Update(tensor.parameters, plane, tensor.are_weights, self._rule())
        return self._program.finisher(optimisers.update, operands)

    def _keeping(self, tensor: Tensor) -> Finisher:
        operands = optimisers.Accumulation(self._in_plane(tensor, GRADIENT))
        return self._program.finisher(optimisers.accumulate, operands)

    def _add_squares(self, tensors: list[Tensor], plane: int) -> optimisers.Total:
        program = self._program
        sums, start = program.zeros(sum(tensor.columns for tensor in tensors)), 0
        for tensor in tensors:
            to_weights = -plane * self.workspace.planes.shape[1] if tensor.are_weights else 0
            operands = optimisers.Squares(address(sums[start:]), to_weights)
            panel = tensor.parameters.panel or tensor.columns
            shares = column_shares(tensor.rows, tensor.columns, panel, program.n_parts)
            self._add_replay(
                tensor, plane, program.finisher(optimisers.add_squares, operands), shares
            )
            start += tensor.columns
        return optimisers.Total(address(sums), len(sums))

    def _add_replay(
        self, tensor: Tensor, plane: int, finisher: Finisher, shares: list[Block]
    ) -> None:
        operands = products.Replay(self._in_plane(tensor, plane), finisher)
        for part, share in enumerate(shares):
            self._program.add(part, products.replay, operands, share, only_closing=True)

    def _in_plane(self, tensor: Tensor, plane: int) -> Matrix:
        values = tensor.parameters
        data = values.data + plane * self.workspace.planes.strides[0]
        return Matrix(data, values.stride, values.panel, values.panel_stride)
