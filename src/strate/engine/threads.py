"""How many threads to use, and the pool that lends them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Event
from typing import TypeVar

from strate import options
from strate.arrays import Array, blocks

T = TypeVar("T")
R = TypeVar("R")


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


def share_out(task: Callable[[T, Event], R], items: Iterable[T], most_helpers: int) -> list[R]:
    """The task's result for each item, in no fixed order, with the threads sharing the items.

    After an error or Ctrl-C, the event tells the tasks that are under way to stop.
    """
    waiting, stop = iter(list(items)), Event()

    def work() -> list[R]:
        return [task(item, stop) for item in waiting if not stop.is_set()]

    helpers = [lend(work) for _ in range(min(thread_count(None) - 1, most_helpers))]
    try:
        results = work()
        # A helper that is still queued behind another training is no longer needed.
        return results + [x for helper in helpers if not helper.cancel() for x in helper.result()]
    finally:
        stop.set()
        wait([helper for helper in helpers if not helper.cancel()])


def map_slices(function: Callable[[Array], T], array: Array, slice_bytes: int) -> list[T]:
    """`function` of each slice of rows, in no fixed order."""
    slices = list(blocks(len(array), slice_bytes * len(array) // array.nbytes))
    return share_out(lambda rows, _: function(array[rows]), slices, len(slices) // 8)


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
