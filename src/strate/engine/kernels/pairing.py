"""Rounding a product's operands to bfloat16, two terms to a word, which halves its depth."""

from strate.engine.kernels.common import Block, Round, locate
from strate.engine.kernels.products import ALL_ROWS, Product
from strate.engine.language.functions import inline, rare_kernel
from strate.engine.language.pointers import Reals
from strate.engine.language.primitives import (
    every_other,
    lane_numbers,
    lanes,
    load,
    load_some,
    pair,
    splat,
    store,
)
from strate.engine.language.structs import struct


@struct
class Pairing:
    source: Product
    #: The same product, with room for its own operands. Its left one lies the same way round.
    paired: Product


@inline
def pair_rows(source: Reals, stride: int, depth: int, result: Reals, step: int, width: int) -> None:
    for k in range(0, depth, 2):
        first, target = source + k * stride, result + k // 2 * step
        for column in range(0, width, lanes(source)):
            second = load(first + (stride + column)) if k + 1 < depth else splat(source, 0.0)
            store(target + column, pair(load(first + column), second))


@inline
def pair_neighbours(source: Reals, depth: int, result: Reals) -> None:
    for k in range(0, depth, 2 * lanes(source)):
        first = load_some(source + k, lane_numbers(source) < depth - k)
        middle = k + lanes(source)
        second = load_some(source + middle, lane_numbers(source) < depth - middle)
        store(result + k // 2, pair(every_other(first, second, 0), every_other(first, second, 1)))


@rare_kernel
def pair_operands(op: Pairing, round: Round, share: Block) -> None:
    """Only what this share of the result needs."""
    source, paired = op.source, op.paired
    depth = round.rows if source.depth == ALL_ROWS else source.depth
    paired.depth = (depth + 1) // 2
    last_column = share.column + share.columns
    for column in range(share.column, last_column, source.panel):
        right, target = locate(source.right, 0, column), locate(paired.right, 0, column)
        width = min(source.panel, last_column - column)
        pair_rows(right, source.right.stride, depth, target, paired.right.stride, width)
    left, result = source.left, paired.left
    if source.depth == ALL_ROWS:
        first = share.row // lanes(op) * lanes(op)
        width = share.row + share.rows - first
        pair_rows(left.data + first, left.step, depth, result.data + first, result.step, width)
    else:
        for row in range(share.row, share.row + share.rows):
            pair_neighbours(left.data + row * left.stride, depth, result.data + row * result.stride)
