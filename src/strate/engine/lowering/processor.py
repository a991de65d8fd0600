"""Atomics, waiting, and the floating-point mode."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from strate.engine.language.target import ARM, X86
from strate.engine.lowering.pointers import I32, I64, llvm, primitive


@primitive
def observe(typing: Any, word: Any) -> Any:
    """Read a shared word, and see all that was written before it was published."""
    return types.int64(word), lambda _, builder, __, at: builder.load_atomic(at[0], "acquire", 8)


@primitive
def publish(typing: Any, word: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(values[1], values[0], "release", 8)

    return types.void(word, types.int64), emit


@primitive
def replace(typing: Any, word: Any, expected: Any, value: Any) -> Any:
    """Write `value` if the word holds `expected`, atomically, and say whether it did."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*values, "acq_rel", "acquire"), 1)

    return types.boolean(word, types.int64, types.int64), emit


@primitive
def drain(typing: Any) -> Any:
    """Wait for streamed stores, which on x86 can be overtaken by later ones."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if X86:
            llvm(builder, "llvm.x86.sse.sfence", ir.VoidType())

    return types.void(), emit


@primitive
def pause(typing: Any) -> Any:
    """Tell the core that this is a waiting loop."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if X86:
            llvm(builder, "llvm.x86.sse2.pause", ir.VoidType())
        elif ARM:
            llvm(builder, "llvm.aarch64.isb", ir.VoidType(), I32(15))

    return types.void(), emit


@primitive
def yield_core(typing: Any) -> Any:
    """Let any other thread that is ready have this core."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        llvm(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", I32)

    return types.void(), emit


@primitive
def float_mode(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not X86:
            return llvm(builder, "llvm.aarch64.get.fpcr", I64) if ARM else I64(0)
        cell = cgutils.alloca_once(builder, I32)
        llvm(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), cell)
        return builder.zext(builder.load(cell), I64)

    return types.int64(), emit


@primitive
def set_float_mode(typing: Any, mode: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if X86:
            cell = cgutils.alloca_once_value(builder, builder.trunc(values[0], I32))
            llvm(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), cell)
        elif ARM:
            llvm(builder, "llvm.aarch64.set.fpcr", ir.VoidType(), values[0])

    return types.void(types.int64), emit
