"""Piecewise-linear curves of a table's numbers, which are flat beyond their outer knots.

Each number has a slot for each of its knots, then one for a gap. A cell is a blend of two slots.
"""

from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Doubles, Indices, Integers, Reals
from strate.engine.language.primitives import lane_numbers, lanes, load_some, store_some
from strate.engine.language.structs import struct

#: Rows whose terms stay in the cache while one column after another is placed.
_ROWS_AT_ONCE = 64


@struct
class Terms:
    n_numbers: int
    #: From one row to the next, in both of the arrays.
    stride: int
    slots: Indices
    shares: Reals


@struct
class Placing:
    result: Terms
    #: Each number's first slot, then the count of them all.
    first_slots: Integers
    knots: Doubles
    numbers: Doubles
    row_step: int
    column_step: int


@inline
def place_column(op: Placing, column: int, first_row: int, n_rows: int) -> None:
    stride, step, knots = op.result.stride, op.row_step, op.knots
    numbers = op.numbers + (first_row * step + column * op.column_step)
    slots = op.result.slots + (first_row * stride + 2 * column)
    shares = op.result.shares + (first_row * stride + 2 * column)
    first, gap = op.first_slots[column], op.first_slots[column + 1] - 1
    for row in range(n_rows):
        slots[row * stride] = first
    count = gap - first
    while count > 1:  # the rows take each step of a binary search together, so none waits
        half = count >> 1
        for row in range(n_rows):
            low = slots[row * stride]
            slots[row * stride] = low + half * (knots[low + half] <= numbers[row * step])
        count -= half
    for row in range(n_rows):
        value, low = numbers[row * step], slots[row * stride]
        high, fraction = low, 0.0
        if value != value:
            low = high = gap
        elif low + 1 < gap and value >= knots[low]:
            high, fraction = low + 1, (value - knots[low]) / (knots[low + 1] - knots[low])
        slots[row * stride], slots[row * stride + 1] = low, high
        shares[row * stride], shares[row * stride + 1] = 1 - fraction, fraction


@kernel
def place(op: Placing, n_rows: int) -> None:
    for row in range(0, n_rows, _ROWS_AT_ONCE):
        for column in range(op.result.n_numbers):
            place_column(op, column, row, min(_ROWS_AT_ONCE, n_rows - row))


@struct
class Blending:
    terms: Terms
    #: Where each slot's heights start, then the count of them all.
    first_heights: Integers
    heights: Reals
    result: Reals
    stride: int


@kernel
def blend(op: Blending, n_rows: int) -> None:
    terms, firsts = op.terms, op.first_heights
    for row in range(n_rows):
        result = op.result + row * op.stride
        for term in range(row * terms.stride, row * terms.stride + 2 * terms.n_numbers, 2):
            low, high, fraction = terms.slots[term], terms.slots[term + 1], terms.shares[term + 1]
            below, above = op.heights + firsts[low], op.heights + firsts[high]
            width = firsts[low + 1] - firsts[low]
            for curve in range(0, width, lanes(op)):
                real = lane_numbers(op) < width - curve
                start = load_some(below + curve, real)
                rise = load_some(above + curve, real) - start
                store_some(result + curve, rise * fraction + start, real)
            result = result + width
