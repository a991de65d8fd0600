"""Timing libraries on one job, in turns, so that they share the machine's moods."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

#: Time for a library's idle threads to stop spinning before the next one's turn.
REST_SECONDS = 0.15

#: What is timed. It may return a function, which is not timed, that gives its accuracy.
Task = Callable[[], Callable[[], float] | None]


class Job(NamedTuple):
    """A row of a suite. The suite's module has `prepare(name, library, cores) -> Task | None`."""

    libraries: tuple[str, ...]
    #: How often the task runs in a turn: a very short one needs many.
    calls: int = 1
    #: The arithmetic that a dense implementation does, and its type.
    flops: Callable[[], tuple[float, str]] | None = None


class Result(NamedTuple):
    seconds: float
    accuracy: float | None


def contest(module: str, name: str, job: Job, rounds: int) -> dict[str, Result]:
    """Median times, by library. A peer gets the better of one core and all of them."""
    cores = os.cpu_count() or 1
    entries = [
        (library, count)
        for library in job.libraries
        for count in ({cores} if library == "Strate" else {1, cores})
    ]
    turns: dict[tuple[str, int], list[Result]] = {entry: [] for entry in entries}
    with ExitStack() as stack:
        workers = {entry: stack.enter_context(_start(module, name, *entry)) for entry in entries}
        for _ in range(1 + rounds):
            for entry, worker in workers.items():
                time.sleep(REST_SECONDS)
                print(job.calls, file=worker.stdin, flush=True)
                if answer := json.loads(worker.stdout.readline()):
                    turns[entry].append(Result(*answer))
    results: dict[str, Result] = {}
    for (library, _), made in turns.items():
        if warm := made[1:]:
            result = Result(median(turn.seconds for turn in warm), warm[-1].accuracy)
            if library not in results or result.seconds < results[library].seconds:
                results[library] = result
    return results


def speed_up(results: dict[str, Result]) -> float | None:
    peers = [result.seconds for library, result in results.items() if library != "Strate"]
    return min(peers) / results["Strate"].seconds if peers else None


def _start(module: str, name: str, library: str, cores: int) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "benchmarks.worker", module, name, library, str(cores)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
