"""How matrices are cut into panels, and work into parts."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array, Rows, is_sparse, round_up
from strate.engine.kernels.common import Block, Matrix
from strate.engine.kernels.products import SHORT, WIDEST
from strate.engine.language.target import SIMD
from strate.maths.passes import Layer
from strate.parameters import Architecture

#: A larger batch is taken in chunks, so that working memory does not grow with it.
MAX_CHUNK = 256
#: Multiply-adds in one round, below which another thread costs more than it brings.
WORK_PER_PART = 100_000
#: Multiply-adds between two returns to Python: some tens of milliseconds.
WORK_PER_CALL = 1_000_000_000
#: What loading and updating a weight costs in a round, in rows' worth of multiply-adds.
WEIGHT_OVERHEAD = 8
#: Dense input with fewer non-zeros than this is compressed, batch by batch.
SPARSE_DENSITY = 0.3
#: The part of the first-level cache for the right-hand side of a product.
DEPTH_BLOCK_BYTES = 16 << 10


def lanes_of(dtype: np.dtype[Any]) -> int:
    return int(SIMD.bytes // dtype.itemsize)


class Intake(NamedTuple):
    """What a program has to know of its input."""

    csr: bool
    #: Whether the first layer works on lists of non-zeros.
    sparse: bool

    @classmethod
    def of(cls, X: Rows, architecture: Architecture) -> "Intake":
        if is_sparse(X):
            return cls(csr=True, sparse=True)
        n_inputs, n_units = architecture.sizes[:2]
        # With few units or inputs, listing the non-zeros costs more than multiplying the zeros.
        if n_inputs < 64 or n_units <= 2 * lanes_of(architecture.dtype):
            return cls(csr=False, sparse=False)
        sample = X[:: len(X) // 32 + 1]
        return cls(csr=False, sparse=np.count_nonzero(sample) < SPARSE_DENSITY * sample.size)


class Pace(NamedTuple):
    chunk: int
    n_parts: int
    rounds_per_call: int

    @classmethod
    def of(cls, architecture: Architecture, batch_size: int, threads: int, passes: int) -> "Pace":
        """`passes` is the number of products for each layer: 1 to predict and 3 to train."""
        lanes = lanes_of(architecture.dtype)
        work_per_row = passes * sum(
            (n_in + 32) * round_up(n_out, lanes) for n_in, n_out in pairwise(architecture.sizes)
        )
        # The chunk decides how a batch is summed, so it must not depend on the threads.
        most = max(16, min(MAX_CHUNK, 8 * WORK_PER_CALL // work_per_row))
        chunk = -(-batch_size // -(-batch_size // most))
        work = (chunk + WEIGHT_OVERHEAD) * work_per_row
        n_parts = max(1, min(threads, work // WORK_PER_PART))
        return cls(chunk, n_parts, max(1, WORK_PER_CALL // work))


def panel_width(n_columns: int, lanes: int, rows: int, n_parts: int, *, sparse: bool) -> int:
    """Tiles of several rows are narrow. Single rows need to be wide to keep the core busy."""
    n_vectors = -(-n_columns // lanes)
    if rows >= SHORT and not sparse:
        return int(min(n_vectors, SIMD.tile_vectors) * lanes)
    n_panels = -(-n_vectors // WIDEST)
    if n_vectors >= 3 * n_parts:
        n_panels = round_up(n_panels, n_parts)
    return -(-n_vectors // n_panels) * lanes


def column_shares(n_rows: int, n_columns: int, panel: int, n_parts: int) -> list[Block]:
    """Whole panels for each part, as evenly as can be. Some parts may get none."""
    edges = [round(n_columns * part / n_parts / panel) * panel for part in range(n_parts)]
    return [
        Block(rows=n_rows, column=start, columns=end - start)
        for start, end in pairwise([min(edge, n_columns) for edge in edges] + [n_columns])
    ]


def row_shares(n_rows: int, n_columns: int, n_parts: int) -> list[Block]:
    edges = [n_rows * part // n_parts // 2 * 2 for part in range(n_parts)] + [n_rows]
    return [Block(row=start, rows=end - start, columns=n_columns) for start, end in pairwise(edges)]


def splits_by_columns(n_columns: int, panel: int, rows: int, n_parts: int, *, sparse: bool) -> bool:
    """Whether parts should share out a product's units, not its examples.

    Split by examples, each part reads all the weights; split by units, all the inputs. The
    smaller should travel between the cores, as long as the panels divide fairly.
    """
    if n_parts == 1 or not (sparse or n_columns > 1.5 * rows):
        return False
    widest = max(share.columns for share in column_shares(0, n_columns, panel, n_parts))
    return rows < SHORT * n_parts or widest * n_parts <= (1.35 if sparse else 1.1) * n_columns


class PlacedLayer(NamedTuple):
    """Where a layer's parameters lie, and the width of the panels to take them in."""

    layer: Layer
    n_in: int
    n_out: int
    #: `n_out`, padded to whole vectors.
    columns: int
    panel: int
    weights: Matrix
    biases: int
    gains: int
    shifts: int

    @classmethod
    def in_place(cls, layer: Layer, lanes: int, panel: int) -> "PlacedLayer":
        n_out, n_in = layer.weights.shape
        weights = Matrix(address(layer.weights), layer.weights.strides[1] // layer.weights.itemsize)
        rest = map(address, layer.parameters[1:])
        return cls(layer, n_in, n_out, round_up(n_out, lanes), panel, weights, *rest)


def address(array: Array | None) -> int:
    return 0 if array is None else int(array.ctypes.data)
