"""Reading the next piece while this one is being used."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from strate.engine.threads import thread_count

T = TypeVar("T")


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    if thread_count(None) == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
