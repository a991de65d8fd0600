"""What train, sweep and evaluate do with a table. `flags` are the subcommand's own, by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from strate.analysis.diagnosis import Finding
from strate.cli import terminal
from strate.cli.delivery import exit_interrupted, whereabouts
from strate.cli.diagnosing import finding_lines
from strate.cli.tables import summary
from strate.cli.tables.fitting import TableRun, account, fit, overrides
from strate.cli.tables.model import load_table_model
from strate.cli.tables.problem import Problem, pose
from strate.cli.tables.reading import Flags, explained, open_labelled
from strate.cli.tables.scoring import exam_of_file, score
from strate.cli.tables.sweeping import TableSweep, fit_best
from strate.data.tables.streams.settling import Settler
from strate.engine.threads import at_most
from strate.errors import DivergenceError, SettingError

_NO_CLUSTER = "A streamed table trains on one machine: leave out --cluster, or raise --max-memory."
_NO_SWEEP = (
    "A sweep holds its table in memory. Raise --max-memory; or sweep on a sample of the rows, "
    "then give the best values to strate train, which streams."
)


def train(flags: Flags, given: dict[str, Any]) -> None:
    settings = overrides(given, flags)
    with at_most(flags["threads"]):
        problem = _introduce(flags, settings["seed"], _NO_CLUSTER if flags["cluster"] else "")
    if flags["cluster"] and problem.streams(problem.training):
        raise SettingError(f"This table's inputs exceed the budget for data. {_NO_CLUSTER}")
    with _telling_divergence(flags, problem, settings):
        _deliver(flags, fit(problem, settings, flags["threads"], flags["checkpoint"]))


def sweep(flags: Flags, given: dict[str, Any]) -> None:
    settings = overrides(given, flags)
    problem = _introduce(flags, settings["seed"][0], _NO_SWEEP)
    with _telling_divergence(flags, problem, settings):
        _deliver(flags, *fit_best(problem, settings, flags["jobs"], flags["checkpoint"]))


def evaluate(flags: Flags) -> None:
    model_file = Path(flags["model_file"])
    model = load_table_model(flags["model_file"], flags["threads"])
    if not (name := flags["target"] or model.target.column.name):
        raise SettingError(f"{model_file} does not record what it predicts. Give --target.")
    model = model._replace(
        target=model.target._replace(column=replace(model.target.column, name=name))
    )
    given = open_labelled(flags, "data", model.target)
    with explained(given.source.table):
        settler = Settler(model.schema, given.inputs)
        result = score(model, exam_of_file(model, given, settler))
    notes = given.notes + settler.surprises()
    if flags["report"]:
        from strate.cli.tables.report import score_page  # this imports Matplotlib

        score_page(model_file.name, model, result, notes).save(flags["report"])
    if flags["as_json"]:
        about = {"rows_without_target": given.unlabelled, "notes": notes, "findings": []}
        terminal.say_json(result.as_json() | about)
    else:
        terminal.say_facts(result.as_facts() | ({"Notes": "\n".join(notes)} if notes else {}))


def _introduce(flags: Flags, seed: int, refusal: str) -> Problem:
    problem = pose(flags, seed, refusal)
    if not flags["as_json"]:
        terminal.say(summary.as_text(problem.target, problem.schema))
        terminal.say("".join(f"Note: {note}\n" for note in summary.notes(problem)))
    return problem


@contextmanager
def _telling_divergence(flags: Flags, problem: Problem, settings: dict[str, Any]) -> Iterator[None]:
    """There is no model then, but the report and the JSON still say what happened."""
    try:
        yield
    except DivergenceError as error:
        evidence, _, advice = str(error).partition(". ")
        findings = [Finding("diverged", f"{evidence}.", advice)]
        if report := flags["report"]:
            from strate.cli.tables.report import failure_page  # this imports Matplotlib

            failure_page(problem, findings).save(report)
        if flags["as_json"]:
            nothing = dict.fromkeys(("scored_on", "metrics", "out"))
            about = {"findings": [*map(vars, findings)], "report": report and str(report)}
            terminal.say_json(account(problem, settings) | nothing | about)
        raise


def _deliver(flags: Flags, run: TableRun, sweep: TableSweep | None = None) -> None:
    out, report = (flags[name] and Path(flags[name]) for name in ("out", "report"))
    if out:
        run.model.save(out)
    if report:
        from strate.cli.tables.report import run_page  # this imports Matplotlib

        run_page(run, sweep, out).save(report)
    if flags["as_json"]:
        files = {"out": out and str(out), "report": report and str(report)}
        terminal.say_json(run.as_json() | (sweep.as_json() if sweep else {}) | files)
    else:
        if sweep:
            terminal.say(f"{sweep.table().as_text()}\n")
        found = {"Findings": finding_lines(run.findings)}
        terminal.say_facts(
            run.as_facts() | run.result.as_facts() | found | whereabouts(out, report)
        )
    if run.interrupted:
        exit_interrupted(out)
