"""The two kinds of compiled function.

A kernel takes structs and integers and returns nothing. Sizes and settings are data in the
structs, so that no network needs code of its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
Kernel = Callable[..., None]

KERNELS: list[Kernel] = []
INLINED: list[Callable[..., Any]] = []


def kernel(function: F) -> F:
    """Mark a function to be compiled on its own and called by address."""
    KERNELS.append(function)
    return function


def rare_kernel(function: F) -> F:
    """Mark a kernel that few runs need, and that is compiled only when one does."""
    return function


def inline(function: F) -> F:
    """Mark a function to be compiled into the kernels that call it."""
    INLINED.append(function)
    return function


def symbol(function: Kernel) -> str:
    """Its name in the machine code. Kernels made by one function differ in their constants."""
    constants = [str(cell.cell_contents) for cell in function.__closure__ or ()]
    return "_".join([function.__module__.rpartition(".")[2], function.__name__, *constants])
