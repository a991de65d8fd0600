"""What the playground says of a run: findings with their fixes, gradients, and one example."""

import re
from typing import Any

from strate.analysis.diagnosis import Finding, diagnose
from strate.analysis.flow import gradient_flow
from strate.explorer import wire
from strate.explorer.playground.live import LiveRun
from strate.explorer.playground.recipe import Recipe

#: Every run begins no better than a constant. These verdicts wait until it has had its chance.
_VERDICTS, _GRACE_EPOCHS = {"no_better_than_constant", "plateau", "overfitting"}, 100
_SETTING = re.compile(r"\b(learning_rate|activation|init|l2)='?([\w.+-]*\w)")


def inspect(live: LiveRun, example: Any) -> wire.Reply:
    X, y = live.problem.train
    row = wire.whole("example", example, 0, len(y) - 1)
    seen = live.network.gradients(X[row : row + 1], y[row : row + 1])
    return {
        "findings": findings(live),
        "flow": gradient_flow(live.network, X, y).weight_gradient,
        "example": {
            "row": row,
            "inputs": X[row],
            "target": y[row],
            "loss": seen.loss,
            "z": [z[0] for z in seen.z],
            "a": [a[0] for a in seen.a],
            "deltas": [delta[0] for delta in seen.deltas],
            "weights": seen.weights,
            "biases": seen.biases,
        },
    }


def findings(live: LiveRun) -> list[wire.Reply]:
    problem, history = live.problem, live.history
    found = diagnose(
        live.network,
        *problem.train,
        history=history,
        validation=problem.test,
        columns=problem.names,
    )
    # A live run has not ended, so it cannot have ended too soon.
    untimely = {"still_improving", *(_VERDICTS if history.epochs < _GRACE_EPOCHS else ())}
    return [
        {"code": each.code, "evidence": each.message, "fix": _fix(each, live.recipe)}
        for each in found
        if each.code not in untimely
    ]


def _fix(finding: Finding, recipe: Recipe) -> dict[str, str] | None:
    """The first change in the advice that the playground has a control for."""
    if finding.advice.startswith("Add a hidden layer"):
        return {"hidden": "4"}
    if "wider hidden layers" in finding.advice:
        wider = ",".join(str(max(width, 8)) for width in recipe.hidden)
        if wider != recipe.text["hidden"]:
            return {"hidden": wider}
        return {"seed": str(recipe.network["seed"] + 1)}
    for name, value in _SETTING.findall(finding.advice):
        if value != recipe.text[name]:
            return {name: value}
    return None
