"""Finishers for the forward and the backward product of a hidden layer."""

import numpy as np

from strate.engine.kernels.common import Block, Matrix, Round, whole_value
from strate.engine.kernels.functions import exp, mix, tanh
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Reals
from strate.engine.language.primitives import (
    Vector,
    fma,
    lanes,
    load,
    magnitude,
    present,
    splat,
    store,
    uniform,
    where,
)
from strate.engine.language.structs import struct
from strate.maths.activations import LEAK

FUNCTIONS = ("identity", "relu", "leaky_relu", "sigmoid", "silu", "tanh", "step")
IDENTITY, RELU, LEAKY_RELU, SIGMOID, SILU, TANH, STEP = range(len(FUNCTIONS))


@inline
def walk(block: Block, stride: int) -> tuple[int, int, tuple[int, int], tuple[int, int]]:
    """How many runs of how many vectors cover a block, and the steps across and along them.

    Each step is a pair: in the block, and in a matrix with this stride. Only a narrow block is
    walked down its columns, since the CPU then fetches ahead into another thread's rows.
    """
    width, down, sideways = (
        block.columns // lanes(block),
        (block.stride, stride),
        (lanes(block), lanes(block)),
    )
    return (block.rows, width, down, sideways) if width > 4 else (width, block.rows, sideways, down)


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
        a = tanh(z)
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


@inline
def apply(function: int, op: Activation, block: Block, to_second: int) -> None:
    result, slopes, stride = op.result.data, op.slopes, op.result.stride
    n_runs, length, across, along = walk(block, stride)
    for run in range(n_runs):
        source = block.values + run * across[0]
        place = block.row * stride + block.column + run * across[1]
        for _ in range(length):
            a, slope = value_and_slope(function, whole_value(source, to_second))
            store(result + place, a)
            if present(slopes):
                store(slopes + place, slope)
            source, place = source + along[0], place + along[1]


@kernel
def activate(op: Activation, round: Round, block: Block) -> None:
    # For the cheapest functions, choosing inside the loop would cost more than computing.
    if op.function == RELU and not block.to_second:
        apply(RELU, op, block, 0)
    elif op.function == IDENTITY and not block.to_second:
        apply(IDENTITY, op, block, 0)
    elif op.function == TANH:
        apply(TANH, op, block, block.to_second)
    elif op.function == SILU and not block.to_second:
        apply(SILU, op, block, 0)
    else:
        apply(op.function, op, block, block.to_second)
    if not op.dropout and not present(op.skipped):
        return
    result, stride, boost = op.result.data, op.result.stride, 1 / (1 - op.dropout)
    key = mix(mix(np.uint64(op.seed)) + np.uint64(round.update))
    for row in range(block.row, block.row + block.rows):
        first = row * stride + block.column
        for place in range(first, first + block.columns, lanes(op)):
            a = load(result + place)
            if op.dropout:
                kept = where(
                    uniform(a, key, round.offset * stride + place) < op.dropout, 0.0, boost
                )
                a = a * kept
                store(op.slopes + place, load(op.slopes + place) * kept)
            store(result + place, a + load(op.skipped + place) if present(op.skipped) else a)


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
    n_runs, length, across, along = walk(block, stride)
    for run in range(n_runs):
        source = block.values + run * across[0]
        place = block.row * stride + block.column + run * across[1]
        for _ in range(length):
            gradient = load(source)
            if present(from_above):
                gradient = gradient + load(from_above + place)
            if present(to_below):
                store(to_below + place, gradient)
            store(deltas + place, gradient * load(slopes + place))
            source, place = source + along[0], place + along[1]
