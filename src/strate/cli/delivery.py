"""The end of `train` and `sweep`: the model, the report, the account and the exit status."""

from pathlib import Path
from typing import NoReturn

import typer

from strate.cli import signals, terminal
from strate.cli.diagnosing import finding_lines
from strate.cli.fitting import ArrayRun
from strate.storage import save

_FAILED = 1


def deliver(run: ArrayRun, out: Path | None, report: Path | None, *, as_json: bool) -> None:
    out = out if run.score else None
    if out:
        save(run.model, out)
    if report:
        from strate.cli.report import run_page  # this imports Matplotlib, which takes a while

        run_page(run).save(report)

    if as_json:
        files = {"out": out and str(out), "report": report and str(report)}
        terminal.say_json(run.as_json() | files)
    elif run.sweep:
        terminal.say(f"{run.sweep_table(run.sweep).as_text()}\n")
    if run.score is None:
        terminal.note(f"Error: {run.failure()}\n{finding_lines(run.findings)}")
        if report:
            terminal.note(f"The report is in {report}.")
        raise typer.Exit(_FAILED)
    if not as_json:
        found = {"Findings": finding_lines(run.findings)}
        terminal.say_facts(run.as_facts() | run.score.as_facts() | found | whereabouts(out, report))
    if run.interrupted:
        exit_interrupted(out)


def whereabouts(out: Path | None, report: Path | None) -> dict[str, str]:
    saved = {"Saved": str(out) if out else "no; --out FILE keeps the model"}
    return saved | ({"Report": str(report)} if report else {})


def exit_interrupted(out: Path | None) -> NoReturn:
    terminal.note("Interrupted." + (f" What was learnt is saved in {out}." if out else ""))
    raise typer.Exit(signals.INTERRUPTED)
