"""Findings for the command, with advice in its own flags."""

from dataclasses import replace

import numpy as np

from strate.analysis.diagnosis import Finding, diagnose
from strate.arrays import Array
from strate.cli.parsing import in_flags
from strate.cli.problem import examples
from strate.data.dataset import Part
from strate.data.targets import as_labels, class_indices
from strate.model import Model
from strate.training import History

_MOST_ROWS = 5_000


def find_faults(
    model: Model,
    seen: tuple[Array, Array],
    history: History | None = None,
    held_out: Part | None = None,
) -> list[Finding]:
    validation = some_examples(model, held_out) if held_out else None
    findings = diagnose(model.network, *seen, history=history, validation=validation)
    return [replace(each, advice=in_flags(each.advice)) for each in findings]


def some_examples(model: Model, part: Part) -> tuple[Array, Array]:
    """Enough rows to look into a model with, among those whose label it knows."""
    rows = np.arange(len(part.X))
    if model.classes is not None:
        rows = rows[class_indices(as_labels(part.targets), model.classes) >= 0]
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    return examples(model, part.take(rows))


def finding_lines(findings: list[Finding]) -> str:
    lines = (f"{each.code}: {each.message}\n  {each.advice}" for each in findings)
    return "\n".join(lines) or "none"
