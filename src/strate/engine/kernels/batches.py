"""Choosing a round's examples and bringing them in."""

import numpy as np

from strate.arrays import CACHE_LINE
from strate.engine.kernels.common import Block, Matrix, Round
from strate.engine.kernels.functions import mix
from strate.engine.kernels.sparse import Lists
from strate.engine.language.compiler import inline, kernel
from strate.engine.language.pointers import Bytes, Integers, Reals, as_pointer, prefetch
from strate.engine.language.structs import struct
from strate.engine.language.vectors import lanes, load_as, store

READ_AHEAD_BYTES = 4096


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
    result: Matrix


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
    # Shuffled rows lie at random in memory, where the CPU cannot guess the next.
    wanted = min(count * itemsize, READ_AHEAD_BYTES) if step == 1 else 1
    ahead, last_row = share.row, share.row + share.rows
    for row in range(share.row, last_row):
        while ahead < last_row and (ahead - row - 1) * wanted < READ_AHEAD_BYTES:
            start = address + round.order[ahead] * stride
            for line in range(start & -CACHE_LINE, start + wanted, CACHE_LINE):
                prefetch(line)
            ahead += 1
        start, result = address + round.order[row] * stride, op.result.data + row * op.result.stride
        if itemsize == 4:
            copy_row(as_pointer(start, np.float32), step, result, count)
        elif itemsize == 8:
            copy_row(as_pointer(start, np.float64), step, result, count)
        else:
            copy_row(as_pointer(start, np.uint8), step, result, count)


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
