"""`python -m benchmarks [SUITE or JOB ...]`: Strate beside its peers, as Markdown tables."""

import argparse
import compileall
import runpy
import sys
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import strate
from benchmarks import peak, prediction, training
from benchmarks.contest import Job, Result, contest, speed_up
from benchmarks.interfaces import (
    analysis,
    command,
    files,
    fitting,
    frames,
    lessons,
    perceptron,
    startup,
    storage,
)
from benchmarks.training import chart, estimators


class Suite(NamedTuple):
    module: ModuleType
    jobs: dict[str, Job]
    #: Timed turns of each library, after one to warm up.
    rounds: int = 3
    #: Jobs that run only when they or their suite are named.
    on_request: Collection[str] = ()


INTERFACES = {
    "startup": Suite(startup, startup.JOBS, rounds=2),
    "command": Suite(command, command.JOBS, on_request=command.ON_REQUEST),
    "fitting": Suite(fitting, fitting.JOBS, rounds=1),
    "perceptron": Suite(perceptron, perceptron.JOBS),
    "frames": Suite(frames, frames.JOBS),
    "analysis": Suite(analysis, analysis.JOBS),
    "files": Suite(files, files.JOBS, rounds=1),
    "storage": Suite(storage, storage.JOBS),
    "lessons": Suite(lessons, lessons.JOBS, rounds=1, on_request=["lesson-all"]),
}
SUITES = {
    "headline": Suite(training, training.HEADLINE),
    "shapes": Suite(training, training.SHAPES),
    "estimators": Suite(estimators, estimators.JOBS),
    "prediction": Suite(prediction, prediction.JOBS),
    **INTERFACES,
}
#: Long benchmarks with options and tables of their own. One runs only when it is named first.
PROGRAMS = ("explorer", "tables", "tables.growth", "diagnosis", "streaming")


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


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"Or name one of these first, then its own options: {', '.join(PROGRAMS)}.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        help=f"{', '.join(SUITES)}; jobs in them; or interfaces, from startup on",
    )
    parser.add_argument("--rounds", type=int, help="timed turns of each library")
    parser.add_argument("--chart", type=Path, help="draw the headline suite in this file")
    arguments = parser.parse_args()
    jobs = (suite.jobs for suite in SUITES.values())
    if unknown := set(arguments.names).difference(SUITES, ["interfaces"], *jobs):
        parser.error(f"unknown: {', '.join(unknown)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    wanted = set(arguments.names)
    implied = INTERFACES if "interfaces" in wanted else {} if wanted else SUITES
    for suite in implied.values():
        wanted.update(suite.jobs.keys() - suite.on_request)

    # An installed library has its bytecode, but an editable one may not.
    compileall.compile_dir(Path(strate.__file__).parent, quiet=1)
    print(f"Peak of all cores: {peak.flops_per_second('float32') / 1e9:.0f} GFLOP/s in float32")
    for suite, (module, all_jobs, rounds, _) in SUITES.items():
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
            table[name] = contest(module.__name__, name, job, arguments.rounds or rounds)
            show(row(name, job, libraries, table[name]))
        if arguments.chart and suite == "headline":
            chart.draw(table, arguments.chart)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in PROGRAMS:
        runpy.run_module(f"benchmarks.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
    else:
        main()
