"""What an estimator says about its own training."""

from dataclasses import replace
from typing import Any

import numpy as np

from strate.analysis.diagnosis import Finding, Findings, diagnose
from strate.analysis.diagnosis.evidence import STRONG_PENALTY
from strate.analysis.diagnosis.outcome import weaker_penalty
from strate.estimators.advice import in_arguments
from strate.estimators.ranges import FEW_ROWS
from strate.estimators.runs import PenalisedRun

_OF_A_PENALTY = ("plateau", "no_better_than_constant")


class FindingsWarning(UserWarning):
    """`fit` found something wrong with its run. The details are in `findings_`."""


def find(run: PenalisedRun, columns: Any) -> Findings:
    """The findings on a finished run, in training units."""
    X, y, weights = run.examples
    if len(run.rows) < len(y):  # the others were set aside for validation
        trained_on = np.zeros(len(y))
        trained_on[run.rows] = 1 if weights is None else weights[run.rows]
        weights = trained_on
    history, factor = run.history, run.half * run.loss_factor
    # A handful of validation rows would show overfitting by chance.
    validates = run.validation is not None and len(run.validation.y) >= FEW_ROWS
    history = replace(
        history,
        loss=[loss / factor for loss in history.loss],
        validation_loss=[loss / factor for loss in history.validation_loss if validates],
    )
    found = diagnose(
        run.network,
        X,
        y,
        history=None if run.mlp.solver == "lbfgs" else history,  # it has no rate, and no epochs
        validation=run.validation if validates else None,
        sample_weight=weights,
        columns=columns,
    )
    return Findings(replace(finding, advice=_advice(finding, run)) for finding in found)


def _advice(finding: Finding, run: PenalisedRun) -> str:
    if finding.code == "symmetric_units":  # an estimator's own start is always random
        return "Start from new weights, with warm_start=False, and try a smaller alpha."
    solver, advice = run.mlp.solver, finding.advice
    # L-BFGS leaves no history, which is where `diagnose` would see the penalty.
    if solver == "lbfgs" and finding.code in _OF_A_PENALTY and run.settings.l2 >= STRONG_PENALTY:
        advice = weaker_penalty(run.settings.l2)
    other = "solver='adam'" if solver == "lbfgs" else "a smaller learning_rate_init"
    return in_arguments(advice, solver, run.trainer.batch_size) or f"Try fewer layers, or {other}."
