"""The dense matrix product, which serves the forward pass, the backward pass and gradients.

Every element is one chain of multiply-adds in the order of the inner index. So the result has
the same bits however it is cut into blocks, and whichever thread computes each.
"""

from strate.engine.kernels.common import Block, Finisher, Matrix, Round, locate, new_block
from strate.engine.language.bits import transpose_square
from strate.engine.language.compiler import Kernel, kernel
from strate.engine.language.pointers import Integers, Reals
from strate.engine.language.structs import call, on_stack, struct
from strate.engine.language.target import SIMD
from strate.engine.language.tiles import add_outer, load_tile, store_tile
from strate.engine.language.vectors import lanes

#: Tiles have these heights; any number of rows but the smallest needs at most one single row.
TALL, SHORT, SINGLE = HEIGHTS = 6, 4, 1
#: The width of the widest tile, in vectors. Only single rows leave registers for so many.
WIDEST = 8
#: A strip is this many rows of one panel of the result.
STRIP_ROWS = 48
SCRATCH_BYTES = STRIP_ROWS * WIDEST * SIMD.bytes
#: The depth of the round's rows, in a product that sums over examples.
ROUND_ROWS = -1


@struct
class Tiles:
    """A column of tiles of one shape: result = start + left × right."""

    count: int = 0
    depth: int = 0
    left: Reals = 0
    left_stride: int = 0
    left_step: int = 0
    right: Reals = 0
    right_stride: int = 0
    start: Reals = 0
    start_stride: int = 0
    result: Reals = 0
    result_stride: int = 0


new_tiles = on_stack(Tiles)


def _tile_kernel(height: int, width: int) -> Kernel:
    def multiply_tiles(op: Tiles) -> None:
        for index in range(op.count):
            row = index * height
            tile = load_tile(op.start + row * op.start_stride, op.start_stride, height, width)
            left, right = op.left + row * op.left_stride, op.right
            for _ in range(op.depth):
                tile = add_outer(tile, left, op.left_stride, right)
                left, right = left + op.left_step, right + op.right_stride
            store_tile(op.result + row * op.result_stride, op.result_stride, tile)

    return kernel(multiply_tiles)


#: One for each width from 1, and within it each height; None where registers are too few.
TILE_KERNELS = [
    _tile_kernel(height, width) if height == SINGLE or width <= SIMD.tile_vectors else None
    for width in range(1, WIDEST + 1)
    for height in HEIGHTS
]


@struct
class Product:
    #: Element (i, k) of the left matrix is left[i * left_stride + k * left_step].
    left: Reals
    left_stride: int
    left_step: int
    right: Matrix
    depth: int
    #: A row that is added to every row: biases, or zeros.
    start: Reals
    #: How many columns, and how much of the depth, to take at a time.
    panel: int
    depth_block: int
    tile_kernels: Integers
    finisher: Finisher


@kernel
def multiply(op: Product, round: Round, share: Block) -> None:
    depth = round.rows if op.depth == ROUND_ROWS else op.depth
    tiles, strip = new_tiles(op), new_block(op)
    tiles.left_stride, tiles.left_step = op.left_stride, op.left_step
    tiles.right_stride = op.right.stride
    strip.values = round.scratch
    strip.row, last_row = share.row, share.row + share.rows
    while strip.row < last_row:
        remaining = last_row - strip.row
        strip.rows = remaining if remaining <= STRIP_ROWS else min(STRIP_ROWS, remaining // 12 * 6)
        strip.column, last_column = share.column, share.column + share.columns
        while strip.column < last_column:
            strip.columns = min(op.panel, last_column - strip.column)
            strip.stride = tiles.result_stride = strip.columns
            kernels = op.tile_kernels + len(HEIGHTS) * (strip.columns // lanes(op) - 1)
            k = 0
            while k < depth:
                tiles.depth = min(op.depth_block, depth - k)
                tiles.right = locate(op.right, k, strip.column)
                row = 0
                for shape in range(len(HEIGHTS)):
                    height, remaining = HEIGHTS[shape], strip.rows - row
                    tiles.count = remaining // height if kernels[shape] else 0
                    if height == TALL and 2 <= remaining % TALL < SHORT:
                        tiles.count -= 1  # two short tiles beat a tall one and two single rows
                    if tiles.count > 0:
                        tiles.left = op.left + (strip.row + row) * op.left_stride + k * op.left_step
                        tiles.result = strip.values + row * strip.stride
                        tiles.start = tiles.result if k else op.start + strip.column
                        tiles.start_stride = strip.stride if k else 0
                        call(kernels[shape], (tiles,))
                        row += tiles.count * height
                k += op.depth_block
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
    """Run a finisher on a matrix that is already in memory."""

    source: Matrix
    finisher: Finisher


@kernel
def replay(op: Replay, round: Round, share: Block) -> None:
    block = new_block(op)
    block.row, block.rows, block.stride = share.row, share.rows, op.source.stride
    block.column, last_column = share.column, share.column + share.columns
    while block.column < last_column:
        block.columns = min(op.source.panel or share.columns, last_column - block.column)
        block.values = locate(op.source, block.row, block.column)
        call(op.finisher.kernel, (op.finisher.operands, round, block))
        block.column += block.columns
