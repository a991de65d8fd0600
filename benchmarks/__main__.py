"""`python -m benchmarks [SUITE or JOB ...]`: Strate beside its peers, as Markdown tables."""

import argparse
from pathlib import Path

from benchmarks import peak, prediction, training
from benchmarks.contest import Job, Result, contest, speed_up
from benchmarks.training import chart, estimators

#: Each suite's module and jobs.
SUITES = {
    "headline": (training, training.HEADLINE),
    "shapes": (training, training.SHAPES),
    "estimators": (estimators, estimators.JOBS),
    "prediction": (prediction, prediction.JOBS),
}


def cell(result: Result | None) -> str:
    if result is None:
        return "–"
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    size, unit = next((each for each in units if result.seconds >= each[0]), units[-1])
    accuracy = "" if result.accuracy is None else f" ({result.accuracy:.3f})"
    return f"{result.seconds / size:.3g} {unit}{accuracy}"


def row(name: str, job: Job, libraries: list[str], results: dict[str, Result]) -> list[str]:
    ratio = speed_up(results)
    cells = [name, *(cell(results.get(library)) for library in libraries)]
    cells.append("–" if ratio is None else f"{ratio:.2f}")
    if job.flops:
        flops, dtype = job.flops()
        cells.append(f"{flops / results['Strate'].seconds / peak.flops_per_second(dtype):.0%}")
    return cells


def show(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(SUITES)}, or jobs in them")
    parser.add_argument("--rounds", type=int, default=3, help="timed turns of each library")
    parser.add_argument("--chart", type=Path, help="draw the headline suite in this file")
    arguments = parser.parse_args()
    wanted = set(arguments.names or SUITES)
    if unknown := wanted.difference(SUITES, *(jobs for _, jobs in SUITES.values())):
        parser.error(f"unknown: {', '.join(unknown)}")

    print(f"Peak of all cores: {peak.flops_per_second('float32') / 1e9:.0f} GFLOP/s in float32")
    for suite, (module, all_jobs) in SUITES.items():
        jobs = {name: job for name, job in all_jobs.items() if wanted & {suite, name}}
        if not jobs:
            continue
        libraries = list(dict.fromkeys(each for job in jobs.values() for each in job.libraries))
        header = [suite, *libraries, "Times faster"]
        header += ["Share of peak"] * any(job.flops for job in jobs.values())
        print()
        show(header)
        print("|---" * len(header) + "|")
        table = {}
        for name, job in jobs.items():
            table[name] = contest(module.__name__, name, job, arguments.rounds)
            show(row(name, job, libraries, table[name]))
        if arguments.chart and suite == "headline":
            chart.draw(table, arguments.chart)


if __name__ == "__main__":
    main()
