"""Typed addresses, with C's arithmetic: `p + n` moves by n elements and `p[n]` reads one."""

from typing import Annotated, Any, TypeAlias

#: "Real" stands for the type that a kernel is compiled for: float32 or float64.
Reals: TypeAlias = Annotated[Any, "real"]
Doubles: TypeAlias = Annotated[Any, "float64"]
Bytes: TypeAlias = Annotated[Any, "uint8"]
Indices: TypeAlias = Annotated[Any, "int32"]
Integers: TypeAlias = Annotated[Any, "int64"]
