"""The page of `--report`: the verdict, then findings, figures and plots."""

import math

import numpy as np

from strate import __version__, plots
from strate.analysis.diagnosis import Finding
from strate.analysis.flow import gradient_flow
from strate.cli import terminal
from strate.cli.diagnosing import some_examples
from strate.cli.fitting import ArrayRun
from strate.cli.scoring import Score
from strate.data.dataset import Part
from strate.data.targets import as_columns, as_labels
from strate.display import counted
from strate.model import Model
from strate.reports import Page

_MOST_TARGETS = 4
_ROWS_FOR_GRADIENTS = 256


def run_page(run: ArrayRun) -> Page:
    page = new_page(f"{'Sweep' if run.sweep else 'Training'} on {run.problem.training.name}")
    if run.score:
        _verdict(page, run.score, run.findings, interrupted=run.interrupted)
    else:
        page.notice(run.failure(), "There is no model to score or to save.", tone="bad")
    add_findings(page, run.findings)
    page.heading("Figures")
    page.facts((run.score.as_facts() if run.score else {}) | run.as_facts())
    if run.sweep:
        page.table(run.sweep_table(run.sweep))
    if run.sweep or np.isfinite(run.history.loss).any():
        page.heading("Plots")
    if run.sweep:
        plots.sweep(run.sweep, ax=page.plot("The runs of the sweep."))
    if np.isfinite(run.history.loss).any():
        units = ", on standardised targets" if run.model.target_scaling else ""
        plots.loss_curves(run.history, ax=page.plot(f"The loss at each epoch{units}."))
    if run.score:
        _plot_predictions(page, run.model, run.score.part)
        _plot_insides(page, run.model, run.score.part)
    return page


def score_page(name: str, model: Model, score: Score, findings: list[Finding]) -> Page:
    page = new_page(f"{name} on {score.part.name}")
    _verdict(page, score, findings)
    add_findings(page, findings)
    page.heading("Figures")
    page.facts(score.as_facts())
    page.heading("Plots")
    _plot_predictions(page, model, score.part)
    _plot_insides(page, model, score.part)
    return page


def new_page(title: str) -> Page:
    return Page(title, f"Strate {__version__}")


def _verdict(page: Page, score: Score, findings: list[Finding], interrupted: bool = False) -> None:
    title = f"{counted(len(findings), 'fault')} found" if findings else "No fault found"
    page.notice(
        f"Interrupted. {title}" if interrupted else title,
        f"It scores {terminal.listed(score.metrics)} on {score.source}.",
        tone="warning" if findings or interrupted else "good",
    )


def add_findings(page: Page, findings: list[Finding]) -> None:
    if findings:
        page.heading("Findings")
    for finding in findings:
        page.notice(finding.code, finding.message, finding.advice, tone="warning")


def _plot_predictions(page: Page, model: Model, part: Part) -> None:
    predicted = model.predict(part.X)
    if model.classes is not None:
        labels = as_labels(part.targets)
        if predicted.dtype == object:  # classes of mixed types cannot be sorted
            labels, predicted = labels.astype(str), predicted.astype(str)
        plots.confusion_matrix(labels, predicted, ax=page.plot("The rows scored, by class."))
        if part.X.shape[1] == 2 and not part.pixels and len(model.classes) <= 16:
            ax = page.plot("The class predicted at each point, under the rows scored.")
            plots.decision_regions(model, part.X, labels, ax=ax)
        return
    targets = as_columns(part.targets, model.task)
    plot = plots.residuals if model.task == "regression" else plots.confusion_matrix
    for index, column in enumerate(predicted.reshape(targets.shape).T[:_MOST_TARGETS]):
        which = f", for target {index} of 0 to {targets.shape[1] - 1}" * (targets.shape[1] > 1)
        plot(targets[:, index], column, ax=page.plot(f"The errors on the rows scored{which}."))


def _plot_insides(page: Page, model: Model, part: Part) -> None:
    network = model.network
    X, y = some_examples(model, part)
    if network.activations and network.output != "sigmoid" and y.size == len(y):
        labels = y if model.classes is None else model.classes[y]
        if model.target_scaling:
            labels = model.target_scaling.invert(y)
        ax = page.plot("Where the last hidden layer puts the rows.")
        plots.hidden_space(
            network, X, labels.astype(str) if labels.dtype == object else labels, ax=ax
        )
    if network.activations and "step" not in network.activations:
        with np.errstate(all="ignore"):  # what overflows is left out of the plot
            flow = gradient_flow(network, X[:_ROWS_FOR_GRADIENTS], y[:_ROWS_FOR_GRADIENTS])
        caption = "The gradient in each layer. A steep slope means that it vanishes or explodes."
        plots.gradient_by_layer(flow, ax=page.plot(caption))
    if part.pixels and math.isqrt(X.shape[1]) ** 2 == X.shape[1]:
        caption = "The weights of the first units, as square images: red above zero, blue below."
        plots.weights_as_images(network, ax=page.plot(caption))
