"""What an estimator says about its own training."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from strate.analysis.diagnosis import Finding, Findings, diagnose
from strate.estimators.ranges import FEW_ROWS
from strate.estimators.runs import PenalisedRun

# `diagnose` advises in the words of `strate.train`.
_RENAMED = {
    r"\blearning_rate=": "learning_rate_init=",
    r"\bepochs=": "max_iter=",
    r"\bpatience=\d+": "early_stopping=True",
    r"\bschedule='\w+'": "learning_rate='constant' or 'adaptive'",
    r"\bseed\b": "random_state",
    r"\b(Standardise the (inputs|targets)).*?\.(?= |$)": r"\1, with standardize=True.",
}
_NOT_OFFERED = re.compile(r"\b(init|layer_norm|residual|clip_norm)=")
_NUMBER = r"\d+(?:\.\d+)?(?:e[-+]?\d+)?"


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
    return Findings(_for_estimators(finding, run.trainer.batch_size) for finding in found)


def _for_estimators(finding: Finding, batch_size: int) -> Finding:
    advice = re.sub(
        rf"\bl2=({_NUMBER})",
        lambda l2: f"alpha={2 * batch_size * float(l2[1]):.2g}",
        finding.advice,
    )
    for pattern, name in _RENAMED.items():
        advice = re.sub(pattern, name, advice)
    kept = [each for each in re.split(r"(?<=\.) ", advice) if not _NOT_OFFERED.search(each)]
    advice = re.sub(r"^Or try", "Try", " ".join(kept))
    return replace(finding, advice=advice or "Try fewer layers, or a smaller learning_rate_init.")
