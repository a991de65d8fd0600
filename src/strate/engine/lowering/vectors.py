"""One register of reals, as a Numba type with ordinary operators.

The IR is LLVM's generic vector IR, so that one source serves every CPU. No operation is
reordered or fused unless the source says so: results do not depend on how work is shared out.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from strate.engine.language.target import SIMD
from strate.engine.lowering.pointers import I32, I64, in_region, llvm, primitive


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, real: Any, *, mask: bool = False) -> None:
        self.real, self.mask = real, mask
        self.lanes = 8 * SIMD.bytes // real.bitwidth
        scalar = ir.FloatType() if real.bitwidth == 32 else ir.DoubleType()
        self.ir = ir.VectorType(ir.IntType(1) if mask else scalar, self.lanes)
        self.bits = ir.VectorType(ir.IntType(real.bitwidth), self.lanes)
        self.suffix = f"v{self.lanes}f{real.bitwidth}"
        super().__init__(f"{'mask' if mask else 'vector'}_{self.suffix}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.ir)


def vector_of(like: Any) -> VectorType:
    """The vector type that goes with a vector, a struct or a pointer to reals."""
    return VectorType(like.real if hasattr(like, "real") else like.dtype)


def emit_shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(lanes))


def emit_splat(builder: Any, scalar: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, I32(0))
    return emit_shuffle(builder, single, single, [0] * lanes)


def emit_load(builder: Any, pointer: Any, lanes: int) -> Any:
    place = builder.bitcast(pointer, ir.VectorType(pointer.type.pointee, lanes).as_pointer())
    return in_region(builder, builder.load(place, align=1), "data")


def emit_store(builder: Any, pointer: Any, value: Any) -> None:
    place = builder.bitcast(pointer, value.type.as_pointer())
    in_region(builder, builder.store(value, place, align=1), "data")


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> tuple[VectorType, list[Any]]:
    """The operands as vectors: a scalar is rounded to the vectors' type and repeated."""
    vector = vector_of(next(kind for kind in kinds if isinstance(kind, VectorType)))
    return vector, [
        value
        if isinstance(kind, VectorType)
        else emit_splat(builder, context.cast(builder, value, kind, vector.real), vector.lanes)
        for kind, value in zip(kinds, values, strict=True)
    ]


def _operator(function: Any, emit: Callable[[Any, Any, Any], Any], *, mask: bool = False) -> None:
    @type_callable(function)
    def _type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            vectors = [kind for kind in (left, right) if isinstance(kind, VectorType)]
            return VectorType(vectors[0].real, mask=mask) if vectors else None

        return typer

    @lower_builtin(function, VectorType, VectorType)
    @lower_builtin(function, VectorType, types.Number)
    @lower_builtin(function, types.Number, VectorType)
    def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, values)[1])


_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.truediv, ir.IRBuilder.fdiv)
_operator(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), mask=True)
_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), mask=True)
_operator(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), mask=True)


def _lanewise(name: str, *kinds: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, operands = _operands(context, builder, kinds, values)
        return llvm(builder, f"llvm.{name}.{vector.suffix}", vector.ir, *operands)

    return next(kind for kind in kinds if isinstance(kind, VectorType))(*kinds), emit


@primitive
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, in one rounding where the CPU can."""
    return _lanewise("fmuladd", a, b, c)


@primitive
def sqrt(typing: Any, x: Any) -> Any:
    return _lanewise("sqrt", x)


@primitive
def magnitude(typing: Any, x: Any) -> Any:
    return _lanewise("fabs", x)


@primitive
def copysign(typing: Any, x: Any, sign: Any) -> Any:
    return _lanewise("copysign", x, sign)


@primitive
def where(typing: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(*_operands(context, builder, signature.args, values)[1])

    return vector_of(mask)(mask, if_true, if_false), emit


@primitive
def splat(typing: Any, like: Any, scalar: Any) -> Any:
    vector = vector_of(like)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        real = context.cast(builder, values[1], scalar, vector.real)
        return emit_splat(builder, real, vector.lanes)

    return vector(like, scalar), emit


@primitive
def lanes(typing: Any, like: Any) -> Any:
    return types.int64(like), lambda *_: I64(vector_of(like).lanes)


@primitive
def is_double(typing: Any, like: Any) -> Any:
    return types.boolean(like), lambda *_: ir.IntType(1)(vector_of(like).real.bitwidth == 64)


@primitive
def lane_numbers(typing: Any, like: Any) -> Any:
    """0, 1, 2 and so on."""
    vector = vector_of(like)
    return vector(like), lambda *_: vector.ir([float(lane) for lane in range(vector.lanes)])


@primitive
def load(typing: Any, pointer: Any) -> Any:
    vector = vector_of(pointer)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_load(builder, values[0], vector.lanes)

    return vector(pointer), emit


@primitive
def load_as(typing: Any, like: Any, pointer: Any) -> Any:
    """A vector like `like`, from bytes or from reals of either type."""
    vector = vector_of(like)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        raw = emit_load(builder, values[1], vector.lanes)
        if isinstance(pointer.dtype, types.Integer):
            return builder.uitofp(raw, vector.ir)
        resize = builder.fpext if pointer.dtype.bitwidth < vector.real.bitwidth else builder.fptrunc
        return resize(raw, vector.ir)

    return vector(like, pointer), emit


@primitive
def store(typing: Any, pointer: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        emit_store(builder, *values)

    return types.void(pointer, vector_of(pointer)), emit


@primitive
def stream(typing: Any, pointer: Any, value: Any) -> Any:
    """Store past the caches, to an aligned address. Call `drain` before another thread reads."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = builder.bitcast(values[0], value.ir.as_pointer())
        access = builder.store(values[1], place, align=SIMD.bytes)
        access.set_metadata("nontemporal", builder.module.add_metadata([I32(1)]))

    return types.void(pointer, value), emit


@primitive
def load_some(typing: Any, pointer: Any, mask: Any) -> Any:
    """The chosen lanes, with zeros in the others, whose memory is not touched."""
    vector = vector_of(pointer)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.masked.load.{vector.suffix}.p0"
        return llvm(builder, name, vector.ir, values[0], I32(1), values[1], vector.ir(None))

    return vector(pointer, mask), emit


@primitive
def store_some(typing: Any, pointer: Any, value: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        name = f"llvm.masked.store.{value.suffix}.p0"
        llvm(builder, name, ir.VoidType(), values[1], values[0], I32(1), values[2])

    return types.void(pointer, value, mask), emit


def _across(vector: VectorType, combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, distance = values[0], vector.lanes
        while distance := distance // 2:
            partners = [lane ^ distance for lane in range(vector.lanes)]
            value = combine(builder, value, emit_shuffle(builder, value, value, partners))
        return value

    return vector(vector), emit


@primitive
def sum_across(typing: Any, x: Any) -> Any:
    """The sum of the lanes, in every lane."""
    return _across(x, ir.IRBuilder.fadd)


@primitive
def max_across(typing: Any, x: Any) -> Any:
    return _across(x, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@primitive
def first_lane(typing: Any, x: Any) -> Any:
    return x.real(x), lambda _, builder, __, values: builder.extract_element(values[0], I32(0))
