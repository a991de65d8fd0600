"""Choosing a round's examples and bringing them in."""

import numpy as np

from strate.arrays import CACHE_LINE
from strate.engine.kernels.common import Block, Round
from strate.engine.kernels.functions import mix
from strate.engine.kernels.marks import Marking, mark_row
from strate.engine.kernels.sparse import Lists
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Bytes, Integers, Reals
from strate.engine.language.primitives import (
    as_pointer,
    first_lane,
    lanes,
    load,
    load_as,
    prefetch,
    present,
    splat,
    store,
    sum_across,
    taint,
)
from strate.engine.language.structs import struct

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
    #: Where the rows go, and optionally their marks.
    result: Marking
    #: Optional: set to 1 if a value is not finite.
    alarm: Integers = 0


@inline
def copy_row(source: Bytes, step: int, result: Reals, count: int) -> None:
    if step == 1 and count >= lanes(result):
        last = count - lanes(result)  # it may overlap the one before
        for column in range(0, last, lanes(result)):
            store(result + column, load_as(result, source + column))
        store(result + last, load_as(result, source + last))
    else:
        for column in range(count):
            result[column] = source[column * step]


@kernel
def gather(op: Gathering, round: Round, share: Block) -> None:
    address, itemsize, stride = op.source.address, op.source.itemsize, op.source.stride
    rows, count, step = op.result.values, op.result.n_columns, op.source.step // itemsize
    taints = splat(op, 0.0)
    # Shuffled rows lie at random in memory, where the CPU cannot guess the next. If they are
    # short, fetch the next round's, which have all this round to arrive.
    size = min(count * itemsize, LONGEST_FETCH) if step == 1 else 1
    short = size * share.rows <= 4 * LONGEST_FETCH
    lead = round.to_next if short else LONGEST_FETCH // size // 4 + 1
    if not short:  # looking up many pages at once takes little longer than looking up one
        for row in range(share.row, share.row + share.rows):
            prefetch(address + round.order[row] * stride)
            prefetch(address + round.order[row] * stride + size - 1)
    for row in range(share.row, share.row + share.rows):
        if row + lead < round.to_next + round.remaining:
            start = address + round.order[row + lead] * stride
            for line in range(start & -CACHE_LINE, start + size, CACHE_LINE):
                prefetch(line)
        start, result = address + round.order[row] * stride, rows.data + row * rows.stride
        if itemsize == 4:
            copy_row(as_pointer(start, np.float32), step, result, count)
        elif itemsize == 8:
            copy_row(as_pointer(start, np.float64), step, result, count)
        else:
            copy_row(as_pointer(start, np.uint8), step, result, count)
        if present(op.alarm):
            for column in range(0, count, lanes(op)):
                taints = taint(taints, load(result + column))
        if present(op.result.marks):
            mark_row(op.result, row)
    if present(op.alarm) and first_lane(sum_across(taints)) != 0:
        op.alarm[0] = 1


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
