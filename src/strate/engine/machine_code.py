"""The kernels' machine code: compiled once per install and type of real, and kept on disk."""

import hashlib
import os
import sys
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding
from platformdirs import user_cache_path

from strate.atomic import replacing
from strate.engine import kernels
from strate.engine.language.functions import KERNELS, Kernel, symbol
from strate.engine.language.target import CPU, FEATURES, SIMD, TRIPLE, target_machine

_LOCK = threading.Lock()


class Addresses(dict[Kernel, int]):
    """Where each kernel's C function lies, for one type of real."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype, self._has_said = dtype, False

    def __missing__(self, function: Kernel) -> int:
        with _LOCK:
            if function not in self and function in KERNELS:
                self._load("all", KERNELS)
            elif function not in self:
                self._load(symbol(function), [function])
        return self[function]

    def _load(self, name: str, functions: Sequence[Kernel]) -> None:
        file = f"{name}-{self._dtype}-{_digest()}.kernels"
        if (code := _find(file)) is None:
            _keep(file, code := self._compile(functions))
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self.update({each: engine.get_function_address(symbol(each)) for each in functions})
        engine.detach()  # never freed: a helper thread may be running the code as Python ends

    def _compile(self, functions: Sequence[Kernel]) -> bytes:
        if not self._has_said:
            notice = f"its {self._dtype} engine for this CPU, once per install..."
            print("Strate is compiling", notice, file=sys.stderr, flush=True)
            self._has_said = True
        from strate.engine.lowering.translation import object_code

        return object_code(functions, self._dtype)


_ADDRESSES = {dtype: Addresses(dtype) for dtype in map(np.dtype, ("float32", "float64"))}


def compiled(dtype: np.dtype[Any]) -> Addresses:
    return _ADDRESSES[dtype]


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        with suppress(OSError):
            Path(chosen).mkdir(parents=True, exist_ok=True)
        yield Path(chosen)
        if os.access(chosen, os.W_OK | os.X_OK):
            return
    yield Path(kernels.__file__).with_name("__pycache__")
    with suppress(RuntimeError):  # there is no home
        yield user_cache_path("strate") / "engine"


def _find(file: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError):
            content = (folder / file).read_bytes()
            if content == _sealed(code := content[:-4]):  # damaged code would crash the process
                return code
    return None


def _keep(file: str, code: bytes) -> None:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / file) as kept:
                kept.write(_sealed(code))
            return


def _sealed(code: bytes) -> bytes:
    return code + zlib.adler32(code).to_bytes(4)


@cache
def _digest() -> str:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(repr((TRIPLE, CPU, FEATURES, SIMD, llvmlite.__version__)).encode())
    # `maths` lends constants.
    for folder in ("engine/language", "engine/lowering", "engine/kernels", "maths"):
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:12]
