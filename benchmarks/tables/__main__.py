"""Fit every model on every table, and print errors and times beside CatBoost's."""

import argparse
import json
import sys
import time
import warnings
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from sklearn.exceptions import ConvergenceWarning

from benchmarks.tables.models import MODELS, error
from benchmarks.tables.problems import GROUPS, UNSEEN_SPLITS, Problem, bundled, problems
from strate.display import Table

YARDSTICK = "CatBoost"


def measure(problem, split, name):
    X, X_test, y, y_test = problem.split(split)
    model = MODELS[name](X, problem.classifies, split)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        began = time.perf_counter()
        model.fit(X, y)
        seconds = time.perf_counter() - began
    return {"error": error(model, X_test, y_test, problem.classifies), "seconds": seconds}


def warm_up():
    """Imports and compilation are not timed."""
    for name, classifies in product(MODELS, (True, False)):
        measure(Problem("iris", classifies, bundled("iris")), 0, name)


def report(results, chosen, splits):
    """Errors are geometric means over the splits. Times are those of the first split."""

    def error_of(problem, name):
        return geometric_mean(results[f"{problem.name}/{s}/{name}"]["error"] for s in splits)

    rows, columns = [], []
    for problem in chosen:
        ratios = [error_of(problem, name) / error_of(problem, YARDSTICK) for name in MODELS]
        seconds = [results[f"{problem.name}/{splits[0]}/{name}"]["seconds"] for name in MODELS]
        columns.append([*ratios, *seconds])
        rows.append([problem.name, f"{error_of(problem, YARDSTICK):.4g}", *_cells(columns[-1])])
    means = [geometric_mean(column) for column in zip(*columns, strict=True)]
    rows.append(["geometric mean", "", *_cells(means)])
    return Table(("table", f"{YARDSTICK}'s error", *MODELS), rows).as_text()


def _cells(figures):
    pairs = zip(figures[: len(MODELS)], figures[len(MODELS) :], strict=True)
    return [f"{ratio:.3f} in {seconds:.1f} s" for ratio, seconds in pairs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=["shared", "unseen"])
    parser.add_argument("--splits", nargs="+", type=int, default=UNSEEN_SPLITS)
    parser.add_argument("--results", type=Path, help="a JSON file: fits in it are not repeated")
    arguments = parser.parse_args()
    if not (arguments.data / "tables" / "index.json").exists():
        parser.error(f"{arguments.data} has no tables/index.json: name the folder with --data")
    kept = arguments.results
    results = json.loads(kept.read_text()) if kept and kept.exists() else {}
    warm_up()
    for group in arguments.groups:
        chosen = problems(arguments.data, group)
        for split, problem, name in product(arguments.splits, chosen, MODELS):
            if (key := f"{problem.name}/{split}/{name}") not in results:
                results[key] = measure(problem, split, name)
                print(key, results[key], file=sys.stderr)
                if kept:
                    kept.write_text(json.dumps(results, indent=1))
        print(f"\n{group.capitalize()} tables\n{report(results, chosen, arguments.splits)}")


if __name__ == "__main__":
    main()
