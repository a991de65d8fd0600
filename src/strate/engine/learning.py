"""The stages from a forward pass to updated parameters."""

from strate.arrays import address
from strate.engine.backward import add_deltas
from strate.engine.forward import Forward
from strate.engine.gradients import add_gradients
from strate.engine.kernels import optimisers
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.kernels.products import Replay, replay
from strate.engine.layout import Tensor, column_shares
from strate.engine.step import Step
from strate.engine.workspace import GRADIENT, OTHER_GRADIENT, VALUES, Workspace


class Learning:
    """Adds the backward pass. Then either `update_at_once`, or `keep` and later `update`."""

    def __init__(
        self, forward: Forward, workspace: Workspace, step: Step, *, measures_weights: bool
    ) -> None:
        self.forward, self._plan, self._step = forward, forward.plan, step
        self._planes, self._plane = workspace.planes, workspace.planes.shape[1]
        self._deltas = add_deltas(forward)
        self._tensors: list[Tensor] = []
        weights = [tensor for trace in forward.traces for tensor in trace.feed.tensors()]
        #: Its `record` says where to put each batch's sum of squared weights.
        self.weight_squares = self._add_squares(weights, VALUES) if measures_weights else None
        self._plan.barrier()
        if total := self.weight_squares:
            self._plan.add(0, optimisers.total_squares, total, Block(), only_closing=True)

    def update_at_once(self) -> None:
        """Apply each block of gradient as it is made, without storing it."""
        self._add_preparation()
        # With nothing else to move them, the weights of an input that is all zeros stay put.
        idle = self._step.method == "descent" and not self._step.penalised
        add_gradients(self.forward, self._deltas, self._updating, skips_idle_inputs=idle)

    def keep(self, plane: int = GRADIENT, copy_to: Workspace | None = None) -> None:
        """Sum the gradient over the batch's chunks, and hand the total to another workspace."""
        to_copy = 0
        if copy_to is not None:
            distance = address(copy_to.planes[OTHER_GRADIENT]) - address(self._planes[plane])
            to_copy = distance // self._planes.itemsize

        def keeping(tensor: Tensor) -> Finisher:
            operands = optimisers.Keeping(self._in_plane(tensor, plane), True, to_copy)
            return self._plan.finisher(optimisers.keep, operands)

        self._tensors = add_gradients(self.forward, self._deltas, keeping, skips_idle_inputs=False)

    def update(self, *, with_other_half: bool = False) -> None:
        """Apply the kept gradient at the end of each batch."""
        plan, step, to_second = self._plan, self._step, 0
        if with_other_half:
            plan.new_phase()
            to_second = (OTHER_GRADIENT - GRADIENT) * self._plane
        if to_second and (step.clip_norm is not None or step.method == "none"):
            for tensor in self._tensors:
                operands = optimisers.Keeping(self._in_plane(tensor, GRADIENT), False)
                self._add_replay(
                    tensor, GRADIENT, plan.finisher(optimisers.keep, operands), to_second
                )
            to_second = 0
        if step.method == "none":
            return
        if step.clip_norm is not None:
            plan.barrier()
            total = self._add_squares(self._tensors, GRADIENT)
            total.limit = step.clip_norm
            plan.barrier()
            for part in range(plan.n_parts):
                plan.add(part, optimisers.total_squares, total, Block(), only_closing=True)
        self._add_preparation()
        for tensor in self._tensors:
            self._add_replay(tensor, GRADIENT, self._updating(tensor), to_second)

    def _add_preparation(self) -> None:
        if self._step.method == "adam":
            for part in range(self._plan.n_parts):
                self._plan.add(part, optimisers.prepare, self._rule(), Block())

    def _rule(self) -> optimisers.Rule:
        step = self._step
        return optimisers.Rule(
            optimisers.METHODS.index(step.method),
            step.beta1,
            step.beta2,
            step.epsilon,
            step.corrects_epsilon,
            step.weight_decay,
        )

    def _updating(self, tensor: Tensor) -> Finisher:
        operands = optimisers.Update(
            tensor.parameters, self._plane, tensor.are_weights, self._rule()
        )
        return self._plan.finisher(optimisers.update, operands)

    def _add_squares(self, tensors: list[Tensor], plane: int) -> optimisers.Total:
        plan = self._plan
        sums, start = plan.zeros(sum(tensor.columns for tensor in tensors)), 0
        for tensor in tensors:
            to_weights = (VALUES - plane) * self._plane if tensor.are_weights else 0
            operands = optimisers.Squares(address(sums[start:]), to_weights)
            panel = tensor.parameters.panel or tensor.columns
            shares = column_shares(tensor.rows, tensor.columns, panel, len(tensor.shares))
            by_columns = tensor._replace(shares=dict(zip(tensor.shares, shares, strict=True)))
            self._add_replay(by_columns, plane, plan.finisher(optimisers.add_squares, operands))
            start += tensor.columns
        return optimisers.Total(address(sums), len(sums))

    def _add_replay(
        self, tensor: Tensor, plane: int, finisher: Finisher, to_second: int = 0
    ) -> None:
        operands = Replay(self._in_plane(tensor, plane), finisher, to_second)
        for part, share in tensor.shares.items():
            self._plan.add(part, replay, operands, share, only_closing=True)

    def _in_plane(self, tensor: Tensor, plane: int) -> Matrix:
        values = tensor.parameters
        data = values.data + plane * self._planes.strides[0]
        return Matrix(data, values.stride, values.panel, values.panel_stride)
