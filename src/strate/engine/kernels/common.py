"""The structs that every kernel shares."""

from strate.engine.language.functions import inline
from strate.engine.language.pointers import Integers, Reals
from strate.engine.language.primitives import Vector, load, on_stack
from strate.engine.language.structs import struct


@struct
class Matrix:
    """Columns come in panels, each stored row by row. An ordinary matrix is one wide panel."""

    data: Reals = 0
    stride: int = 0
    panel: int = 0
    panel_stride: int = 0


@inline
def locate(matrix: Matrix, row: int, column: int) -> Reals:
    panel = column // matrix.panel if column >= matrix.panel > 0 else 0
    offset = panel * (matrix.panel_stride - matrix.panel) + row * matrix.stride + column
    return matrix.data + offset


@struct
class Block:
    """A rectangle of a result. Its columns are whole vectors, padding included."""

    row: int = 0
    rows: int = 0
    column: int = 0
    columns: int = 0
    #: For a finisher, the block's own values.
    values: Reals = 0
    stride: int = 0
    #: If not zero, each value is the sum of two halves, the second lying this far from the first.
    to_second: int = 0


@inline
def whole_value(place: Reals, to_second: int) -> Vector:
    return load(place) + load(place + to_second) if to_second else load(place)


new_block = on_stack(Block)


@inline
def contiguous_runs(block: Block, stride: int) -> tuple[int, int]:
    """A count and a length for walking a block beside a matrix: one long run, or its rows."""
    if block.columns == stride and block.stride == stride:
        return 1, block.rows * stride
    return block.rows, block.columns


@struct
class Finisher:
    """The addresses of a kernel and of its operands."""

    kernel: int
    operands: int
    #: If it would only copy the values: where to, so that a product can sum them there.
    copies_to: Reals = 0
    stride: int = 0


@struct
class Round:
    """One pass through a program: a batch, or one chunk of a large batch."""

    #: The examples of this round are order[0] to order[rows - 1].
    order: Integers
    rows: int
    #: How many examples came before, in the epoch and in the batch.
    position: int
    offset: int
    #: How far on the next round begins, and how many examples the epoch has from there.
    to_next: int
    remaining: int
    opens_batch: bool
    closes_batch: bool
    batch: int
    #: How many updates were made before this one.
    update: int
    rate: float
    #: Turns a sum over the batch into its mean.
    scale: float
    #: The penalty's gradient is this times the weights.
    penalty: float
    #: Multiplies the gradient. It is 1 until a stage clips.
    clipping: float
    adam_rate: float
    adam_epsilon: float
    #: Whether what is meant for another core should be stored past the caches.
    streams: bool
    #: This thread's own working memory.
    scratch: Reals
