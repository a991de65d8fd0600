"""One library on one job, in a process of its own: `worker MODULE JOB LIBRARY CORES`.

For each number that it reads, it runs the task that often and writes a line of JSON.
"""

import json
import os
import sys
import time
from importlib import import_module


def main(module: str, name: str, library: str, cores: str) -> None:
    if hasattr(os, "sched_setaffinity"):  # before any library sizes its pool of threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    task = import_module(module).prepare(name, library, int(cores))
    for calls in map(int, sys.stdin):
        result = None
        if task is not None:
            began = time.perf_counter()
            for _ in range(calls):
                accuracy = task()
            seconds = (time.perf_counter() - began) / calls
            result = seconds, accuracy() if callable(accuracy) else None
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
