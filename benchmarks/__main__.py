"""`python -m benchmarks [SUITE or WORKLOAD ...]`: Strate beside its peers, as Markdown tables."""

import argparse
from pathlib import Path

from benchmarks import chart
from benchmarks.contest import Result, contest, speed_up
from benchmarks.workloads import ESTIMATORS, HEADLINE, OTHER_SHAPES

PEERS = {"strate": "Strate", "jax": "JAX", "torch": "PyTorch", "sklearn": "scikit-learn"}
SUITES = {
    "headline": (HEADLINE, PEERS),
    "shapes": (OTHER_SHAPES, PEERS),
    "estimators": (ESTIMATORS, {"strate_mlp": "Strate", "sklearn_mlp": "scikit-learn"}),
}


def cell(result: Result | None) -> str:
    return f"{result.seconds:.3g} s ({result.accuracy:.3f})" if result else "–"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(SUITES)}, or workloads in them")
    parser.add_argument("--rounds", type=int, default=3, help="timed calls of each library")
    parser.add_argument("--chart", type=Path, help="draw the headline suite in this file")
    arguments = parser.parse_args()
    wanted = set(arguments.names or SUITES)
    if unknown := wanted.difference(SUITES, HEADLINE, OTHER_SHAPES, ESTIMATORS):
        parser.error(f"unknown: {', '.join(unknown)}")

    for suite, (workloads, libraries) in SUITES.items():
        names = [name for name in workloads if wanted & {suite, name}]
        if not names:
            continue
        print(f"\n| {suite} | {' | '.join(libraries.values())} | Times faster |")
        print("|---" * (len(libraries) + 2) + "|")
        table = {}
        for name in names:
            table[name] = results = contest(name, libraries, arguments.rounds)
            cells = " | ".join(cell(results.get(library)) for library in libraries.values())
            print(f"| {name} | {cells} | {speed_up(results):.2f} |", flush=True)
        if arguments.chart and suite == "headline":
            chart.draw(table, arguments.chart)


if __name__ == "__main__":
    main()
