"""The page of `--report` for a table, written for someone who has never trained a network."""

import shlex
from pathlib import Path

from strate import plots
from strate.analysis.diagnosis import Finding
from strate.cli.report import add_findings, new_page
from strate.cli.tables import summary, verdict
from strate.cli.tables.fitting import TableRun
from strate.cli.tables.importance import MOST_COLUMNS, importances
from strate.cli.tables.model import TableModel
from strate.cli.tables.problem import Problem
from strate.cli.tables.scoring import TableScore, error_name
from strate.cli.tables.sweeping import TableSweep
from strate.data.tables.schema import Schema
from strate.data.tables.target import Target
from strate.display import Table, shown
from strate.reports import Page

_RIVALS = {"linear": "A linear formula", "constant": "Always the same answer"}
_METRICS = {
    "accuracy": ("Accuracy", "is the share of rows that it gets right."),
    "log_loss": (
        "Log loss",
        "judges its probabilities: 0 is perfect, and a confident mistake costs most.",
    ),
    "rmse": ("RMSE", "is an average error in which large misses count for more."),
    "mae": ("MAE", "is the plain average error. Both are in the target's own units."),
    "r2": (
        "R²",
        "is the share of the variation explained: 1 is perfect, 0 is no better than the average.",
    ),
}


def run_page(run: TableRun, sweep: TableSweep | None, out: Path | None) -> Page:
    problem = run.problem
    page = _page_of(problem)
    tested = "rows that had been hidden from it" if run.result.score.held_out else "known rows"
    page.text(
        f"A model learnt to predict {problem.target.column.name} from the other columns of "
        f"{problem.n_training:,} rows. Then it was tested on {tested}: its answers were "
        "compared with the truth."
    )
    if run.interrupted:
        page.notice("Training was interrupted", "This is what it had learnt.", tone="warning")
    _verdict(page, run.model, run.result, sound=not run.findings)
    add_findings(page, run.findings)
    _performance(page, run.model, run.result)
    _columns(page, problem.target, problem.schema, summary.notes(problem))
    page.heading("How it was trained")
    page.text(
        "A neural network is a formula with many adjustable numbers, its parameters. Training "
        "adjusts them until the answers fit the rows it is shown. Several small networks were "
        "trained, and the model averages their answers."
    )
    page.facts(run.as_facts() | {"Scored on": run.result.score.source})
    if sweep:
        page.table(sweep.table())
    page.heading("Using it on new rows")
    saved = "" if out else "The model was not saved: train again with --out model.strate. "
    page.text(f"{saved}This command predicts for every row of a file with the same columns.")
    page.code(f"strate predict {shlex.quote(str(out or 'model.strate'))} new.csv --out answers.csv")
    return page


def failure_page(problem: Problem, findings: list[Finding]) -> Page:
    page = _page_of(problem)
    page.notice("Training diverged.", "There is no model to score or to save.", tone="bad")
    add_findings(page, findings)
    _columns(page, problem.target, problem.schema, summary.notes(problem))
    return page


def _page_of(problem: Problem) -> Page:
    return new_page(f"Predicting {problem.target.column.name} from {problem.training.name}")


def score_page(name: str, model: TableModel, result: TableScore, notes: list[str]) -> Page:
    page = new_page(f"{name} on {result.rows.name}")
    _verdict(page, model, result, sound=True)
    _performance(page, model, result)
    _columns(page, model.target, model.schema, notes)
    return page


def _verdict(page: Page, model: TableModel, result: TableScore, *, sound: bool) -> None:
    metrics, error = result.score.metrics, error_name(model.target.task)
    if constant := result.baselines.get("constant"):
        sound = sound and (metrics[error] or 0) < (constant[error] or 0)
    lines = verdict.on_which_rows(model, result), verdict.against_baselines(model, result)
    page.notice(
        verdict.headline(model, result),
        *filter(None, lines),
        tone="good" if sound and result.score.held_out else "warning",
    )


def _performance(page: Page, model: TableModel, result: TableScore) -> None:
    page.heading("How good it is")
    metrics = result.score.metrics
    rivals = {title: result.baselines[x] for x, title in _RIVALS.items() if x in result.baselines}
    rows = [
        [title, *(_figure(name, figure) for name, figure in figures.items())]
        for title, figures in ({"This model": metrics} | rivals).items()
    ]
    page.table(Table(["", *(_METRICS[name][0] for name in metrics)], rows, stressed=0))
    page.text(" ".join(" ".join(_METRICS[name]) for name in metrics))
    _mistakes(page, model, result)
    page.heading("Which columns it relies on")
    if not (rises := importances(model, result.rows)):
        page.text(f"This is measured only for tables of up to {MOST_COLUMNS} columns.")
        return
    page.text(
        "Each column in turn was shuffled among the test rows. The longer its bar, the worse the "
        "model did without it (this is called permutation importance). A short bar can also mean "
        "that another column says the same thing, and a long one does not show cause."
    )
    error = _METRICS[error_name(model.target.task)][0]
    ax = page.plot("The columns, most relied on first.", wide=True)
    plots.importances(
        rises, xlabel=f"{error}: how much it rises when the column is shuffled", ax=ax
    )


def _mistakes(page: Page, model: TableModel, result: TableScore) -> None:
    classes, y = model.target.classes, result.rows.y
    some = f" These are {len(y):,} of them, picked at random." * (len(y) < result.n_rows)
    if classes is None:
        caption = (
            "Each dot is a test row. Above the line the prediction was too low; below, too high."
        )
        plots.residuals(y, result.answers[:, 0], ax=page.plot(caption + some))
        return
    caption = "The test rows, counted. Those on the diagonal are right; any others are mistakes."
    caption += some
    truth = classes.astype(object)[y]
    truth[y < 0] = "(new)"
    predicted = classes[result.answers.argmax(axis=1)]
    if (y < 0).any():
        plots.confusion_matrix(truth.astype(str), predicted.astype(str), ax=page.plot(caption))
    else:
        plots.confusion_matrix(classes[y], predicted, ax=page.plot(caption))


def _columns(page: Page, target: Target, schema: Schema, notes: list[str]) -> None:
    page.heading("How the table was read")
    page.text(
        f"It predicts {summary.goal(target)}. The other columns were read as follows. "
        "A gap is a cell with no value; its row is still used."
    )
    page.table(summary.column_table(schema))
    if notes:
        page.notice("Worth a look", *notes, tone="warning")


def _figure(name: str, figure: float | None) -> str:
    if figure is None:
        return "–"
    return (
        f"{figure:.1%}"
        if name == "accuracy"
        else f"{figure:.3f}"
        if name in ("r2", "log_loss")
        else shown(figure)
    )
