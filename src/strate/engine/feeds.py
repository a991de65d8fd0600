"""What a layer's weights multiply: the layer below, or dense input.

A feed adds the two products that it takes part in: the weighted sums, and the weights' gradient.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from strate.arrays import Array, Rows, address, round_up
from strate.engine.intake import Intake
from strate.engine.kernels import batches
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.kernels.marks import ColumnMarking, Marking, mark_columns
from strate.engine.kernels.products import ALL_ROWS, Operand, Product, Replay, replay
from strate.engine.kernels.tiles import WORD
from strate.engine.layout import PlacedLayer, Tensor, column_shares, row_shares, splits_by_columns
from strate.engine.pace import teams
from strate.engine.plan import Plan
from strate.engine.products import (
    add_marks,
    add_product,
    dense_product,
    new_marking,
    round_shares,
    rows_of,
    storing,
)

#: Gives the finisher that takes a tensor's gradient.
Destination = Callable[[Tensor], Finisher]


class Slab(NamedTuple):
    """A range of a layer's inputs, and the parts that work on it."""

    first: int
    #: The inputs, with their marks if those are made as the inputs are gathered.
    inputs: Marking
    parts: Sequence[int]

    @property
    def width(self) -> int:
        return self.inputs.n_columns

    @property
    def row_shares(self) -> list[tuple[int, tuple[int, int]]]:
        return [(part, (index, len(self.parts))) for index, part in enumerate(self.parts)]


def weight_tensor(
    placed: PlacedLayer, weights: Matrix, rows: int, parts: Sequence[int], by_columns: bool
) -> Tensor:
    if by_columns:
        blocks = column_shares(rows, placed.columns, placed.panel, len(parts))
    else:
        blocks = row_shares(rows, placed.columns, len(parts))
    return Tensor(weights, rows, placed.columns, True, dict(zip(parts, blocks, strict=True)))


class DenseFeed:
    def __init__(self, plan: Plan, placed: PlacedLayer, slabs: list[Slab]) -> None:
        self.plan, self.placed, self.slabs = plan, placed, slabs
        self.by_columns = len(slabs) == 1 and splits_by_columns(
            placed.columns, placed.panel, plan.pace
        )

    def add_sums(self, finisher: Finisher, zeros: int) -> None:
        plan, placed = self.plan, self.placed
        if len(self.slabs) == 1:
            (slab,) = self.slabs
            shares = round_shares(plan, placed.columns, placed.panel, by_columns=self.by_columns)
            for part, share, rows in shares:
                inputs = slab.inputs
                if placed.marked and not inputs.marks:
                    inputs = add_marks(plan, part, inputs.values, slab.width, rows)
                product = self._sums(slab._replace(inputs=inputs), placed.biases, finisher)
                add_product(plan, part, product, placed.n_out, share, rows)
            return
        first = plan.matrix(placed.n_out, copies=2)
        to_second = plan.chunk * first.stride
        second = Matrix(first.data + to_second * plan.dtype.itemsize, first.stride)
        halves = zip(self.slabs, (placed.biases, zeros), (first, second), strict=True)
        for slab, start, result in halves:
            product = self._sums(slab, start, storing(plan, result))
            for part, rows in slab.row_shares:
                add_product(plan, part, product, placed.n_out, Block(columns=placed.columns), rows)
        plan.add_by_rows(replay, Replay(first, finisher, to_second), placed.columns)

    def tensors(self) -> list[Tensor]:
        """The weights, slab by slab."""
        return [
            weight_tensor(self.placed, self._weights(slab), slab.width, slab.parts, self.by_columns)
            for slab in self.slabs
        ]

    def add_gradient(
        self, deltas: Matrix, destination: Destination, zeros: int, *, skips_idle_inputs: bool
    ) -> list[Tensor]:
        plan, placed, tensors = self.plan, self.placed, self.tensors()
        for slab, tensor in zip(self.slabs, tensors, strict=True):
            finisher = destination(tensor)
            for part, share in tensor.shares.items():
                left = Operand(slab.inputs.values.data, 1, slab.inputs.values.stride)
                if placed.marked:
                    left.marks_stride = n_words = -(-plan.chunk // WORD)
                    left.marks = plan.allocate(round_up(slab.width, WORD) * n_words, np.int64)
                    marking = ColumnMarking(slab.inputs, left.marks, n_words)
                    plan.add(part, mark_columns, marking, share)
                product = dense_product(plan, left, deltas, ALL_ROWS, zeros, placed.panel, finisher)
                product.skips_empty_rows = skips_idle_inputs and placed.marked
                add_product(plan, part, product, placed.n_out, share)
        return tensors

    def _weights(self, slab: Slab) -> Matrix:
        whole = self.placed.weights
        data = whole.data + slab.first * whole.stride * self.plan.dtype.itemsize
        return Matrix(data, whole.stride, whole.panel, whole.panel_stride)

    def _sums(self, slab: Slab, start: int, finisher: Finisher) -> Product:
        left, right, panel = rows_of(slab.inputs), self._weights(slab), self.placed.panel
        return dense_product(self.plan, left, right, slab.width, start, panel, finisher)


class ArrayFeed(DenseFeed):
    """Copies each round's rows out of an array, converting them and marking their non-zeros."""

    def __init__(self, plan: Plan, placed: PlacedLayer, intake: Intake) -> None:
        n_in, cut = placed.n_in, intake.cut
        ranges = [(0, cut), (cut, n_in - cut)] if cut else [(0, n_in)]
        crews = teams(plan.n_parts) if cut else [range(plan.n_parts)]
        slabs = []
        for (first, width), parts in zip(ranges, crews, strict=True):
            values = plan.matrix(width)
            inputs = new_marking(plan, values, width) if placed.marked else Marking(values, width)
            slabs.append(Slab(first, inputs, parts))
        super().__init__(plan, placed, slabs)
        plan.barrier(row_local=not cut)
        self._gatherings = [batches.Gathering(batches.Source(), slab.inputs) for slab in slabs]
        for slab, gathering in zip(slabs, self._gatherings, strict=True):
            for part, rows in slab.row_shares:
                plan.add(part, batches.gather, gathering, Block(), rows=rows)

    def watch(self, alarm: Array) -> None:
        """Have `alarm` set to 1 whenever an input is not finite."""
        for gathering in self._gatherings:
            gathering.alarm = address(alarm)

    def bind(self, X: Rows) -> None:
        self._bound, start = X, address(X)
        for slab, gathering in zip(self.slabs, self._gatherings, strict=True):
            first = start + slab.first * X.strides[1]
            gathering.source = batches.Source(first, X.itemsize, *X.strides)

    def release(self) -> None:
        self._bound = None
