"""The innermost loops of the dense matrix product, one for each shape of tile."""

from strate.engine.language.functions import Kernel, kernel, rare_kernel
from strate.engine.language.pointers import Integers, Reals
from strate.engine.language.primitives import (
    add_outer,
    add_paired_outer,
    load_tile,
    lowest_bit,
    store_tile,
)
from strate.engine.language.structs import struct
from strate.engine.language.target import SIMD

#: The width of the widest tile, in vectors.
WIDEST = SIMD.row_width
#: Any even number of rows from four up is covered by tiles of these two heights.
TALL, SHORT = 6, 4
#: The bits in a word of marks. A mark says that an element of the left matrix is not zero.
WORD = 64


@struct
class Tiles:
    """A column of tiles of one shape: result = start + left × right."""

    count: int
    depth: int
    left: Reals
    left_stride: int
    left_step: int
    marks: Integers
    marks_stride: int
    right: Reals
    right_stride: int
    start: Reals
    start_stride: int
    result: Reals
    result_stride: int


def _plain(height: int, width: int, paired: bool = False) -> Kernel:
    def multiply_tiles(op: Tiles) -> None:
        for index in range(op.count):
            row = index * height
            tile = load_tile(op.start + row * op.start_stride, op.start_stride, height, width)
            left, right = op.left + row * op.left_stride, op.right
            for _ in range(op.depth):
                if paired:
                    tile = add_paired_outer(tile, left, op.left_stride, right)
                else:
                    tile = add_outer(tile, left, op.left_stride, right)
                left, right = left + op.left_step, right + op.right_stride
            store_tile(op.result + row * op.result_stride, op.result_stride, tile)

    return rare_kernel(multiply_tiles) if paired else kernel(multiply_tiles)


def _marked(height: int, width: int) -> Kernel:
    def multiply_marked_tiles(op: Tiles) -> None:
        """Skips each term in which all the tile's rows have a zero, which changes no bit."""
        for index in range(op.count):
            row = index * height
            tile = load_tile(op.start + row * op.start_stride, op.start_stride, height, width)
            left, right = op.left + row * op.left_stride, op.right
            for word in range((op.depth + WORD - 1) // WORD):
                marks = 0
                for each in range(height):
                    marks |= op.marks[(row + each) * op.marks_stride + word]
                while marks:
                    k = lowest_bit(marks)
                    marks &= marks - 1
                    column = left + k * op.left_step
                    tile = add_outer(tile, column, op.left_stride, right + k * op.right_stride)
                left, right = left + WORD * op.left_step, right + WORD * op.right_stride
            store_tile(op.result + row * op.result_stride, op.result_stride, tile)

    return kernel(multiply_marked_tiles)


def _plain_heights(width: int) -> tuple[int, ...]:
    if width <= SIMD.tall_width:
        return TALL, SHORT, 1
    return (SHORT, 2, 1) if width <= SIMD.short_width else (1,)


def _marked_heights(width: int) -> tuple[int, ...]:
    # The fewer the rows, the more often all are zero; but a core needs about twelve sums going.
    return (min(max(12 // width, 2), TALL), 1) if width <= SIMD.pair_width else (1,)


#: For each width from 1, the kernels with their heights, tallest first.
PLAIN_TILES, MARKED_TILES = (
    [[(make(height, width), height) for height in heights(width)] for width in range(1, WIDEST + 1)]
    for make, heights in ((_plain, _plain_heights), (_marked, _marked_heights))
)
PAIRED_TILES = [
    [(_plain(height, width, True), height) for height in _plain_heights(width)]
    for width in range(1, SIMD.short_width + 1)
]
#: The room for each width in a table of them: an address and a height for up to three shapes.
TABLE_STRIDE = 6
