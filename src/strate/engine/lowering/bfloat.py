"""Pairs of bfloat16, each held in the bits of one float32, and their dot product."""

from typing import Any

from llvmlite import ir

from strate.engine.language.target import BFLOAT_DOT
from strate.engine.lowering.pointers import llvm, primitive
from strate.engine.lowering.vectors import VectorType, emit_shuffle

_UPPER = 0xFFFF0000


class _BFloatType(ir.Type):  # type: ignore[misc]
    def _to_string(self) -> str:
        return "bfloat"


_BFLOAT = _BFloatType()


@primitive
def pair(typing: Any, first: Any, second: Any) -> Any:
    """In each lane, both values rounded to eight significant bits. NaN stays NaN."""
    bits = first.bits

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def rounded(x: Any) -> Any:
            nearest = builder.add(builder.bitcast(x, bits), bits(0x8000))
            return builder.select(builder.fcmp_ordered("==", x, x), nearest, bits(_UPPER))

        lower = builder.lshr(rounded(values[0]), bits(16))
        upper = builder.and_(rounded(values[1]), bits(_UPPER))
        return builder.bitcast(builder.or_(lower, upper), first.ir)

    return first(first, second), emit


@primitive
def every_other(typing: Any, first: Any, second: Any, start: Any) -> Any:
    """Of two vectors end to end, every other lane from `start`, which must be a constant."""
    chosen = list(range(start.literal_value, 2 * first.lanes, 2))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_shuffle(builder, values[0], values[1], chosen)

    return first(first, second, start), emit


def emit_dot(builder: Any, vector: VectorType, left: Any, right: Any, total: Any) -> Any:
    """In each lane, `total` plus the dot product of two pairs."""
    if BFLOAT_DOT:
        pairs = ir.VectorType(_BFLOAT, 2 * vector.lanes)
        left, right = builder.bitcast(left, pairs), builder.bitcast(right, pairs)
        return llvm(builder, BFLOAT_DOT, vector.ir, total, left, right)
    # The same in float32, which is how it is tested on other CPUs.
    for split, operand in ((builder.and_, _UPPER), (builder.shl, 16)):
        halves = (
            split(builder.bitcast(x, vector.bits), vector.bits(operand)) for x in (left, right)
        )
        factors = [builder.bitcast(half, vector.ir) for half in halves]
        total = llvm(builder, f"llvm.fmuladd.{vector.suffix}", vector.ir, *factors, total)
    return total
