"""From kernels to machine code."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding

from strate.engine.language.functions import INLINED, Kernel, symbol
from strate.engine.language.primitives import Primitive
from strate.engine.language.target import target_machine
from strate.engine.lowering import bfloat, bits, pointers, processor, structs, tiles, vectors

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INLINING = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_HOMES = (bfloat, bits, pointers, processor, structs, tiles, vectors)
#: For each module of kernels, its globals as Numba must see them.
_NAMESPACES: dict[str, dict[str, Any]] = {}


def object_code(kernels: Sequence[Kernel], dtype: np.dtype[Any]) -> bytes:
    """An object file with a C function for each kernel. It runs without Numba."""
    return bytes(target_machine().emit_object(linked(kernels, dtype)))


def linked(kernels: Sequence[Kernel], dtype: np.dtype[Any]) -> Any:
    """The kernels as one optimised LLVM module."""
    whole, *others = (_module(function, numba.from_dtype(dtype)) for function in kernels)
    for module in others:
        whole.link_in(module)
    # Numba's helpers only report exceptions, which no sound kernel raises.
    helpers = [each.name for each in whole.functions if each.name.startswith("numba_")]
    traps = (f"define void @{name}() {{ call void @llvm.trap() unreachable }}" for name in helpers)
    whole.link_in(binding.parse_assembly("\n".join(["declare void @llvm.trap()", *traps])))
    return whole


def _module(function: Kernel, real: Any) -> Any:
    parameters = inspect.signature(function).parameters.values()
    signature = numba.void(*(structs.numba_type(each.annotation, real) for each in parameters))
    compiled = numba.cfunc(signature, **_OPTIONS)(_rebound(function))
    module = binding.parse_assembly(compiled.inspect_llvm())
    for each in (*module.functions, *module.global_variables):
        if each.name == compiled.native_name:
            each.name = symbol(function)
        elif not each.is_declaration:
            each.linkage = "internal"
    # What was inlined is dropped, since generating its code again would take as long.
    passes = binding.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    tuning = binding.create_pipeline_tuning_options()
    passes.run(module, binding.create_pass_builder(target_machine(), tuning))
    return module


def _rebound(function: Any) -> FunctionType:
    """The same code, with the declarations that it names replaced by what Numba can call."""
    if (namespace := _NAMESPACES.get(function.__module__)) is None:
        namespace = _NAMESPACES[function.__module__] = dict(function.__globals__)
        for name, value in function.__globals__.items():
            if isinstance(value, Primitive):
                namespace[name] = _lowered(value)
            elif isinstance(value, FunctionType) and value in INLINED:
                namespace[name] = _inlined(value)
    return FunctionType(function.__code__, namespace, None, None, function.__closure__)


@cache
def _lowered(primitive: Primitive) -> Any:
    name, layout = primitive
    definition = next(vars(home)[name] for home in _HOMES if name in vars(home))
    return definition if layout is None else definition(layout)


@cache
def _inlined(function: Callable[..., Any]) -> Any:
    return numba.njit(**_INLINING, **_OPTIONS)(_rebound(function))
