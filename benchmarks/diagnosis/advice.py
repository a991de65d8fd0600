"""Doing what a finding says, by reading the first sentence of its advice."""

import ast
import re

from benchmarks.diagnosis.runs import is_sound, run

MOST_ROUNDS = 3


def follow(finding, options):
    cure = re.split(r"\.(?: |$)", finding.advice)[0]
    named = re.findall(r"(\w+)=([^\s,:]+)", cure)
    changes = {name: ast.literal_eval(value) for name, value in named}
    if "init" in changes:
        changes["start"] = None
    if "Standardise the inputs" in cure:
        changes["inputs"] = 1
    if "another seed" in cure:
        changes |= {"reseed": 1, "hidden": tuple(4 * width for width in options["hidden"])}
    if "Add a hidden layer" in cure:
        changes["hidden"] = (32,)
    return options | changes


def mend(case, outcome):
    """The outcome of following the first finding until the run is sound, up to three times."""
    options = case.options | {"validate": True}  # or a later round could not see overfitting
    for _ in range(MOST_ROUNDS):
        if not outcome.findings:
            break
        options = follow(outcome.findings[0], options)
        outcome = run(case.data, case.seed, **options)
        if is_sound(outcome, case):
            break
    return outcome
