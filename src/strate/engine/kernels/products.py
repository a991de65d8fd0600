"""The dense matrix product, which serves the forward pass, the backward pass and gradients.

Every element is one chain of multiply-adds in the order of the inner index. So the result has
the same bits however it is cut into blocks, and whichever thread computes each.
"""

from strate.engine.kernels.common import (
    Block,
    Finisher,
    Matrix,
    Round,
    locate,
    new_block,
)
from strate.engine.kernels.tiles import SHORT, TABLE_STRIDE, TALL, WIDEST, WORD, Tiles
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Integers, Reals
from strate.engine.language.primitives import call, lanes, on_stack, present, transpose_square
from strate.engine.language.structs import struct
from strate.engine.language.target import SIMD

#: A strip is this many rows of one panel of the result. Every height of tile divides it.
STRIP_ROWS = 48
#: Tiles that skip zeros need more rows to pay for loading their block of the right matrix.
MARKED_STRIP_ROWS = 240
SCRATCH_BYTES = MARKED_STRIP_ROWS * WIDEST * SIMD.bytes
#: A last block of depth as thin as this joins the one before, to save a pass over the strip.
SLIVER = WORD // 3
#: The depth of a product that sums over the round's examples.
ALL_ROWS = -1

new_tiles = on_stack(Tiles)


@struct
class Operand:
    """The left matrix of a product: element (i, k) is data[i * stride + k * step]."""

    data: Reals
    stride: int
    step: int
    #: Optional: bit k of row i is set unless element (i, k) is zero.
    marks: Integers = 0
    marks_stride: int = 0


@struct
class Product:
    left: Operand
    right: Matrix
    depth: int
    #: A row that is added to every row: biases, or zeros.
    start: Reals
    #: How many columns, and how much of the depth, to take at a time.
    panel: int
    depth_block: int
    tile_table: Integers
    finisher: Finisher
    #: Whether the finisher can do without the rows of the result that have no marks.
    skips_empty_rows: bool = False


@inline
def has_marks(left: Operand, row: int) -> bool:
    marks = 0
    for word in range(left.marks_stride):
        marks |= left.marks[row * left.marks_stride + word]
    return marks != 0


@inline
def fill_strip(op: Product, strip: Block, tiles: Tiles, k: int) -> None:
    """Add one block of the depth, from `k`, covering the rows with the tallest tiles that fit."""
    shape, row = op.tile_table + TABLE_STRIDE * (strip.columns // lanes(op) - 1), 0
    tiles.right = locate(op.right, k, strip.column)
    tiles.start_stride = strip.stride if k else 0
    while row < strip.rows:
        height, remaining = shape[1], strip.rows - row
        if remaining >= height:
            tiles.count = remaining // height
            if height == TALL and shape[3] == SHORT and 2 <= remaining % TALL < SHORT:
                tiles.count -= 1  # two short tiles beat a tall one and two single rows
            left = op.left
            tiles.left = left.data + ((strip.row + row) * left.stride + k * left.step)
            tiles.marks = left.marks + ((strip.row + row) * left.marks_stride + k // WORD)
            tiles.result = strip.values + row * strip.stride
            tiles.start = tiles.result if k else op.start + strip.column
            call(shape[0], (tiles,))
            row += tiles.count * height
        shape = shape + 2


@kernel
def multiply(op: Product, round: Round, share: Block) -> None:
    depth = round.rows if op.depth == ALL_ROWS else op.depth
    reloads = present(op.left.marks) and depth >= op.depth_block + SLIVER
    most_rows = MARKED_STRIP_ROWS if reloads else STRIP_ROWS
    tiles, strip = new_tiles(op), new_block(op)
    tiles.left_stride, tiles.left_step = op.left.stride, op.left.step
    tiles.marks_stride, tiles.right_stride = op.left.marks_stride, op.right.stride
    strip.values, strip.to_second = round.scratch, 0
    strip.row, last_row = share.row, share.row + share.rows
    while strip.row < last_row:
        remaining = last_row - strip.row
        # Two middling strips, where a full one would leave only a sliver.
        strip.rows = remaining if remaining <= most_rows else min(most_rows, remaining // 24 * 12)
        if op.skips_empty_rows:
            n_marked = 0
            while n_marked < strip.rows and has_marks(op.left, strip.row + n_marked):
                n_marked += 1
            if n_marked == 0:
                strip.row += 1
                continue
            strip.rows = n_marked
        strip.column, last_column = share.column, share.column + share.columns
        while strip.column < last_column:
            strip.columns = min(op.panel, last_column - strip.column)
            strip.stride, direct = strip.columns, present(op.finisher.copies_to)
            if direct:
                strip.stride = op.finisher.stride
                strip.values = op.finisher.copies_to + (strip.row * strip.stride + strip.column)
            tiles.result_stride, k = strip.stride, 0
            while True:
                tiles.depth = depth - k if depth - k < op.depth_block + SLIVER else op.depth_block
                fill_strip(op, strip, tiles, k)
                k += tiles.depth
                if k == depth:
                    break
            if not direct:
                call(op.finisher.kernel, (op.finisher.operands, round, strip))
            strip.column += op.panel
        strip.row += strip.rows


@struct
class Transposition:
    source: Matrix
    result: Matrix


@kernel
def transpose(op: Transposition, round: Round, share: Block) -> None:
    """Both matrices must have room for whole vectors in both directions."""
    for column in range(share.column, share.column + share.columns, lanes(op)):
        result = locate(op.result, 0, column)
        source, room = locate(op.source, column, 0), op.source.panel
        for row in range(0, share.rows, lanes(op)):
            if room == 0:
                source = source + (op.source.panel_stride - op.source.panel)
                room = op.source.panel
            target = result + row * op.result.stride
            transpose_square(source + row, op.source.stride, target, op.result.stride)
            room -= lanes(op)


@struct
class Replay:
    """Run a finisher on a matrix that is already in memory, or on the sum of two."""

    source: Matrix
    finisher: Finisher
    #: If not zero, how far the second matrix lies from the first. The shapes are the same.
    to_second: int = 0


@kernel
def replay(op: Replay, round: Round, share: Block) -> None:
    block = new_block(op)
    block.row, block.rows = share.row, share.rows
    block.stride, block.to_second = op.source.stride, op.to_second
    block.column, last_column = share.column, share.column + share.columns
    while block.column < last_column:
        block.columns = min(op.source.panel or share.columns, last_column - block.column)
        block.values = locate(op.source, block.row, block.column)
        call(op.finisher.kernel, (op.finisher.operands, round, block))
        block.column += block.columns
