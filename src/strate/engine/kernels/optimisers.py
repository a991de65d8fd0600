"""What becomes of a gradient: applied at once, or kept to be summed, measured and clipped."""

import math

from strate.engine.kernels.common import Block, Matrix, Round, contiguous_runs, locate, whole_value
from strate.engine.language.functions import kernel
from strate.engine.language.pointers import Doubles, Reals
from strate.engine.language.primitives import (
    fma,
    lanes,
    load,
    prefetch,
    present,
    splat,
    sqrt,
    store,
    stream,
)
from strate.engine.language.structs import struct

METHODS = ("descent", "momentum", "nesterov", "adam")
DESCENT, MOMENTUM, NESTEROV, ADAM = range(len(METHODS))
#: How many vectors ahead to fetch. By itself, a core sees only a few turns into a long loop.
AHEAD = 48
#: The rows whose squares are summed at a time.
BAND = 16


@struct
class Rule:
    method: int
    #: The momentum, or Adam's β₁.
    beta1: float
    beta2: float
    epsilon: float
    corrects_epsilon: bool
    decay: float


@kernel
def prepare(op: Rule, round: Round, share: Block) -> None:
    """Fold Adam's two corrections of bias into its rate and its epsilon."""
    t = round.update + 1.0
    correction = math.sqrt(1 - op.beta2**t)
    round.adam_rate = round.rate * correction / (1 - op.beta1**t)
    round.adam_epsilon = op.epsilon * correction if op.corrects_epsilon else op.epsilon


@struct
class Update:
    parameters: Matrix
    #: How far each parameter's first moment lies from it; its second lies twice as far.
    plane: int
    #: Only weights are penalised or decayed.
    are_weights: bool
    rule: Rule


@kernel
def update(op: Update, round: Round, block: Block) -> None:
    rule, plane, stride = op.rule, op.plane, op.parameters.stride
    method, clipping, descent = rule.method, round.clipping, -round.rate
    penalty = round.penalty if op.are_weights else 0.0
    kept = 1 - round.rate * rule.decay if op.are_weights else 1.0
    beta1, beta2, adam_rate, epsilon = rule.beta1, rule.beta2, round.adam_rate, round.adam_epsilon
    runs, length = contiguous_runs(block, stride)
    parameters, gradients = locate(op.parameters, block.row, block.column), block.values
    for _ in range(runs):
        for offset in range(0, length, lanes(op)):
            place = parameters + offset
            if block.to_second:  # another core made it
                prefetch(gradients + (offset + block.to_second + AHEAD * lanes(op)))
            w = load(place)
            g = fma(w, penalty, whole_value(gradients + offset, block.to_second)) * clipping
            if method == DESCENT:
                store(place, fma(g, descent, w))
            elif method == ADAM:
                mean = fma(load(place + plane), beta1, g * (1 - beta1))
                square = fma(load(place + 2 * plane), beta2, g * g * (1 - beta2))
                store(place + plane, mean)
                store(place + 2 * plane, square)
                store(place, fma(mean / (sqrt(square) + epsilon), -adam_rate, w * kept))
            else:
                velocity = fma(load(place + plane), beta1, g * descent)
                store(place + plane, velocity)
                move = fma(velocity, beta1, g * descent) if method == NESTEROV else velocity
                store(place, w + move)
        parameters, gradients = parameters + stride, gradients + block.stride


@struct
class Keeping:
    gradients: Matrix
    #: Whether to add to what the batch's earlier chunks left there.
    accumulates: bool
    #: If not zero, how far away to put a copy of the batch's total, for another core to read.
    to_copy: int = 0


@kernel
def keep(op: Keeping, round: Round, block: Block) -> None:
    adds = op.accumulates and not round.opens_batch
    to_copy, stride = op.to_copy if round.closes_batch else 0, op.gradients.stride
    runs, length = contiguous_runs(block, stride)
    total, part = locate(op.gradients, block.row, block.column), block.values
    for _ in range(runs):
        for offset in range(0, length, lanes(op)):
            value = whole_value(part + offset, block.to_second)
            if adds:
                value = value + load(total + offset)
            store(total + offset, value)
            if to_copy and round.streams:  # neither core need ask the other for the cache line
                stream(total + (offset + to_copy), value)
            elif to_copy:
                store(total + (offset + to_copy), value)
        total, part = total + stride, part + block.stride


@struct
class Squares:
    """Squares are summed down each column, so that no sum is split between threads."""

    sums: Reals
    #: For the gradient of weights: how far they lie from it, to include their penalty.
    to_weights: int = 0


@kernel
def add_squares(op: Squares, round: Round, block: Block) -> None:
    """A few rows at a time, so that memory is read nearly in order."""
    sums, stride, to_weights = op.sums + block.column, block.stride, op.to_weights
    for first in range(0, block.rows, BAND):
        for column in range(0, block.columns, lanes(op)):
            even, odd = load(sums + column) if first else splat(op, 0.0), splat(op, 0.0)
            place = block.values + (first * stride + column)
            for _ in range(min(BAND, block.rows - first)):
                value = load(place)
                if to_weights:
                    value = fma(load(place + to_weights), round.penalty, value)
                even, odd, place = odd, fma(value, value, even), place + stride
            store(sums + column, even + odd)


@struct
class Total:
    sums: Reals
    count: int
    #: Optional: where to record the total, for each batch.
    record: Doubles = 0
    #: If not zero, the round's gradient is clipped so that the total's root is at most this.
    limit: float = 0.0


@kernel
def total_squares(op: Total, round: Round, share: Block) -> None:
    total = 0.0
    for index in range(op.count):
        total += op.sums[index]
    if present(op.record):
        op.record[round.batch] = total
    if op.limit:
        norm = math.sqrt(total)
        # A norm that overflows must show as divergence, not as a step of zero.
        round.clipping = op.limit / max(norm, op.limit) if norm < math.inf else math.nan
