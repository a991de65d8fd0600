"""The stages that carry δ down through the layers, and those that turn it into gradients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strate.arrays import Rows, round_up, row_stride
from strate.engine.forward import Forward
from strate.engine.kernels import activations, normalisation, products, sparse
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.layout import PlacedLayer, column_shares, lanes_of, panel_width, row_shares


class Tensor(NamedTuple):
    """A matrix or a row of parameters, and each part's share of it."""

    parameters: Matrix
    rows: int
    columns: int
    are_weights: bool
    shares: list[Block]


def add_deltas(forward: Forward) -> list[Matrix]:
    """Add the backward pass, and return where it leaves each layer's δ."""
    program, layers = forward.program, forward.layers
    widest_panel = products.WIDEST * lanes_of(program.dtype)
    room = max(((each.n_in + widest_panel) * each.columns for each in layers[1:]), default=0)
    transposed = [program.allocate(room) for _ in range(program.n_parts)]
    deltas, carried = [forward.output_deltas], 0
    for index in reversed(range(len(layers) - 1)):
        placed, trace = layers[index], forward.traces[index]
        delta = forward.matrix(placed.n_out)
        to_below = forward.matrix(placed.n_out).data if placed.layer.residual else 0
        result = Matrix(trace.norm.scaled, delta.stride) if trace.norm else delta
        chain = activations.Chain(result, trace.slopes, carried, to_below)
        finisher = program.finisher(activations.chain, chain)
        _add_backward_product(forward, layers[index + 1], deltas[0], transposed, finisher)
        if trace.norm:
            trace.norm.deltas = delta.data
            program.add_by_rows(normalisation.normalise_backward, trace.norm)
        deltas.insert(0, delta)
        carried = to_below
    return deltas


def _add_backward_product(
    forward: Forward, above: PlacedLayer, delta: Matrix, transposed: list[int], finisher: Finisher
) -> None:
    program, lanes = forward.program, lanes_of(forward.program.dtype)
    columns = round_up(above.n_in, lanes)
    panel = panel_width(columns, lanes, forward.chunk, program.n_parts, sparse=False)

    def add(part: int, share: Block, row_parts: int) -> None:
        # Each part transposes what it needs into memory of its own, which stays in its cache.
        weights = Matrix(transposed[part], panel, panel, panel * above.columns)
        needed = Block(rows=above.columns, column=share.column, columns=share.columns)
        program.add(
            part, products.transpose, products.Transposition(above.weights, weights), needed
        )
        left = delta.data, delta.stride, 1
        operands = forward.product(left, weights, above.n_out, forward.zeros, panel, finisher)
        program.add(part, products.multiply, operands, share, row_parts=row_parts)

    forward.share_round(columns, panel, add, sparse=False)


def add_gradients(
    forward: Forward,
    deltas: list[Matrix],
    X: Rows,
    destination: Callable[[Tensor], Finisher],
    *,
    skips_idle_inputs: bool,
) -> list[Tensor]:
    """Add the products that give every parameter's gradient, to the current phase."""
    program, n_parts = forward.program, forward.program.n_parts
    one = program.zeros(1)
    one[0] = 1
    tensors = []

    def add(tensor: Tensor, left: tuple[int, int, int] | None, right: Matrix, panel: int) -> None:
        tensors.append(tensor)
        for part, share in enumerate(tensor.shares):
            if not (share.rows and share.columns):
                continue
            finisher, zeros = destination(tensor), forward.zeros
            if left:
                dense = forward.product(left, right, products.ROUND_ROWS, zeros, panel, finisher)
                program.add(part, products.multiply, dense, share)
            else:
                lists = _add_regrouping(forward, part, X)
                operands = forward.sparse_product(
                    lists, right, zeros, panel, finisher, skips_empty_rows=skips_idle_inputs
                )
                program.add(part, sparse.multiply_sparse, operands, share)

    for placed, trace, delta in zip(forward.layers, forward.traces, deltas, strict=True):
        n_in, columns, inputs = placed.n_in, placed.columns, trace.inputs
        if trace.by_columns:
            shares = column_shares(n_in, columns, placed.panel, n_parts)
        else:
            shares = row_shares(n_in, columns, n_parts)
        is_sparse = forward.intake.sparse and placed is forward.layers[0]
        left = None if is_sparse else (inputs.data, 1, inputs.stride)
        add(Tensor(placed.weights, n_in, columns, True, shares), left, delta, placed.panel)

        # The other gradients are sums down columns: products with a row of ones.
        summed = [(placed.biases, delta.data)]
        if trace.norm:
            summed += [(placed.gains, trace.norm.sums), (placed.shifts, trace.norm.scaled)]
        shares = column_shares(1, columns, 64 // program.dtype.itemsize, n_parts)
        for parameters, terms in summed:
            tensor = Tensor(Matrix(parameters, columns), 1, columns, False, shares)
            widest = products.WIDEST * lanes_of(program.dtype)
            add(tensor, (one.ctypes.data, 0, 0), Matrix(terms, delta.stride), widest)
    return tensors


def _add_regrouping(forward: Forward, part: int, X: Rows) -> sparse.Lists:
    program, n_inputs, chunk = forward.program, X.shape[1], forward.chunk
    begins, roomy = program.zeros(n_inputs, np.int64), not forward.intake.csr
    if roomy:
        begins[:] = np.arange(n_inputs) * row_stride(chunk, 4)
        room = n_inputs * row_stride(chunk, 4)
    else:
        room = int(np.sort(np.diff(X.indptr))[-chunk:].sum())
    lists = sparse.Lists(
        begins.ctypes.data,
        program.allocate(n_inputs, np.int64),
        program.allocate(room, np.int32),
        program.allocate(room),
    )
    program.add(
        part, sparse.regroup, sparse.Regrouping(forward.lists, lists, n_inputs, roomy), Block()
    )
    return lists
