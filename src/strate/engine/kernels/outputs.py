"""The last layer: predictions, losses and δ, a row at a time."""

import math

from strate.engine.kernels.activations import sigmoid
from strate.engine.kernels.common import Block, Matrix, Round
from strate.engine.kernels.functions import exp, log, log1p
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Doubles, Indices, Reals
from strate.engine.language.primitives import (
    Vector,
    first_lane,
    lane_numbers,
    lanes,
    load,
    load_some,
    magnitude,
    max_across,
    present,
    splat,
    store,
    store_some,
    sum_across,
    where,
)
from strate.engine.language.structs import struct

FUNCTIONS = ("identity", "sigmoid", "softmax", "exp")
IDENTITY, SIGMOID, SOFTMAX, EXP = range(len(FUNCTIONS))
#: Softmax takes as many rows at a time as hold this many values, so that they stay in the cache.
SOFTMAX_VALUES = 2048


@struct
class Output:
    function: int
    n_units: int
    sums: Matrix
    #: With the same stride as the sums.
    predictions: Reals
    #: Optional: an unpadded copy of the predictions, one row per example.
    exported: Reals = 0
    #: Optional, and all that follows goes with it: one weighted loss per example of the epoch.
    losses: Doubles = 0
    labels: Indices = 0
    targets: Reals = 0
    weights: Doubles = 0
    #: δ, which replaces the predictions, is this times prediction − target.
    delta_factor: float = 0.0


@inline
def real_units(op: Output, column: int) -> Vector:
    return lane_numbers(op) < op.n_units - column


@inline
def softmax(op: Output, round: Round, first: int, n_rows: int) -> None:
    """Each step is a loop of its own, in which the core can work on several rows at once."""
    stride, last = op.sums.stride, (op.n_units - 1) // lanes(op) * lanes(op)
    z, a, real = (
        op.sums.data + first * stride,
        op.predictions + first * stride,
        real_units(op, last),
    )
    peaks, totals = round.scratch, round.scratch + SOFTMAX_VALUES
    for row in range(n_rows):
        largest = where(real, load(z + (row * stride + last)), -math.inf)
        store(z + (row * stride + last), largest)
        for place in range(row * stride, row * stride + last, lanes(op)):
            value = load(z + place)
            largest = where(value > largest, value, largest)
        peaks[row] = first_lane(max_across(largest))
    for row in range(n_rows):
        for place in range(row * stride, row * stride + last + 1, lanes(op)):
            store(a + place, exp(load(z + place) - peaks[row]))
    for row in range(n_rows):
        total = load(a + (row * stride + last))
        for place in range(row * stride, row * stride + last, lanes(op)):
            total = total + load(a + place)
        total = sum_across(total)
        totals[row], share = first_lane(total), 1.0 / total
        for place in range(row * stride, row * stride + last + 1, lanes(op)):
            store(a + place, load(a + place) * share)
    if present(op.losses):
        for row in range(0, n_rows, lanes(op)):
            store(totals + row, log(load(totals + row)))
        for row in range(n_rows):
            chosen = z[row * stride + op.labels[round.order[first + row]]] - peaks[row]
            op.losses[round.position + first + row] = totals[row] - chosen


@kernel
def predict(op: Output, round: Round, share: Block) -> None:
    stride, n_units, function = op.sums.stride, op.n_units, op.function
    z, a = op.sums.data + share.row * stride, op.predictions + share.row * stride
    if function == SOFTMAX:
        end, at_once = share.row + share.rows, max(1, SOFTMAX_VALUES // stride)
        for first in range(share.row, end, at_once):
            softmax(op, round, first, min(at_once, end - first))
    else:
        for row in range(share.rows):
            for column in range(0, n_units, lanes(op)):
                value = load(z + (row * stride + column))
                if function == SIGMOID:
                    value = sigmoid(value)[0]
                elif function == EXP:
                    value = exp(value)
                store(a + (row * stride + column), value)
    if present(op.exported):
        for row in range(share.rows):
            exported = op.exported + round.order[share.row + row] * n_units
            for column in range(0, n_units, lanes(op)):
                value = load(a + (row * stride + column))
                store_some(exported + column, value, real_units(op, column))


@inline
def unit_loss(function: int, z: Vector, a: Vector, target: Vector) -> Vector:
    if function == IDENTITY:
        return (a - target) * (a - target)
    if function == SIGMOID:
        return where(z < 0.0, 0.0, z) - target * z + log1p(exp(0.0 - magnitude(z)))
    return target * (log(where(target > 0.0, target, 1.0)) - z) - target + a


@kernel
def compare(op: Output, round: Round, share: Block) -> None:
    """Follows `predict`, which has already taken softmax's loss while it had the sum at hand."""
    if not present(op.losses):
        return
    for row in range(share.row, share.row + share.rows):
        z, a = op.sums.data + row * op.sums.stride, op.predictions + row * op.sums.stride
        example, loss = round.order[row], op.losses + (round.position + row)
        weight = op.weights[example] if present(op.weights) else 1.0
        factor, total = weight * round.scale * op.delta_factor, splat(op, 0.0)
        if op.function == SOFTMAX:
            chosen = a[op.labels[example]]
            for column in range(0, op.n_units, lanes(op)):
                store(a + column, load(a + column) * factor)
            a[op.labels[example]], loss[0] = (chosen - 1) * factor, weight * loss[0]
            continue
        for column in range(0, op.n_units, lanes(op)):
            real, prediction = real_units(op, column), load(a + column)
            target = load_some(op.targets + (example * op.n_units + column), real)
            losses = unit_loss(op.function, load(z + column), prediction, target)
            total = total + where(real, losses, 0.0)
            store(a + column, where(real, (prediction - target) * factor, 0.0))
        loss[0] = weight * first_lane(sum_across(total))
