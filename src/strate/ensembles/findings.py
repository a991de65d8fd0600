"""What an ensemble says about its own training."""

from dataclasses import replace

import numpy as np

from strate.analysis.diagnosis import Findings, diagnose
from strate.arrays import Array
from strate.ensembles.fitting import TableFitting
from strate.inputs import Examples
from strate.network import Network

_NOTHING_LEARNT = "no_better_than_constant"
_CHECK_THE_DATA = (
    "The columns may say too little about the target, or the rows be too few to show it. "
    "Check that each target belongs to its row."
)


def find(fitting: TableFitting, overrides: list[str]) -> Findings:
    rows, held_out, first = fitting.rows, fitting.validated, fitting.candidates[0]
    y, weights, network = rows.y[held_out], rows.weights[held_out], first.trials[0].network
    return judge(y, weights, fitting.outputs, overrides, network, first.lesson.examples)


def judge(
    y: Array,
    weights: Array,
    outputs: Array,
    overrides: list[str],
    network: Network,
    examples: Examples,
) -> Findings:
    """The ensemble is judged as a whole, on rows that its networks were not trained on.

    The recipe idles units and stops networks early on purpose, so one `network`, with its
    `examples`, is looked into only to explain why the user's settings learnt nothing.
    """
    size = outputs.shape[1]
    sums = outputs if size == 1 else np.log(outputs + 1e-15)
    output = "identity" if size == 1 else "softmax"
    relay = Network.from_parameters([np.eye(size)], [np.zeros(size)], output=output)
    found = diagnose(relay, sums, y, sample_weight=weights)
    verdict = [finding for finding in found if finding.code == _NOTHING_LEARNT]
    if not verdict or not overrides:
        return Findings(replace(finding, advice=_CHECK_THE_DATA) for finding in verdict)
    inside = diagnose(network, examples.X, examples.y, sample_weight=examples.weights)
    causes = [finding for finding in inside if finding.code in ("dead_units", "saturated_units")]
    advice = f"Try leaving {' and '.join(overrides)} to the recipe."
    return Findings(replace(finding, advice=advice) for finding in causes + verdict)
