"""Time, peak memory and accuracy of the command on generated tables larger than its budget."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

N_COLUMNS, N_CLASSES = 40, 3
_BLOCK_ROWS, _TEST_ROWS = 250_000, 1_000_000


def blocks(n_rows, seed):
    """The label is the largest of three noisy scores, which are far from linear."""
    import numpy as np

    mixing = np.random.default_rng(0).normal(size=(12, 2 * N_CLASSES)).astype(np.float32) / 3
    for start in range(0, n_rows, _BLOCK_ROWS):
        rng = np.random.default_rng([seed, start])
        X = rng.standard_normal((N_COLUMNS, min(_BLOCK_ROWS, n_rows - start)), np.float32)
        left, right = np.split(mixing.T @ X[:12], 2)
        scores = left * right + np.sin(2 * X[12:15]) + (X[15:18] > 0.5) * X[18:21]
        y = (scores + 0.3 * rng.standard_normal(scores.shape)).argmax(axis=0)
        yield {f"x{place}": column for place, column in enumerate(X)} | {"label": y}


def write(path, n_rows, seed, by_label):
    """A sorted file has the same rows, in row groups of two million."""
    import pyarrow as pa
    from pyarrow import compute, csv, parquet

    def tables():
        for label in range(N_CLASSES) if by_label else [None]:
            for table in map(pa.table, blocks(n_rows, seed)):
                yield table if label is None else table.filter(compute.field("label") == label)

    schema = pa.table(next(blocks(1, seed))).schema
    kind = csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter
    with kind(path, schema) as writer:
        group = []
        for table in tables():
            group.append(table)
            if not by_label or sum(map(len, group)) >= 2_000_000:
                writer.write_table(pa.concat_tables(group), 1 << 22)
                group = []
        if group:
            writer.write_table(pa.concat_tables(group), 1 << 22)


def generate(path, n_rows, seed=1, by_label=False):
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write, path, n_rows, seed, by_label).result()
    return path


def strate(*arguments):
    """The command's JSON, and a line of its seconds, CPU seconds and peak memory."""
    command = [sys.executable, "-m", "strate", *map(str, arguments), "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    peak = usage.ru_maxrss * 1024 / 1e9  # Linux counts in kibibytes
    return json.loads(output), f"{seconds:.0f} s, CPU {cpu:.0f} s, peak {peak:.2f} GB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--budgets", nargs="+", default=["500MB"])
    parser.add_argument("--sorted", action="store_true", help="sort the file by its label")
    parser.add_argument("--csv", action="store_true")
    parser.add_argument("--predict", action="store_true", help="predict the whole file too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        test, model = generate(folder / "test.parquet", _TEST_ROWS, seed=2), folder / "m.strate"
        path = folder / ("rows.csv" if options.csv else "rows.parquet")
        for n_rows in options.rows:
            generate(path, n_rows, by_label=options.sorted)
            print(f"{n_rows:,} rows, {path.stat().st_size / 1e9:.2f} GB", flush=True)
            for budget in options.budgets:
                run, cost = strate("train", path, "--max-memory", budget, "--out", model)
                accuracy = strate("evaluate", model, test)[0]["metrics"]["accuracy"]
                how = "streamed" if run["streamed"] else "all inputs in memory"
                print(f"  train, {budget}, {how}: {cost}; accuracy {accuracy:.4f}", flush=True)
                if options.predict:
                    flags = "--max-memory", budget, "--out", folder / "answers.txt"
                    print(f"  predict: {strate('predict', model, path, *flags)[1]}", flush=True)


if __name__ == "__main__":
    main()
