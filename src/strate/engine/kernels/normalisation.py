"""Layer normalisation, forward and backward, a row at a time."""

from strate.engine.kernels.common import Block, Round
from strate.engine.language.functions import kernel
from strate.engine.language.pointers import Reals
from strate.engine.language.primitives import (
    first_lane,
    fma,
    lane_numbers,
    lanes,
    load,
    splat,
    sqrt,
    store,
    sum_across,
    where,
)
from strate.engine.language.structs import struct
from strate.maths.normalisation import EPSILON


@struct
class Normalisation:
    n_units: int
    stride: int
    gains: Reals
    shifts: Reals
    #: The weighted sums, which each kernel replaces: by their normalised form going forward,
    #: and by each row's gradient for the gains going back.
    sums: Reals
    #: Forward, the activation's input. Backward, the gradient there.
    scaled: Reals
    inverse_spreads: Reals
    deltas: Reals = 0


@kernel
def normalise(op: Normalisation, round: Round, share: Block) -> None:
    n = op.n_units
    for row in range(share.row, share.row + share.rows):
        sums, scaled = op.sums + row * op.stride, op.scaled + row * op.stride
        total, squares = splat(op, 0.0), splat(op, 0.0)
        for column in range(0, n, lanes(op)):
            total = total + load(sums + column)  # the padding is zero
        mean = sum_across(total) / n
        for column in range(0, n, lanes(op)):
            centred = where(lane_numbers(op) < n - column, load(sums + column) - mean, 0.0)
            store(sums + column, centred)
            squares = fma(centred, centred, squares)
        inverse_spread = 1.0 / sqrt(sum_across(squares) / n + EPSILON)
        op.inverse_spreads[row] = first_lane(inverse_spread)
        for column in range(0, n, lanes(op)):
            unit = load(sums + column) * inverse_spread
            store(sums + column, unit)
            store(scaled + column, fma(unit, load(op.gains + column), load(op.shifts + column)))


@kernel
def normalise_backward(op: Normalisation, round: Round, share: Block) -> None:
    n = op.n_units
    for row in range(share.row, share.row + share.rows):
        units, scaled = op.sums + row * op.stride, op.scaled + row * op.stride
        total, along_unit = splat(op, 0.0), splat(op, 0.0)
        for column in range(0, n, lanes(op)):
            gradient = load(scaled + column) * load(op.gains + column)
            total, along_unit = total + gradient, fma(gradient, load(units + column), along_unit)
        mean, along_unit = sum_across(total) / n, sum_across(along_unit) / n
        for column in range(0, n, lanes(op)):
            unit, above = load(units + column), load(scaled + column)
            delta = above * load(op.gains + column) - mean - unit * along_unit
            delta = where(lane_numbers(op) < n - column, delta * op.inverse_spreads[row], 0.0)
            store(op.deltas + (row * op.stride + column), delta)
            store(units + column, above * unit)
