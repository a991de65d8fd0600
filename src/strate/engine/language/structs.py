"""Structs that Python fills in and kernels read in place, declared once for both."""

import ctypes
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform()
def struct(declaration: type[T]) -> type[T]:
    """Turn a class of annotations into a ctypes structure. Fields left out are zero, always.

    A field is an int, a bool, a float, a pointer or another struct.
    """
    annotations = declaration.__annotations__
    scalars = {int: ctypes.c_int64, bool: ctypes.c_int64, float: ctypes.c_double}
    fields = [
        (name, kind if is_struct(kind) else scalars.get(kind, ctypes.c_int64))
        for name, kind in annotations.items()
    ]
    body = {"_fields_": fields, "kinds": annotations, "__module__": declaration.__module__}
    return type(declaration.__name__, (ctypes.Structure,), body)


def is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, ctypes.Structure)


def address_of(instance: Any) -> int:
    return ctypes.addressof(instance)


def at_address(layout: type[T], address: int) -> T:
    return layout.from_address(address)  # type: ignore[attr-defined,no-any-return]


def array_of(layout: Any, structs: list[Any]) -> Any:
    return (layout * len(structs))(*structs)


def size_of(layout: Any) -> int:
    return ctypes.sizeof(layout)
