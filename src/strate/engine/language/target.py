"""The vector registers of the CPU that Numba compiles for."""

import os
from typing import Any, NamedTuple

import numpy as np
from numba.core.registry import cpu_target

from strate import options


class Simd(NamedTuple):
    bytes: int
    #: The width, in vectors, of the widest tile of six rows, of four, of two and of one.
    tall_width: int
    short_width: int
    pair_width: int
    row_width: int


SIMDS = {
    "avx512": Simd(64, 4, 5, 7, 8),
    "avx2": Simd(32, 2, 3, 6, 14),
    "neon": Simd(16, 4, 4, 8, 14),
    "sse": Simd(16, 2, 2, 5, 12),
}

TRIPLE, CPU, FEATURES = cpu_target.target_context.codegen().magic_tuple()
X86 = TRIPLE.startswith("x86_64")
ARM = TRIPLE.startswith(("aarch64", "arm64"))


def _native() -> str:
    features = FEATURES.split(",")
    if "+avx512f" in features:
        return "avx512"
    if "+avx" in features:
        return "avx2"
    return "neon" if ARM else "sse"


# Any width runs on any CPU, since LLVM splits vectors to fit: this is how all of them are tested.
SIMD = SIMDS[options.choice("STRATE_SIMD", os.environ.get("STRATE_SIMD") or _native(), SIMDS)]


_DOTS = {
    ("+avx512bf16", 64): "llvm.x86.avx512bf16.dpbf16ps.512",
    ("+bf16", 16): "llvm.aarch64.neon.bfdot.v4f32.v8bf16",
}
#: The CPU's instruction for dot products of bfloat16, if it has one.
BFLOAT_DOT = next(
    filter(None, (_DOTS.get((each, SIMD.bytes)) for each in FEATURES.split(","))), None
)


def lanes_of(dtype: np.dtype[Any]) -> int:
    return int(SIMD.bytes // dtype.itemsize)
