"""How matrices are cut into panels, and work into parts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array, Rows, is_sparse, round_up
from strate.engine.kernels.common import Block, Matrix
from strate.engine.kernels.tiles import SHORT, WIDEST, WORD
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
#: Dense input with fewer non-zeros than this has its zeros skipped.
MARKED_DENSITY = 0.6
#: About half of a ReLU layer is off. That is worth skipping from this many units, in a product
#: that is this many vectors wide.
MARKED_UNITS, MARKED_VECTORS = 64, 8
#: What an input costs even where it is zero, against 1 for multiplying it.
INPUT_OVERHEAD = 0.35


def lanes_of(dtype: np.dtype[Any]) -> int:
    return int(SIMD.bytes // dtype.itemsize)


class Pace(NamedTuple):
    chunk: int
    n_parts: int
    rounds_per_call: int
    #: Whether large products round their operands to bfloat16.
    bfloat16: bool = False

    @classmethod
    def of(
        cls,
        architecture: Architecture,
        intake: "Intake",
        batch_size: int,
        threads: int,
        passes: int,
    ) -> "Pace":
        """`passes` is the number of products for each layer: 1 to predict and 3 to train."""
        lanes = lanes_of(architecture.dtype)
        sizes = architecture.sizes

        def work(n_inputs: int) -> int:
            shapes = pairwise((n_inputs, *sizes[1:]))
            return passes * sum((n_in + 32) * round_up(n_out, lanes) for n_in, n_out in shapes)

        per_row = work(intake.row_length or sizes[0])
        # The chunk decides how a batch is summed, so it must not depend on the threads.
        most = max(16, min(MAX_CHUNK, 8 * WORK_PER_CALL // per_row))
        chunk = -(-batch_size // -(-batch_size // most))
        per_round = chunk * per_row + WEIGHT_OVERHEAD * (work(sizes[0]) if passes > 1 else per_row)
        n_parts = max(1, min(threads, per_round // WORK_PER_PART) // 2 * 2)  # work comes in halves
        return cls(chunk, n_parts, max(1, WORK_PER_CALL // per_round))

    def halved(self) -> "Pace":
        """The pace of one of two teams that each take half of a round."""
        return self._replace(chunk=round_up(self.chunk, 4) // 2, n_parts=max(1, self.n_parts // 2))


class Intake(NamedTuple):
    """How the first layer takes its input."""

    #: "plain", "marked" (dense, with zeros worth skipping) or "csr".
    form: str = "plain"
    #: If not zero, the input at which the layer is cut in two. Each half has its own threads,
    #: which alone touch its inputs and weights; only their sums travel between the cores.
    cut: int = 0
    #: For CSR, the non-zeros in a row, as a power of two at least as large as their mean.
    row_length: int = 0

    @classmethod
    def of(
        cls, X: Rows, architecture: Architecture, *, training: bool, bfloat16: bool = False
    ) -> "Intake":
        if is_sparse(X):
            return cls("csr", row_length=1 << int(X.nnz // X.shape[0]).bit_length())
        n_inputs, n_units = architecture.sizes[:2]
        if n_inputs < WORD:
            return cls()
        if len(X) == 1 and not training:
            return cls("marked")
        density = (X[:: len(X) // (256 if training else 32) + 1] != 0).mean(axis=0)
        most = MARKED_DENSITY / 2 if bfloat16 else MARKED_DENSITY
        marked = density.mean() < most and n_units > 2 * lanes_of(architecture.dtype)
        cut = 0
        if training and n_inputs >= 2 * WORD and n_inputs > n_units:
            cost = np.cumsum(density + INPUT_OVERHEAD if marked else np.ones(n_inputs))
            cut = round(int(np.searchsorted(cost, cost[-1] / 2)) / 8) * 8
        return cls("marked" if marked else "plain", cut)


def pays_to_skip(layer: Layer, n_columns: int, pace: Pace) -> bool:
    """Whether a product with this many columns should skip the layer's units that are off."""
    wide = n_columns >= MARKED_VECTORS * lanes_of(layer.weights.dtype)
    rectified = layer.function == "relu" and len(layer.biases) >= MARKED_UNITS
    return rectified and wide and not pace.bfloat16


def input_forms(layers: Sequence[Layer], intake: Intake, pace: Pace) -> list[str]:
    """How each layer takes its input: "plain", "marked" or "csr"."""
    return [intake.form] + [
        "marked" if not below.residual and pays_to_skip(below, len(layer.biases), pace) else "plain"
        for below, layer in pairwise(layers)
    ]


def panel_width(n_columns: int, lanes: int, pace: Pace, form: str = "plain") -> int:
    """Tiles of many rows are narrow. Those of one or two must be wide to keep the core busy."""
    n_vectors = -(-n_columns // lanes)
    if form == "plain" and pace.chunk >= SHORT:
        # A last panel of one vector would leave the core half idle.
        odd = n_vectors % SIMD.tall_width == 1 and n_vectors % SIMD.short_width != 1
        return int(min(n_vectors, SIMD.short_width if odd else SIMD.tall_width) * lanes)
    n_panels = -(-n_vectors // WIDEST)
    if form != "marked" and n_vectors >= 3 * pace.n_parts:
        n_panels = round_up(n_panels, pace.n_parts)
    return -(-n_vectors // n_panels) * lanes


def teams(n_parts: int) -> tuple[range, range]:
    """The parts that work on each of two halves."""
    return range(max(1, n_parts // 2)), range(n_parts // 2, n_parts)


def replicates(architecture: Architecture, intake: Intake, batch_size: int) -> bool:
    """Whether each half of a batch should be worked out on its own copy of the network.

    Then only gradients travel between the cores, which pays when activations outweigh them.
    It changes the rounding, so it depends on the shape and never on the threads.
    """
    if (
        intake.form == "csr"
        or batch_size < 32
        or Pace.of(architecture, intake, batch_size, 2, 3).n_parts < 2
    ):
        return False
    shapes = list(pairwise(architecture.sizes))
    activations = [batch_size * (n_in + n_out) for n_in, n_out in shapes]
    if intake.cut:
        activations[0] = batch_size * shapes[0][1]
    return sum(n_in * n_out for n_in, n_out in shapes) < sum(activations)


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


def splits_by_columns(n_columns: int, panel: int, pace: Pace, *, csr: bool = False) -> bool:
    """Whether parts should share out a product's units, not its examples.

    Split by examples, each part reads all the weights; split by units, all the inputs. The
    smaller should travel between the cores, as long as the panels divide fairly.
    """
    rows, n_parts = pace.chunk, pace.n_parts
    if n_parts == 1 or not (csr or n_columns > 1.5 * rows):
        return False
    widest = max(share.columns for share in column_shares(0, n_columns, panel, n_parts))
    return rows < SHORT * n_parts or widest * n_parts <= (1.35 if csr else 1.1) * n_columns


class PlacedLayer(NamedTuple):
    """Where a layer's parameters lie, and the width of the panels to take them in."""

    layer: Layer
    n_in: int
    n_out: int
    #: `n_out`, padded to whole vectors.
    columns: int
    panel: int
    #: Whether its products skip the inputs that are zero.
    marked: bool
    weights: Matrix
    biases: int
    gains: int
    shifts: int

    @classmethod
    def in_place(cls, layer: Layer, pace: Pace, form: str) -> "PlacedLayer":
        (n_out, n_in), lanes = layer.weights.shape, lanes_of(layer.weights.dtype)
        columns, panel = round_up(n_out, lanes), panel_width(n_out, lanes, pace, form)
        weights = Matrix(address(layer.weights), layer.weights.strides[1] // layer.weights.itemsize)
        rest = map(address, layer.parameters[1:])
        return cls(layer, n_in, n_out, columns, panel, form == "marked", weights, *rest)


class Tensor(NamedTuple):
    """A matrix or a row of parameters, and the block of it that each part updates."""

    parameters: Matrix
    rows: int
    columns: int
    are_weights: bool
    shares: dict[int, Block]


def address(array: Array | None) -> int:
    return 0 if array is None else int(array.ctypes.data)
