"""The most arithmetic that this machine can do: multiply-adds that never wait for memory."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

_DEPTH, _TRIES = 10_000_000, 5


@cache
def flops_per_second(dtype: str) -> float:
    """The engine's largest tile on every core at once, with operands that stay in one place."""
    from strate.arrays import address, aligned_zeros
    from strate.engine.kernels.tiles import PLAIN_TILES, Tiles
    from strate.engine.language.target import SIMD, lanes_of
    from strate.engine.program import bound_kernel

    kernel, height = PLAIN_TILES[SIMD.tall_width - 1][0]
    columns, cores = SIMD.tall_width * lanes_of(np.dtype(dtype)), os.cpu_count() or 1

    def seconds(_: int) -> float:
        ones, result = aligned_zeros(columns, dtype), aligned_zeros(columns, dtype)
        ones[:] = 1
        at = {name: address(ones) for name in ("left", "right", "start")}
        tiles = Tiles(count=1, depth=_DEPTH, result=address(result), **at)
        run, began = bound_kernel(kernel, ones.dtype, tiles), time.perf_counter()
        run()
        return time.perf_counter() - began

    with ThreadPoolExecutor(cores) as pool:
        best = min(max(pool.map(seconds, range(cores))) for _ in range(_TRIES))
    return 2 * _DEPTH * height * columns * cores / best
