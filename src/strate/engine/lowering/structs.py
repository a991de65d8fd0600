"""Structs as a Numba type, whose fields are read and written in place."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from strate.engine.language.structs import is_struct, size_of
from strate.engine.lowering.pointers import I64, PointerType, in_region, primitive

T = TypeVar("T")
_BYTE_POINTER = ir.IntType(8).as_pointer()


class StructType(types.Type):  # type: ignore[misc]
    """A reference to a struct, in a kernel compiled for `real`."""

    def __init__(self, layout: Any, real: Any) -> None:
        self.layout, self.real = layout, real
        super().__init__(f"{layout.__module__.rpartition('.')[2]}_{layout.__name__}_{real}")


def numba_type(kind: Any, real: Any) -> Any:
    """The type that an annotation stands for."""
    if is_struct(kind):
        return StructType(kind, real)
    if arguments := get_args(kind):
        return PointerType(real if arguments[1] == "real" else getattr(types, arguments[1]))
    return {int: types.int64, bool: types.int64, float: types.float64}[kind]


@register_model(StructType)
class _StructModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, struct_type: StructType) -> None:
        super().__init__(manager, struct_type, _BYTE_POINTER)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        return numba_type(owner.layout.kinds[name], owner.real)


def _field(context: Any, builder: Any, owner: StructType, base: Any, name: str) -> tuple[Any, Any]:
    kind = numba_type(owner.layout.kinds[name], owner.real)
    place = builder.gep(base, [I64(getattr(owner.layout, name).offset)])
    if not isinstance(kind, StructType):
        place = builder.bitcast(place, context.get_value_type(kind).as_pointer())
    return kind, place


@lower_getattr_generic(StructType)
def _read(context: Any, builder: Any, owner: StructType, base: Any, name: str) -> Any:
    kind, place = _field(context, builder, owner, base, name)
    if isinstance(kind, StructType):
        return place
    return in_region(builder, builder.load(place), "structs")


@lower_setattr_generic(StructType)
def _write(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    kind, place = _field(context, builder, signature.args[0], values[0], name)
    value = context.cast(builder, values[1], signature.args[1], kind)
    in_region(builder, builder.store(value, place), "structs")


def on_stack(layout: type[T]) -> Callable[[Any], T]:
    def define(typing: Any, like: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            words = ir.ArrayType(I64, size_of(layout) // 8)
            return builder.bitcast(cgutils.alloca_once(builder, words), _BYTE_POINTER)

        return StructType(layout, like.real)(like), emit

    return primitive(define)


def in_array(layout: type[T]) -> Callable[[Any, int, int], T]:
    def define(typing: Any, like: Any, address: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            offset = builder.mul(values[2], I64(size_of(layout)))
            return builder.inttoptr(builder.add(values[1], offset), _BYTE_POINTER)

        return StructType(layout, like.real)(like, types.int64, types.int64), emit

    return primitive(define)


@primitive
def call(typing: Any, address: Any, structs: Any) -> Any:
    """Call a kernel by its address with a tuple of structs, or of their addresses.

    Called by name, it would be optimised again inside every caller, and not chosen at run time.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        function = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER] * len(structs))
        arguments = [
            builder.inttoptr(value, _BYTE_POINTER) if value.type == I64 else value
            for value in cgutils.unpack_tuple(builder, values[1])
        ]
        builder.call(builder.inttoptr(values[0], function.as_pointer()), arguments)

    return types.void(types.int64, structs), emit
