"""What a table estimator says about its own training."""

from dataclasses import replace

import numpy as np

from strate.analysis.diagnosis import Findings, diagnose
from strate.estimators.tables.fitting import TableFitting
from strate.network import Network

_NOTHING_LEARNT = "no_better_than_constant"
_CHECK_THE_DATA = (
    "The columns may say too little about the target, or the rows be too few to show it. "
    "Check that each target belongs to its row."
)


def find(fitting: TableFitting, overrides: list[str]) -> Findings:
    """The ensemble is judged as a whole, on rows that its networks were not trained on.

    The recipe idles units and stops networks early on purpose, so a network's own state is
    looked into only to explain why the user's settings learnt nothing.
    """
    rows, held_out, size = fitting.rows, fitting.validated, fitting.rows.n_outputs
    sums = fitting.outputs if size == 1 else np.log(fitting.outputs + 1e-15)
    output = "identity" if size == 1 else "softmax"
    relay = Network.from_parameters([np.eye(size)], [np.zeros(size)], output=output)
    found = diagnose(relay, sums, rows.y[held_out], sample_weight=rows.weights[held_out])
    verdict = [finding for finding in found if finding.code == _NOTHING_LEARNT]
    if not verdict or not overrides:
        return Findings(replace(finding, advice=_CHECK_THE_DATA) for finding in verdict)
    candidate = fitting.candidates[0]
    X, y, weights = candidate.lesson.examples
    inside = diagnose(candidate.trials[0].network, X, y, sample_weight=weights)
    causes = [finding for finding in inside if finding.code in ("dead_units", "saturated_units")]
    advice = f"Try leaving {' and '.join(overrides)} to the recipe."
    return Findings(replace(finding, advice=advice) for finding in causes + verdict)
