"""What each subcommand does with a table. `flags` are the subcommand's own, by name."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from strate.arrays import Array
from strate.cli import terminal
from strate.cli.delivery import exit_interrupted, whereabouts
from strate.cli.diagnosing import finding_lines
from strate.cli.tables import summary
from strate.cli.tables.fitting import TableRun, fit, overrides
from strate.cli.tables.model import load_table_model
from strate.cli.tables.problem import Problem, labelled, pose
from strate.cli.tables.reading import Flags, explained, file_name, named_columns, read_file
from strate.cli.tables.scoring import score
from strate.cli.tables.sweeping import TableSweep, fit_best
from strate.data.tables.files.finding import kind_of
from strate.errors import SettingError


def train(flags: Flags, given: dict[str, Any]) -> None:
    settings = overrides(given, flags)
    problem = _introduce(flags, settings["seed"])
    _deliver(flags, fit(problem, settings, flags["threads"], flags["checkpoint"]))


def sweep(flags: Flags, given: dict[str, Any]) -> None:
    settings = overrides(given, flags)
    problem = _introduce(flags, settings["seed"][0])
    _deliver(flags, *fit_best(problem, settings, flags["jobs"], flags["checkpoint"]))


def evaluate(flags: Flags) -> None:
    model_file = Path(flags["model_file"])
    model = load_table_model(flags["model_file"], flags["threads"])
    if not (name := flags["target"] or model.target.column.name):
        raise SettingError(f"{model_file} does not record what it predicts. Give --target.")
    model = model._replace(
        target=model.target._replace(column=replace(model.target.column, name=name))
    )
    with explained(table := read_file(flags)):
        rows = labelled(file_name(flags), table, model.target)
        result = score(model, rows)
    notes = rows.notes + summary.surprises(model.schema, result.rows.table)
    if flags["report"]:
        from strate.cli.tables.report import score_page  # this imports Matplotlib

        score_page(model_file.name, model, result, notes).save(flags["report"])
    if flags["as_json"]:
        about = {"rows_without_target": rows.unlabelled, "notes": notes, "findings": []}
        terminal.say_json(result.as_json() | about)
    else:
        terminal.say_facts(result.as_facts() | ({"Notes": "\n".join(notes)} if notes else {}))


def predictions(flags: Flags) -> list[tuple[str, Array]]:
    """The columns of the output: those carried through, the prediction, and any probabilities."""
    if (out := flags["out"] and Path(flags["out"])) and (
        kind_of(out) in ("Excel", "Parquet") or out.suffix.lower() == ".gz"
    ):
        raise SettingError(f"Predictions are written as plain CSV, so {out.name} would not open.")
    model = load_table_model(flags["model_file"], flags["threads"])
    asked = [name for text in flags["id"] or () for name in (text, *text.split(","))]
    with explained(table := read_file(flags, verbatim=asked)):
        carried = named_columns(table, flags["id"], "id")
        answers, classes = model.answers(table), model.target.classes
    if classes is None:
        columns = [("prediction", answers[:, 0])]
    else:
        names = [f"probability_{label}" for label in classes.tolist()]
        columns = [("prediction", classes[answers.argmax(axis=1)])]
        columns += zip(names, answers.T.astype("float32"), strict=True)
    if clash := set(carried).intersection(name for name, _ in columns):
        raise SettingError(f"--id {min(clash)} has the name of an output column. Rename it.")
    for note in (*table.notes, *summary.surprises(model.schema, table)):
        terminal.note(f"Note: {note}")
    return [(name, table.columns[table.names.index(name)].written()) for name in carried] + columns


def _introduce(flags: Flags, seed: int) -> Problem:
    problem = pose(flags, seed)
    if not flags["as_json"]:
        terminal.say(summary.as_text(problem.target, problem.schema))
        terminal.say("".join(f"Note: {note}\n" for note in summary.notes(problem)))
    return problem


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
