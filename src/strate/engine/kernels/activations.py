"""Finishers for the forward and the backward product of a hidden layer."""

import numpy as np

from strate.engine.kernels.common import Block, Matrix, Round
from strate.engine.kernels.functions import exp, mix, split_exp
from strate.engine.language.bits import uniform
from strate.engine.language.compiler import inline, kernel
from strate.engine.language.pointers import Reals, present
from strate.engine.language.structs import struct
from strate.engine.language.vectors import (
    Vector,
    copysign,
    fma,
    lanes,
    load,
    magnitude,
    splat,
    store,
    where,
)
from strate.maths.activations import LEAK

FUNCTIONS = ("identity", "relu", "leaky_relu", "sigmoid", "silu", "tanh", "step")
IDENTITY, RELU, LEAKY_RELU, SIGMOID, SILU, TANH, STEP = range(len(FUNCTIONS))


@inline
def sigmoid(z: Vector) -> tuple[Vector, Vector]:
    small = exp(0.0 - magnitude(z))
    large = 1.0 / (small + 1.0)
    return where(z < 0.0, small * large, large), small * large * large


@inline
def value_and_slope(function: int, z: Vector) -> tuple[Vector, Vector]:
    if function == RELU:
        return where(z < 0.0, 0.0, z), where(z > 0.0, 1.0, 0.0)
    if function == IDENTITY:
        return z, splat(z, 1.0)
    if function == LEAKY_RELU:
        slope = where(z > 0.0, 1.0, LEAK)
        return slope * z, slope
    if function == TANH:
        power, rest = split_exp(-2.0 * magnitude(z))
        below_one = fma(power, rest, power - 1.0)  # e^(−2|z|) − 1, accurate near zero too
        a = copysign(below_one / (below_one + 2.0), z)
        return a, 1.0 - a * a
    if function == STEP:
        return where(z < 0.0, 0.0, 1.0), splat(z, 0.0)
    a, slope = sigmoid(z)
    return (a, slope) if function == SIGMOID else (z * a, fma(z, slope, a))


@struct
class Activation:
    function: int
    #: Its stride is that of the two below as well.
    result: Matrix
    #: Optional: where to keep the derivatives for the backward pass.
    slopes: Reals = 0
    #: Optional: what a residual layer adds.
    skipped: Reals = 0
    dropout: float = 0.0
    seed: int = 0


@kernel
def activate(op: Activation, round: Round, block: Block) -> None:
    function, result, slopes, stride = op.function, op.result.data, op.slopes, op.result.stride
    skipped, dropout, boost = op.skipped, op.dropout, 1 / (1 - op.dropout)
    key = mix(mix(np.uint64(op.seed)) + np.uint64(round.update))
    first_draw = round.offset * stride
    for column in range(0, block.columns, lanes(op)):
        source = block.values + column
        place = block.row * stride + block.column + column
        for _ in range(block.rows):
            a, slope = value_and_slope(function, load(source))
            if dropout:
                kept = where(uniform(a, key, first_draw + place) < dropout, 0.0, boost)
                a, slope = a * kept, slope * kept
            if present(skipped):
                a = a + load(skipped + place)
            store(result + place, a)
            if present(slopes):
                store(slopes + place, slope)
            source = source + block.stride
            place += stride


@struct
class Chain:
    """The gradient at a layer's activation, times the slopes, is its δ."""

    #: Its stride is that of the others as well.
    deltas: Matrix
    slopes: Reals
    #: Optional: the gradient that comes round the layer above, by its residual link.
    from_above: Reals = 0
    #: Optional: where to keep the gradient for this layer's own residual link.
    to_below: Reals = 0


@kernel
def chain(op: Chain, round: Round, block: Block) -> None:
    deltas, slopes, stride = op.deltas.data, op.slopes, op.deltas.stride
    from_above, to_below = op.from_above, op.to_below
    for column in range(0, block.columns, lanes(op)):
        source = block.values + column
        place = block.row * stride + block.column + column
        for _ in range(block.rows):
            gradient = load(source)
            if present(from_above):
                gradient = gradient + load(from_above + place)
            if present(to_below):
                store(to_below + place, gradient)
            store(deltas + place, gradient * load(slopes + place))
            source = source + block.stride
            place += stride
