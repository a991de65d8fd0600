"""Vector operations that work on the bits of reals, or move lanes about."""

from typing import Any

from llvmlite import ir
from numba import types

from strate.engine.lowering.pointers import I32, I64, primitive
from strate.engine.lowering.vectors import (
    VectorType,
    emit_load,
    emit_shuffle,
    emit_splat,
    emit_store,
    vector_of,
)


def _format(vector: VectorType) -> tuple[int, int]:
    """The number of fraction bits, and the exponent's bias."""
    return (23, 127) if vector.real.bitwidth == 32 else (52, 1023)


@primitive
def power_of_two(typing: Any, n: Any) -> Any:
    """2ⁿ for whole n; 0 just under the normal range, and infinity just over it."""
    fraction, bias = _format(n)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Added to 2^fraction, a whole number lands in the lowest bits.
        low = builder.bitcast(builder.fadd(values[0], n.ir(2.0**fraction + bias)), n.bits)
        return builder.bitcast(builder.shl(low, n.bits(fraction)), n.ir)

    return n(n), emit


@primitive
def binary_exponent(typing: Any, x: Any) -> Any:
    """⌊log₂ x⌋ for positive x."""
    fraction, bias = _format(x)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        field = builder.lshr(builder.bitcast(values[0], x.bits), x.bits(fraction))
        raised = builder.or_(field, x.bits((bias + fraction) << fraction))
        return builder.fsub(builder.bitcast(raised, x.ir), x.ir(2.0**fraction + bias))

    return x(x), emit


@primitive
def uniform(typing: Any, like: Any, key: Any, counter: Any) -> Any:
    """Random reals in [0, 1) that depend on `key` and on `counter` + lane alone."""
    vector = vector_of(like)
    words = ir.VectorType(I32, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def spread(value: Any) -> Any:
            return emit_splat(builder, builder.trunc(value, I32), vector.lanes)

        x = builder.add(spread(values[2]), words(list(range(vector.lanes))))
        # Two rounds of multiply and xor-shift, each with its half of the key.
        for shift, odd in ((0, 0x7FEB352D), (32, 0x846CA68B)):
            x = builder.xor(x, spread(builder.lshr(values[1], I64(shift))))
            x = builder.mul(builder.xor(x, builder.lshr(x, words(16))), words(odd))
        x = builder.mul(builder.xor(x, builder.lshr(x, words(15))), words(0x7FEB352D))
        top = builder.sitofp(builder.lshr(x, words(8)), vector.ir)
        return builder.fmul(top, vector.ir(2.0**-24))

    return vector(like, types.uint64, types.int64), emit


@primitive
def transpose_square(typing: Any, source: Any, step: Any, target: Any, target_step: Any) -> Any:
    """Transpose as many vectors as a vector has lanes."""
    n = vector_of(source).lanes

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(base: Any, stride: Any, index: int) -> Any:
            return builder.gep(base, [builder.mul(stride, I64(index))])

        rows = [emit_load(builder, row(values[0], values[1], index), n) for index in range(n)]
        size = n
        while size := size // 2:  # swap the off-diagonal blocks of this size
            upper = [n + lane - size if lane & size else lane for lane in range(n)]
            lower = [n + lane if lane & size else lane + size for lane in range(n)]
            rows = [
                emit_shuffle(builder, rows[i & ~size], rows[i | size], lower if i & size else upper)
                for i in range(n)
            ]
        for index, value in enumerate(rows):
            emit_store(builder, row(values[2], values[3], index), value)

    return types.void(source, types.int64, target, types.int64), emit


@primitive
def mark_nonzeros(typing: Any, source: Any) -> Any:
    """A word whose bit k is set unless source[k] is zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        reals = emit_load(builder, values[0], 64)
        return builder.bitcast(builder.fcmp_unordered("!=", reals, reals.type(None)), I64)

    return types.int64(source), emit


@primitive
def taint(typing: Any, zeros: Any, x: Any) -> Any:
    """`zeros`, with NaN in the lanes where x is not finite. Chains of it are quick, unlike sums."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = values[0], builder.fsub(values[1], values[1])
        return builder.bitcast(builder.or_(*(builder.bitcast(each, x.bits) for each in pair)), x.ir)

    return x(x, x), emit


@primitive
def transpose_bits(typing: Any, words: Any) -> Any:
    """Transpose a square of 64 words of 64 bits, in place."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        square = emit_load(builder, values[0], 64)
        for size in (32, 16, 8, 4, 2, 1):  # swap the off-diagonal blocks of this size
            firsts = [row for row in range(64) if not row & size]
            seconds = [row + size for row in firsts]
            upper, lower = (
                emit_shuffle(builder, square, square, rows) for rows in (firsts, seconds)
            )
            shift, low_bits = upper.type(size), upper.type(sum(1 << bit for bit in firsts))
            change = builder.and_(builder.xor(builder.lshr(upper, shift), lower), low_bits)
            upper, lower = (
                builder.xor(upper, builder.shl(change, shift)),
                builder.xor(lower, change),
            )
            back = [(firsts + seconds).index(row) for row in range(64)]
            square = emit_shuffle(builder, upper, lower, back)
        emit_store(builder, values[0], square)

    return types.void(words), emit


@primitive
def lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
