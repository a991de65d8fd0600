"""Describing matrix products to the kernels, and sharing them between parts."""

import ctypes
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from strate.arrays import round_up, row_stride
from strate.engine.kernels import activations, sparse, tiles
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.kernels.marks import Marking, mark_rows
from strate.engine.kernels.pairing import Pairing, pair_operands
from strate.engine.kernels.products import ALL_ROWS, Operand, Product, multiply
from strate.engine.language.structs import address_of
from strate.engine.layout import column_shares
from strate.engine.machine_code import compiled
from strate.engine.plan import Plan

#: The part of the first-level cache that is for the right-hand side of a product.
DEPTH_BLOCK_BYTES = 20 << 10
#: With fewer terms or units than this, rounding a product's operands costs more than it saves.
FEWEST_TO_PAIR = 32
_TILES = {"plain": tiles.PLAIN_TILES, "marked": tiles.MARKED_TILES, "paired": tiles.PAIRED_TILES}


def dense_product(
    plan: Plan,
    left: Operand,
    right: Matrix,
    depth: int,
    start: int,
    panel: int,
    finisher: Finisher,
) -> Product:
    words = max(1, round(DEPTH_BLOCK_BYTES / (tiles.WORD * panel * plan.dtype.itemsize)))
    table = _tile_table(plan.dtype, "marked" if left.marks else "plain")
    return Product(
        left, right, depth, start, panel, words * tiles.WORD, address_of(table), finisher
    )


def add_product(
    plan: Plan,
    part: int,
    product: Product,
    n_units: int,
    share: Block,
    rows: tuple[int, int] = (0, 0),
) -> None:
    """Add a layer's product, in bfloat16 if that was asked for and it is large enough to gain.

    `n_units` is the width of the whole result, so that the choice is the same for every share.
    """
    n_terms, n_rows = product.depth, plan.chunk
    if n_terms == ALL_ROWS:
        n_terms, n_rows = plan.chunk, share.row + share.rows
    if plan.pace.bfloat16 and min(n_terms, n_units) >= FEWEST_TO_PAIR and not product.left.marks:
        pairing = Pairing(product, product)
        _make_room_for_pairs(plan, pairing.paired, n_rows, -(-n_terms // 2), share)
        plan.add(part, pair_operands, pairing, share, rows=rows)
        product = pairing.paired
    plan.add(part, multiply, product, share, rows=rows)


def _make_room_for_pairs(
    plan: Plan, product: Product, n_rows: int, depth: int, share: Block
) -> None:
    itemsize, panel = plan.dtype.itemsize, product.panel
    if product.depth == ALL_ROWS:
        step = row_stride(n_rows, itemsize)
        product.left = Operand(plan.allocate(depth * step), 1, step)
    else:
        stride = row_stride(depth, itemsize)
        product.left = Operand(plan.allocate(n_rows * stride), stride, 1)
    # Only the share's own panels have room: the matrix starts that far before them.
    start = plan.allocate(round_up(share.columns, panel) * depth) - share.column * depth * itemsize
    product.right = Matrix(start, panel, panel, panel * depth)
    product.tile_table = address_of(_tile_table(plan.dtype, "paired"))


def new_marking(plan: Plan, values: Matrix, width: int) -> Marking:
    n_words = -(-width // tiles.WORD)
    return Marking(values, width, plan.allocate(plan.chunk * n_words, np.int64), n_words)


def rows_of(marking: Marking) -> Operand:
    return Operand(marking.values.data, marking.values.stride, 1, marking.marks, marking.n_words)


def add_marks(plan: Plan, part: int, values: Matrix, width: int, rows: tuple[int, int]) -> Marking:
    """Have a part mark the rows that it is about to multiply, in memory of its own."""
    marking = new_marking(plan, values, width)
    plan.add(part, mark_rows, marking, Block(), rows=rows)
    return marking


def csr_product(
    plan: Plan,
    left: sparse.Lists,
    right: Matrix,
    start: int,
    panel: int,
    finisher: Finisher,
    *,
    skips_empty_rows: bool = False,
) -> sparse.SparseProduct:
    table = address_of(_row_table(plan.dtype))
    return sparse.SparseProduct(left, right, start, panel, skips_empty_rows, table, finisher)


def storing(plan: Plan, result: Matrix) -> Finisher:
    """A finisher that only keeps a product with one row per example."""
    operands = activations.Activation(activations.IDENTITY, result)
    finisher = plan.finisher(activations.activate, operands)
    finisher.copies_to, finisher.stride = result.data, result.stride
    return finisher


def round_shares(
    plan: Plan, columns: int, panel: int, *, by_columns: bool
) -> Iterator[tuple[int, Block, tuple[int, int]]]:
    """Begin a product with one row per example: each part, its block, and its share of rows."""
    plan.barrier(row_local=not by_columns)
    if by_columns:
        for part, share in enumerate(column_shares(0, columns, panel, plan.n_parts)):
            yield part, share, (0, 1)
    else:
        for part in range(plan.n_parts):
            yield part, Block(columns=columns), (part, plan.n_parts)


@cache
def _tile_table(dtype: np.dtype[Any], kind: str) -> Any:
    table = (ctypes.c_int64 * tiles.TABLE_STRIDE * tiles.WIDEST)()
    for row, shapes in zip(table, _TILES[kind], strict=False):
        for index, (kernel, height) in enumerate(shapes):
            row[2 * index : 2 * index + 2] = compiled(dtype)[kernel], height
    return table


@cache
def _row_table(dtype: np.dtype[Any]) -> Any:
    addresses = [compiled(dtype)[kernel] for kernel in sparse.ROW_KERNELS]
    return (ctypes.c_int64 * len(addresses))(*addresses)
