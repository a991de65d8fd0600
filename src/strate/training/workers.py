"""Tasks that have their data in common, run through whichever back end joblib is set to."""

import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from strate.engine.threads import thread_count

if TYPE_CHECKING:
    from strate.training.clusters import Cluster

T = TypeVar("T")


class Workers:
    """Threads by default, `n_jobs` of them. On Dask, all the threads that the cluster has."""

    def __init__(self, data: Any, n_jobs: int | None) -> None:
        from joblib.parallel import get_active_backend

        self._data, self._on_dask = data, on_dask()
        self._cluster: Cluster | None = None
        backend, configured = get_active_backend()
        self._n_jobs = 1
        if not self._on_dask:
            self._n_jobs = backend.effective_n_jobs(n_jobs or configured or -1)
            return
        from strate.training import clusters

        # Within a task, as of a cross-validation, the data is here and the other workers are busy.
        if not clusters.within_a_task():
            self._cluster = clusters.Cluster(backend, data)

    def threads(self, n_tasks: int) -> int:
        """How many each of so many tasks may use."""
        return 1 if self._on_dask else max(1, thread_count(None) // min(self._n_jobs, n_tasks))

    def run(self, tasks: Sequence[Callable[[Any], T]]) -> Generator[tuple[int, T], None, None]:
        """The place of each task and its answer for the data, as they finish."""
        numbered = [partial(_numbered, place, task) for place, task in enumerate(tasks)]
        if not numbered:
            return
        results = self._cluster.run(numbered) if self._cluster else self._run_here(numbered)
        try:
            for result in results:  # noqa: UP028 (closed, joblib would warn of unused work)
                yield result
        finally:
            with suppress(_Unwanted):
                results.throw(_Unwanted())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster:
            self._cluster.release()

    def _run_here(self, tasks: Sequence[Callable[[Any], T]]) -> Generator[T, None, None]:
        from joblib import Parallel, delayed
        from joblib.parallel import get_active_backend

        # Results that come one by one survive Ctrl-C.
        singly = get_active_backend()[0].supports_return_generator
        workers = Parallel(
            min(self._n_jobs, len(tasks)),
            backend="sequential" if self._on_dask else None,
            prefer="threads",
            batch_size=1,
            return_as="generator_unordered" if singly else "list",
        )
        yield from workers(delayed(task)(self._data) for task in tasks)


def on_dask() -> bool:
    """Whether joblib is set to Dask."""
    from joblib.parallel import get_active_backend

    # Whoever uses it has imported it; the others need not pay for that.
    dask = sys.modules.get("joblib._dask")
    return dask is not None and isinstance(get_active_backend()[0], dask.DaskDistributedBackend)


class _Unwanted(Exception):
    """Tells joblib to drop the tasks that are left."""


def _numbered(place: int, task: Callable[[Any], T], data: Any) -> tuple[int, T]:
    return place, task(data)
