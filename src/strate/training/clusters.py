"""Tasks on a Dask cluster, through joblib's back end. Only this file imports Dask."""

import asyncio
import concurrent.futures
import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import cloudpickle  # type: ignore[import-untyped]
import distributed
from distributed.client import ClosedClientError
from joblib import Parallel, delayed, parallel_config
from joblib._dask import DaskDistributedBackend

from strate.errors import ClusterError, SettingError

T = TypeVar("T")
# Dask's annotations are partial.
_dask: Any = distributed

#: For the scheduler to answer, and then for a first worker.
WAIT_SECONDS = 10
_LOG = logging.getLogger("strate")


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Set joblib to the cluster whose scheduler is at this address."""
    try:
        client = _dask.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client, parallel_config("dask", client=client, wait_for_workers_timeout=WAIT_SECONDS):
        yield


def within_a_task() -> bool:
    try:
        _dask.get_worker()
    except ValueError:
        return False
    return True


class Cluster:
    """Each worker fetches the data once, and keeps it until `release`."""

    def __init__(self, configured: Any, data: Any) -> None:
        self._configured, self._data, self._sent = configured, data, None

    def run(self, tasks: Sequence[Callable[[Any], T]]) -> Generator[T, None, None]:
        # Pickled here, since joblib would wait for ever for a task that cannot be. As bytes they
        # also escape its scattering, which leaves the only copy of an array on one worker.
        calls = [partial(_run_pickled, cloudpickle.dumps(task)) for task in tasks]
        configured = self._configured
        backend = _Backend(
            client=configured.client,
            wait_for_workers_timeout=configured.wait_for_workers_timeout,
            **configured.submit_kwargs,
        )
        workers = Parallel(
            -1, backend=backend, batch_size=1, pre_dispatch="all", return_as="generator_unordered"
        )
        over = threading.Event()
        threading.Thread(target=self._watch, args=[over], daemon=True).start()
        try:
            self._sent = self._sent or self._send()
            yield from workers(delayed(call)(self._sent) for call in calls)
        except (
            asyncio.CancelledError,
            concurrent.futures.CancelledError,
            ClosedClientError,
        ) as error:
            raise _failure(error) from error
        finally:
            over.set()

    def _watch(self, over: threading.Event) -> None:
        """Dask waits for new workers when the last has gone, which would look like a hang."""
        with suppress(OSError, ClosedClientError):  # `run` reports a lost scheduler
            while not over.wait(WAIT_SECONDS):
                if not self._configured.client.nthreads():
                    _LOG.warning("The cluster has no worker left. Start one, or press Ctrl-C.")
                    return

    def release(self) -> None:
        """Free the data, and with it the tasks that have not started."""
        if self._sent and self._configured.client.status == "running":
            self._sent.cancel()

    def _send(self) -> Any:
        # As a task's result, and not scattered, it comes back if the workers that hold it die.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            client, options = self._configured.client, self._configured.submit_kwargs
            return client.submit(partial(_Parcel, self._data), **options | {"pure": False})


class _Parcel:
    """Dask does not look inside, so it spreads the tasks without waiting to learn their cost."""

    def __init__(self, data: Any) -> None:
        self.data = data


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        try:
            count = int(super().effective_n_jobs(n_jobs))
        except TimeoutError as error:
            seconds = self.wait_for_workers_timeout
            raise ClusterError(f"The cluster has had no worker for {seconds} s.") from error
        return max(2, count)  # given one, joblib would do the work in this process

    def submit(self, func: Any, callback: Callable[[object], None]) -> Any:
        """joblib hears of a task's own errors, but would wait for ever after one of Dask's."""

        def report(done: concurrent.futures.Future[Any]) -> None:
            if error := done.exception():
                callback(_failure(error))

        future = super().submit(func, callback)
        future.add_done_callback(report)
        return future


def _failure(error: BaseException) -> ClusterError:
    return ClusterError(
        "The cluster could not do the work. The scheduler and the workers must stay up, and they "
        f"need this release of Strate and memory for the data. Dask says: {error}"
    )


def _run_pickled(task: bytes, parcel: _Parcel) -> Any:
    return pickle.loads(task)(parcel.data)
