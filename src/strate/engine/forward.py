"""The stages of a forward pass, for prediction and for training."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from strate.arrays import Array, Rows, round_up, row_stride
from strate.engine.kernels import activations, batches, normalisation, outputs, products, sparse
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.language.bits import PACK
from strate.engine.layout import (
    DEPTH_BLOCK_BYTES,
    Intake,
    PlacedLayer,
    address,
    column_shares,
    splits_by_columns,
)
from strate.engine.program import Program
from strate.maths.outputs import OUTPUTS


class Trace(NamedTuple):
    """What a layer's forward pass leaves for the backward pass."""

    inputs: Matrix
    slopes: int
    norm: normalisation.Normalisation | None
    by_columns: bool


class Forward:
    """Adds to a program the stages that take a round from its examples to its losses."""

    def __init__(
        self,
        program: Program,
        layers: Sequence[PlacedLayer],
        intake: Intake,
        chunk: int,
        *,
        training: bool = False,
        dropout: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.program, self.layers, self.intake, self.chunk = program, layers, intake, chunk
        self.zeros = program.allocate(max(placed.columns for placed in layers))
        self.traces: list[Trace] = []
        self._tile_kernels = program.table(products.TILE_KERNELS)
        self._row_kernels = program.table(sparse.ROW_KERNELS) if intake.sparse else 0
        self._first_products: list[sparse.SparseProduct] = []
        self._bound: tuple[Array | None, ...] = ()
        below = self._add_intake()
        for index, placed in enumerate(layers[:-1]):
            function = activations.FUNCTIONS.index(placed.layer.function)
            result = self.matrix(placed.n_out)
            slopes = self.matrix(placed.n_out).data if training else 0
            skipped = below.data if placed.layer.residual else 0
            layer_seed = (seed + index * 0x9E3779B97F4A7C15) % 2**63
            operands = activations.Activation(
                function, result, slopes, skipped, dropout, layer_seed
            )
            self._add_layer(placed, below, operands)
            below = result
        self._add_output(layers[-1], below)

    def matrix(self, width: int) -> Matrix:
        """Room for one row of `width` values for each example of a round."""
        stride = row_stride(width, self.program.dtype.itemsize)
        return Matrix(self.program.allocate(self.chunk * stride), stride)

    def product(
        self,
        left: tuple[int, int, int],
        right: Matrix,
        depth: int,
        start: int,
        panel: int,
        finisher: Finisher,
    ) -> products.Product:
        """`left` is an address, the stride between rows, and the step along a row."""
        most = max(128, DEPTH_BLOCK_BYTES // (panel * self.program.dtype.itemsize))
        depth_block = self.chunk if depth < 0 else -(-depth // -(-depth // most))
        return products.Product(
            *left, right, depth, start, panel, depth_block, self._tile_kernels, finisher
        )

    def sparse_product(
        self,
        left: sparse.Lists,
        right: Matrix,
        start: int,
        panel: int,
        finisher: Finisher,
        *,
        skips_empty_rows: bool = False,
    ) -> sparse.SparseProduct:
        return sparse.SparseProduct(
            left, right, start, panel, skips_empty_rows, self._row_kernels, finisher
        )

    def share_round(
        self, columns: int, panel: int, add: Callable[[int, Block, int], None], *, sparse: bool
    ) -> bool:
        """Call `add(part, share, row_parts)` for each part of a product with a row per example."""
        n_parts = self.program.n_parts
        by_columns = splits_by_columns(columns, panel, self.chunk, n_parts, sparse=sparse)
        self.program.barrier(row_local=not by_columns)
        if by_columns:
            for part, share in enumerate(column_shares(0, columns, panel, n_parts)):
                add(part, share, 1)
        else:
            for part in range(n_parts):
                add(part, Block(columns=columns), n_parts)
        return by_columns

    def bind_inputs(self, X: Rows) -> None:
        if not self.intake.csr:
            self._bound = (X,)
            self._gathering.source = batches.Source(X.ctypes.data, X.itemsize, *X.strides)
            return
        starts, indices = (
            np.ascontiguousarray(X.indptr, np.int64),
            np.ascontiguousarray(X.indices, np.int32),
        )
        self._bound = starts, indices, X.data
        self._selection.row_starts = address(starts)
        self.lists.indices, self.lists.values = address(indices), address(X.data)
        self._selection.result = self.lists
        for product in self._first_products:
            product.left = self.lists

    def bind_targets(self, y: Array | None, weights: Array | None, losses: Array | None) -> None:
        output = self.output
        output.labels = output.targets = address(y)
        output.weights, output.losses = address(weights), address(losses)

    def release_inputs(self) -> None:
        self._bound = ()

    def _add_intake(self) -> Matrix:
        program, n_inputs = self.program, self.layers[0].n_in
        if self.intake.sparse:
            begins = program.zeros(self.chunk, np.int64)
            self.lists = sparse.Lists(address(begins), program.allocate(self.chunk, np.int64), 0, 0)
        if self.intake.csr:
            self._selection = batches.Selection(0, self.lists)
            program.add_by_rows(batches.select, self._selection)
            return Matrix()
        batch = self.matrix(n_inputs)
        self._gathering = batches.Gathering(batches.Source(), n_inputs, batch)
        program.add_by_rows(batches.gather, self._gathering)
        if self.intake.sparse:
            room = row_stride(round_up(n_inputs, PACK), 4)
            begins[:] = np.arange(self.chunk) * room
            self.lists.indices = program.allocate(self.chunk * room, np.int32)
            self.lists.values = program.allocate(self.chunk * room)
            program.add_by_rows(sparse.compress, sparse.Compression(batch, self.lists), n_inputs)
        return batch

    def _add_layer(
        self, placed: PlacedLayer, below: Matrix, activation: activations.Activation
    ) -> None:
        program, norm = self.program, None
        finisher = program.finisher(activations.activate, activation)
        if placed.layer.normalised:
            sums, scaled = self.matrix(placed.n_out), self.matrix(placed.n_out)
            by_columns = self._add_sums(placed, below, self._storing(sums))
            norm = normalisation.Normalisation(
                placed.n_out,
                sums.stride,
                placed.gains,
                placed.shifts,
                sums.data,
                scaled.data,
                program.allocate(self.chunk),
            )
            program.add_by_rows(normalisation.normalise, norm)
            program.add_by_rows(products.replay, products.Replay(scaled, finisher), placed.columns)
        else:
            by_columns = self._add_sums(placed, below, finisher)
        self.traces.append(Trace(below, activation.slopes, norm, by_columns))

    def _add_output(self, placed: PlacedLayer, below: Matrix) -> None:
        name, sums = placed.layer.function, self.matrix(placed.n_out)
        self.traces.append(
            Trace(below, 0, None, self._add_sums(placed, below, self._storing(sums)))
        )
        self.output_deltas = self.matrix(placed.n_out)
        self.output = outputs.Output(
            outputs.FUNCTIONS.index(name),
            placed.n_out,
            sums,
            self.output_deltas.data,
            delta_factor=OUTPUTS[name].delta_factor,
        )
        self.program.add_by_rows(outputs.predict, self.output)
        self.program.add_by_rows(outputs.compare, self.output)

    def _storing(self, result: Matrix) -> Finisher:
        operands = activations.Activation(activations.IDENTITY, result)
        return self.program.finisher(activations.activate, operands)

    def _add_sums(self, placed: PlacedLayer, below: Matrix, finisher: Finisher) -> bool:
        weights, biases, panel = placed.weights, placed.biases, placed.panel
        is_sparse = self.intake.sparse and placed is self.layers[0]
        operands: object
        if is_sparse:
            operands = self.sparse_product(self.lists, weights, biases, panel, finisher)
            self._first_products.append(operands)
        else:
            left = below.data, below.stride, 1
            operands = self.product(left, weights, placed.n_in, biases, panel, finisher)
        kernel = sparse.multiply_sparse if is_sparse else products.multiply

        def add(part: int, share: Block, row_parts: int) -> None:
            self.program.add(part, kernel, operands, share, row_parts=row_parts)

        return self.share_round(placed.columns, panel, add, sparse=is_sparse)
