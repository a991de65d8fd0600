"""Time and memory of one fit on a generated table of a given length."""

import argparse
import resource
import time

import numpy as np

import strate
from benchmarks.tables import generated


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    rows = parser.parse_args().rows
    X, y = generated.shops(rows + 20_000)
    X = X.assign(**{f"x{i}": np.random.default_rng(i).normal(size=len(X)) for i in range(8)})
    strate.TableRegressor(epochs=5).fit(X[:1000], y[:1000])  # compilation is not timed
    began = time.perf_counter()
    model = strate.TableRegressor(random_state=0).fit(X[:rows], y[:rows])
    seconds = time.perf_counter() - began
    rmse = np.sqrt(np.mean((model.predict(X[rows:]) - y[rows:]) ** 2))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
    print(f"{rows:,} rows: {seconds:.1f} s, peak memory {peak:.2f} GB, RMSE {rmse:.3f}")


if __name__ == "__main__":
    main()
