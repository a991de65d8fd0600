"""How many threads to use, and the pool that lends them."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from strate import options
from strate.arrays import Array

T = TypeVar("T")


_LIMIT: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def at_most(threads: int | None) -> Iterator[None]:
    """Hold everything in the block, such as scans of the input, to the user's limit."""
    token = _LIMIT.set(_LIMIT.get() if threads is None else options.whole("threads", threads))
    try:
        yield
    finally:
        _LIMIT.reset(token)


def thread_count(wanted: int | None) -> int:
    """`wanted`, capped at the cores; by default all the cores that this process is allowed."""
    cores = _cores()
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    wanted = _LIMIT.get() if wanted is None else wanted
    if wanted is not None:
        return min(options.whole("threads", wanted), cores)
    # joblib tells each of its workers its share of the machine through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(share), cores) if share.isdigit() and int(share) else cores


def map_slices(function: Callable[[Array], T], array: Array, slice_bytes: int) -> list[T]:
    """`function` of each slice of rows, in no fixed order, shared between the threads."""
    rows = max(1, slice_bytes * len(array) // array.nbytes)
    starts = iter(range(0, len(array), rows))

    def work() -> list[T]:
        return [function(array[start : start + rows]) for start in starts]

    n_helpers = min(thread_count(None) - 1, len(array) // rows // 8)
    helpers = [lend(work) for _ in range(n_helpers)]
    results = work()
    # A helper that is still queued behind another training is no longer needed.
    return results + [each for helper in helpers if not helper.cancel() for each in helper.result()]


def lend(task: Callable[[], T]) -> Future[T]:
    """Offer a task to the pool. The caller must be able to do without it."""
    try:
        return _pool().submit(task)
    except RuntimeError:  # the main thread has ended, or the system has no thread to spare
        refused: Future[T] = Future()
        refused.cancel()
        return refused


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(1, _cores() - 1), thread_name_prefix="strate")


@cache
def _cores() -> int:
    from joblib import cpu_count  # it knows about containers' quotas

    return int(cpu_count())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork
