"""Keeping BLAS's threads off the engine's cores.

After even a small product they spin for about a tenth of a second, and slow the next training.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _limit = threading.Lock(), ExitStack()
_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    # The limit is the whole process's: the first thread in sets it, and the last out lifts it.
    global _users
    with _lock:
        if _users == 0:
            pools = _pools(with_scipy="scipy.linalg" in sys.modules)
            _limit.enter_context(pools.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


@cache
def _pools(*, with_scipy: bool) -> ThreadpoolController:
    """Finding the libraries takes milliseconds. SciPy brings its own, so look again after it."""
    return ThreadpoolController()
