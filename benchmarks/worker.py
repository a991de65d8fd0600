"""One library on one workload, in a process of its own: `worker LIBRARY WORKLOAD CORES`.

For each line that it reads, it trains once and writes a line of JSON.
"""

import json
import os
import sys
import time
from importlib import import_module


def main(library: str, name: str, cores: str) -> None:
    if hasattr(os, "sched_setaffinity"):  # before any library sizes its pool of threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    from benchmarks.workloads import WORKLOADS, load

    data = load(WORKLOADS[name])
    adapter = import_module(f"benchmarks.adapters.with_{library}")
    fit = adapter.prepare(WORKLOADS[name], data, int(cores))
    for _ in sys.stdin:
        result = None
        if fit is not None:
            began = time.perf_counter()
            predict = fit()
            seconds = time.perf_counter() - began
            accuracy = float((predict(data.X_test) == data.y_test).mean())
            result = {"seconds": seconds, "accuracy": accuracy}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
