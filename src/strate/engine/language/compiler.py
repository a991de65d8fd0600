"""Compiling kernels, once per install and type of real.

A kernel takes structs and integers and returns nothing. Sizes and settings are data in the
structs, so that no network needs code of its own.
"""

import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

from strate.engine.language.structs import numba_type
from strate.engine.language.target import CPU, FEATURES, SIMD

F = TypeVar("F", bound=Callable[..., Any])
Kernel = Callable[..., None]

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_KERNELS: list[Any] = []
_COMPILED: dict[np.dtype[Any], dict[Kernel, Any]] = {}
_LOCK = threading.Lock()


def kernel(function: F) -> F:
    """Mark a function to be compiled on its own and called by address."""
    _KERNELS.append(function)
    return function


def rare_kernel(function: F) -> F:
    """Mark a kernel that few runs need, and that is compiled only when one does."""
    return function


def inline(function: F) -> F:
    """Mark a function to be compiled into the kernels that call it."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, **wrappers, **_OPTIONS)(function)  # type: ignore[no-any-return]


class _Compiled(dict[Kernel, Any]):
    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype, self._notice = dtype, _Notice(dtype)

    def __missing__(self, function: Kernel) -> Any:
        with _LOCK, event.install_listener("numba:compile", self._notice):
            if function not in self:
                self[function] = _compile(function, self._dtype)
        return self[function]


@cache
def compiled(dtype: np.dtype[Any]) -> dict[Kernel, Any]:
    """Every kernel as a C function, from the cache on disk where it can be."""
    kernels = _COMPILED.setdefault(dtype, _Compiled(dtype))
    for each in _KERNELS:
        kernels[each]
    return kernels


def _compile(function: Any, dtype: np.dtype[Any]) -> Any:
    real = numba.from_dtype(dtype)
    parameters = inspect.signature(function).parameters.values()
    signature = numba.void(*(numba_type(each.annotation, real) for each in parameters))
    # Numba names cache files and symbols after the function, and notices edits to its own file
    # only. A name for each variant and version keeps them apart.
    constants = [str(cell.cell_contents) for cell in function.__closure__ or ()]
    name = "_".join([function.__name__, *constants, dtype.name, _digest()])
    variant = FunctionType(
        function.__code__, function.__globals__, name, None, function.__closure__
    )
    variant.__qualname__ = name
    try:
        return numba.cfunc(signature, cache=True, **_OPTIONS)(variant)
    except (RuntimeError, OSError):  # nowhere to write the cache
        return numba.cfunc(signature, **_OPTIONS)(variant)


@cache
def _digest() -> str:
    package = Path(__file__).parents[2]
    digest = hashlib.sha256(repr((CPU, FEATURES, SIMD)).encode())
    for folder in ("engine/language", "engine/kernels", "maths"):  # maths lends constants
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


class _Notice(event.Listener):  # type: ignore[misc]
    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.pending = f"Strate is compiling its {dtype} engine for this CPU, once per install..."

    def on_start(self, _: Any) -> None:
        if self.pending:
            print(self.pending, file=sys.stderr, flush=True)
            self.pending = ""

    def on_end(self, _: Any) -> None:
        pass
