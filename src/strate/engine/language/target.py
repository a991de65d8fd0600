"""The CPU that the kernels are compiled for, and its vector registers."""

import os
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding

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


def _host_features() -> str:
    try:
        return str(binding.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot tell on every system
        return ""


binding.initialize_native_target()
binding.initialize_native_asmprinter()
TRIPLE = binding.get_process_triple()
# Numba's own way to name another CPU.
CPU = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
FEATURES = os.environ.get("NUMBA_CPU_FEATURES", "" if CPU == "generic" else _host_features())
X86 = TRIPLE.startswith("x86_64")
ARM = TRIPLE.startswith(("aarch64", "arm64"))
#: The bits of the control register that make denormal numbers count as zero.
FLUSH_DENORMALS = 0x8040 if X86 else 1 << 24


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


def target_machine() -> Any:
    """LLVM's code generator, for code that is loaded into the running process."""
    return binding.Target.from_triple(TRIPLE).create_target_machine(
        CPU, FEATURES, opt=3, reloc="static" if X86 else "default", jit=True
    )


def lanes_of(dtype: np.dtype[Any]) -> int:
    return int(SIMD.bytes // dtype.itemsize)
