"""Timing libraries on one workload, in turns, so that they share the machine's moods."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

#: Time for a library's idle threads to stop spinning before the next one's turn.
REST_SECONDS = 0.15


class Result(NamedTuple):
    seconds: float
    accuracy: float


def contest(workload: str, libraries: dict[str, str], rounds: int) -> dict[str, Result]:
    """Median times, by display name. A peer gets the better of one core and all of them."""
    cores = os.cpu_count() or 1
    entries = [
        (adapter, count)
        for adapter, name in libraries.items()
        for count in ({cores} if name == "Strate" else {1, cores})
    ]
    calls: dict[tuple[str, int], list[Result]] = {entry: [] for entry in entries}
    with ExitStack() as stack:
        workers = {entry: stack.enter_context(_start(workload, *entry)) for entry in entries}
        for _ in range(1 + rounds):
            for entry, worker in workers.items():
                time.sleep(REST_SECONDS)
                print(file=worker.stdin, flush=True)
                if answer := json.loads(worker.stdout.readline()):
                    calls[entry].append(Result(**answer))
    results: dict[str, Result] = {}
    for (adapter, _), made in calls.items():
        if warm := made[1:]:
            result = Result(median(call.seconds for call in warm), warm[-1].accuracy)
            results[libraries[adapter]] = min(result, results.get(libraries[adapter], result))
    return results


def speed_up(results: dict[str, Result]) -> float:
    fastest_peer = min(result.seconds for name, result in results.items() if name != "Strate")
    return fastest_peer / results["Strate"].seconds


def _start(workload: str, adapter: str, cores: int) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "benchmarks.worker", adapter, workload, str(cores)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
