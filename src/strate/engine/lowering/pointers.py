"""Pointers as a Numba type, and the means to define primitives."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

I32, I64 = ir.IntType(32), ir.IntType(64)


class PointerType(types.CPointer):  # type: ignore[misc]
    """A subclass, so that the operators below change nothing in other people's Numba code."""


register_model(PointerType)(models.PointerModel)


def primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for kernels from one that maps argument types to a signature and IR."""
    return intrinsic(prefer_literal=True)(definition)  # type: ignore[no-any-return]


def llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call to one of LLVM's own functions, or the C library's."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, arguments)


def in_region(builder: Any, access: Any, region: str) -> Any:
    """Tell LLVM that differently named regions never overlap, so that it can hoist loads."""
    module = builder.module
    node = module.add_metadata([region, module.add_metadata(["strate"]), I64(0)])
    access.set_metadata("tbaa", module.add_metadata([node, node, I64(0)]))
    return access


@type_callable(operator.add)
def _type_offset(context: Any) -> Any:
    def typer(pointer: Any, count: Any) -> Any:
        fits = isinstance(pointer, PointerType) and isinstance(count, types.Integer)
        return pointer if fits else None

    return typer


@lower_builtin(operator.add, PointerType, types.Integer)
def _offset(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    count = context.cast(builder, values[1], signature.args[1], types.int64)
    return builder.gep(values[0], [count])


@primitive
def present(typing: Any, pointer: Any) -> Any:
    """Whether an optional pointer is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.ptrtoint(values[0], I64), I64(0))

    return types.boolean(pointer), emit


def _cast(builder: Any, address: Any, pointer_type: Any) -> Any:
    return (builder.inttoptr if address.type == I64 else builder.bitcast)(address, pointer_type)


@primitive
def as_pointer(typing: Any, address: Any, element: Any) -> Any:
    """An address or a pointer, as a pointer to a NumPy scalar type."""
    result = PointerType(element.instance_type)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _cast(builder, values[0], context.get_value_type(result))

    return result(address, element), emit


@primitive
def prefetch(typing: Any, address: Any) -> Any:
    """Start fetching a cache line. Any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        line = _cast(builder, values[0], ir.IntType(8).as_pointer())
        read, second_level, data = I32(0), I32(2), I32(1)
        llvm(builder, "llvm.prefetch.p0", ir.VoidType(), line, read, second_level, data)

    return types.void(address), emit
