"""A few rows of a few vectors, held in registers while a matrix product adds into them."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from strate.engine.lowering.bfloat import emit_dot
from strate.engine.lowering.pointers import I64, llvm, primitive
from strate.engine.lowering.vectors import VectorType, emit_load, emit_splat, emit_store, vector_of

_NO_POISON = ir.IntType(1)(0)


class TileType(types.Type):  # type: ignore[misc]
    def __init__(self, vector: VectorType, height: int, width: int) -> None:
        self.vector, self.height, self.width = vector, height, width
        self.cells = list(product(range(height), range(width)))
        self.ir = ir.ArrayType(ir.ArrayType(vector.ir, width), height)
        super().__init__(f"tile_{height}x{width}_{vector}")

    def place(self, builder: Any, base: Any, stride: Any, row: int, column: int) -> Any:
        offset = builder.add(builder.mul(stride, I64(row)), I64(column * self.vector.lanes))
        return builder.gep(base, [offset])


@register_model(TileType)
class _TileModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, tile: TileType) -> None:
        super().__init__(manager, tile, tile.ir)


@primitive
def load_tile(typing: Any, pointer: Any, stride: Any, height: Any, width: Any) -> Any:
    """`height` and `width` must be constants."""
    tile = TileType(vector_of(pointer), height.literal_value, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = tile.ir(None)
        for cell in tile.cells:
            loaded = emit_load(
                builder, tile.place(builder, values[0], values[1], *cell), tile.vector.lanes
            )
            result = builder.insert_value(result, loaded, cell)
        return result

    return tile(pointer, types.int64, height, width), emit


@primitive
def add_outer(typing: Any, tile: Any, column: Any, stride: Any, row: Any) -> Any:
    """The tile plus the outer product of a column of scalars and a row of vectors."""
    return _outer(tile, column, row, _emit_fma)


@primitive
def add_paired_outer(typing: Any, tile: Any, column: Any, stride: Any, row: Any) -> Any:
    """The same where each element is a pair of bfloat16, which makes two outer products."""
    return _outer(tile, column, row, emit_dot)


def _emit_fma(builder: Any, vector: VectorType, *operands: Any) -> Any:
    return llvm(builder, f"llvm.fmuladd.{vector.suffix}", vector.ir, *operands)


def _outer(tile: TileType, column: Any, row: Any, accumulate: Callable[..., Any]) -> Any:
    vector = tile.vector

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result, scalars, step, vectors = values

        @cache
        def left(i: int) -> Any:
            # Were the rows evenly spaced in its eyes, LLVM would find each from the one before,
            # and that chain of additions takes longer than a narrow tile's arithmetic.
            offset = llvm(builder, "llvm.abs.i64", I64, builder.mul(step, I64(i)), _NO_POISON)
            return emit_splat(builder, builder.load(builder.gep(scalars, [offset])), vector.lanes)

        @cache
        def right(j: int) -> Any:
            return emit_load(builder, tile.place(builder, vectors, step, 0, j), vector.lanes)

        # Only the shorter side stays in registers: there is no room for the longer.
        wide = tile.width > tile.height
        for i, j in sorted(tile.cells, key=lambda cell: cell[wide]):
            total = builder.extract_value(result, (i, j))
            total = accumulate(builder, vector, left(i), right(j), total)
            result = builder.insert_value(result, total, (i, j))
        return result

    return tile(tile, column, types.int64, row), emit


@primitive
def store_tile(typing: Any, pointer: Any, stride: Any, tile: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for cell in tile.cells:
            value = builder.extract_value(values[2], cell)
            emit_store(builder, tile.place(builder, values[0], values[1], *cell), value)

    return types.void(pointer, types.int64, tile), emit
