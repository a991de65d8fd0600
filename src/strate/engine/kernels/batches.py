"""Choosing a round's examples and bringing them in."""

import numpy as np

from strate.arrays import CACHE_LINE
from strate.engine.kernels.common import Block, Matrix, Round
from strate.engine.kernels.functions import mix
from strate.engine.kernels.sparse import Lists
from strate.engine.kernels.tiles import WORD
from strate.engine.language.bits import mark_nonzeros, transpose_bits
from strate.engine.language.compiler import inline, kernel
from strate.engine.language.pointers import Bytes, Integers, Reals, as_pointer, prefetch, present
from strate.engine.language.structs import struct
from strate.engine.language.vectors import lanes, load_as, store

LONGEST_FETCH = 4096


@struct
class Source:
    """An array of float32, float64 or uint8, told apart by size. Strides are in bytes."""

    address: int = 0
    itemsize: int = 0
    stride: int = 0
    step: int = 0


@struct
class Gathering:
    source: Source
    n_columns: int
    #: Padded with zeros to whole words of marks.
    result: Matrix
    #: Optional: where to mark the non-zeros of each row.
    marks: Integers
    marks_stride: int


@inline
def copy_row(source: Bytes, step: int, result: Reals, count: int) -> None:
    column = 0
    if step == 1:
        while column + lanes(result) <= count:
            store(result + column, load_as(result, source + column))
            column += lanes(result)
    while column < count:
        result[column] = source[column * step]
        column += 1


@kernel
def gather(op: Gathering, round: Round, share: Block) -> None:
    address, itemsize, stride = op.source.address, op.source.itemsize, op.source.stride
    count, step = op.n_columns, op.source.step // itemsize
    # Shuffled rows lie at random in memory, where the CPU cannot guess the next. If they are
    # short, fetch the next round's, which have all this round to arrive.
    size = min(count * itemsize, LONGEST_FETCH) if step == 1 else 1
    short = size * share.rows <= 4 * LONGEST_FETCH
    lead = round.to_next if short else LONGEST_FETCH // size + 1
    for row in range(share.row, share.row + share.rows):
        if row + lead < round.to_next + round.remaining:
            start = address + round.order[row + lead] * stride
            for line in range(start & -CACHE_LINE, start + size, CACHE_LINE):
                prefetch(line)
        start, result = address + round.order[row] * stride, op.result.data + row * op.result.stride
        if itemsize == 4:
            copy_row(as_pointer(start, np.float32), step, result, count)
        elif itemsize == 8:
            copy_row(as_pointer(start, np.float64), step, result, count)
        else:
            copy_row(as_pointer(start, np.uint8), step, result, count)
        if present(op.marks):
            for word in range(op.marks_stride):
                mark_nonzeros(result + word * WORD, op.marks + (row * op.marks_stride + word))


@struct
class MarkTransposition:
    by_row: Integers
    row_words: int
    #: With room for a whole number of words' worth of columns.
    by_column: Integers
    column_words: int


@kernel
def transpose_marks(op: MarkTransposition, round: Round, share: Block) -> None:
    """Turn each row's marks into each column's, one square of bits at a time."""
    square, n_rows = as_pointer(round.scratch, np.int64), round.rows
    by_row, row_words, by_column, column_words = (
        op.by_row,
        op.row_words,
        op.by_column,
        op.column_words,
    )
    for word in range(share.row // WORD, (share.row + share.rows + WORD - 1) // WORD):
        for first in range(0, round.rows, WORD):
            for row in range(WORD):
                in_round = first + row < n_rows
                square[row] = by_row[(first + row) * row_words + word] if in_round else 0
            transpose_bits(square)
            for bit in range(WORD):
                by_column[(word * WORD + bit) * column_words + first // WORD] = square[bit]


@struct
class Selection:
    """The rows of a CSR matrix are read where they lie."""

    row_starts: Integers
    result: Lists


@kernel
def select(op: Selection, round: Round, share: Block) -> None:
    for row in range(share.row, share.row + share.rows):
        begin, end = op.row_starts[round.order[row]], op.row_starts[round.order[row] + 1]
        op.result.begins[row], op.result.ends[row] = begin, end
        prefetch(op.result.indices + begin)
        prefetch(op.result.values + begin)


@struct
class Shuffle:
    order: Integers
    count: int
    seed: int
    epoch: int


@kernel
def shuffle(op: Shuffle) -> None:
    """Fisher and Yates's shuffle, decided by the seed and the epoch alone."""
    order, key = op.order, mix(~mix(np.uint64(op.seed)) + np.uint64(op.epoch))
    for last in range(1, op.count):
        fraction = np.int64(mix(key + np.uint64(last)) >> np.uint64(12)) * 2.0**-52
        other = int(fraction * (last + 1))
        order[last], order[other] = order[other], order[last]
