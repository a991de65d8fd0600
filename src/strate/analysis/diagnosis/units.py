"""Hidden units that do no work."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from strate.analysis.diagnosis.evidence import Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.analysis.diagnosis.scales import STANDARDISE, column_sizes
from strate.arrays import Array
from strate.maths.activations import ACTIVATIONS
from strate.maths.passes import Layer

#: A unit is dead if its input never rises above this.
_DEAD_BELOW = {"relu": 0.0, "silu": -10.0}
#: Beyond this input, the slope is under a hundredth of its peak.
_FLAT_BEYOND = {"tanh": 3.0, "sigmoid": 6.0}
MANY, MOSTLY, NEARLY_ALL = 0.25, 0.7, 0.9
#: With this many units alive, a layer can spare the others.
ENOUGH_UNITS = 16
_FADED = 0.02
_WEIGHTS_COMPARED = 64


def dead_mask(layer: Layer, u: Array) -> Array:
    """Which of a layer's units fire for none of the rows, given what their activation is fed."""
    return np.asarray(u.max(axis=0) <= _DEAD_BELOW.get(layer.function, -np.inf))


def dead_units(run: Evidence) -> Finding | None:
    """A network that has solved its problem is free to lose units, unless its rate killed them."""
    if run.fit.solved and not run.rate.high:
        return None
    for number, layer, u in _hidden_layers(run):
        if layer.function not in _DEAD_BELOW or layer.residual:
            continue
        width, dead = u.shape[1], int(dead_mask(layer, u).sum())
        if dead >= _too_many_dead(run, alive=width - dead) * width:
            if np.ptp(u, axis=0).mean() < _FADED:
                return None  # no signal gets this far, and that is the fault to mend
            cures = [run.rate.smaller, "activation='leaky_relu'"]
            first, second = cures if run.rate.high or not run.history else cures[::-1]
            return Finding(
                "dead_units",
                f"{dead:,} of the {width:,} {layer.function} units of layer {number} give zero "
                f"for all {len(u):,} rows examined, so no gradient reaches them.",
                f"Start again with {first}. Or try {second}.",
            )
    return None


def saturated_units(run: Evidence) -> Finding | None:
    """Units also saturate as they grow sure of a right answer, which is no fault."""
    for number, layer, u in _hidden_layers(run):
        if layer.function not in _FLAT_BEYOND:
            continue
        flat = float(np.mean(np.abs(u) > _FLAT_BEYOND[layer.function]))
        if flat >= MOSTLY:
            if number == 1 and column_sizes(run.sample.X)[1].max(initial=0) > 5:
                cure = STANDARDISE
            elif run.fit.solved:
                continue
            elif run.rate.high:
                cure = f"Start again with {run.rate.smaller}."
            else:
                cure = f"Start again from smaller weights, with init='{_suited_init(layer)}'."
            return Finding(
                "saturated_units",
                f"{flat:.0%} of the values of layer {number} lie on the flat ends of "
                f"{layer.function}, where the slope is under 1% of its peak.",
                f"{cure} Or try activation='relu'.",
            )
    return None


def symmetric_units(run: Evidence) -> Finding | None:
    for number, layer in enumerate(run.network.layers[:-1], 1):
        width, n_inputs = layer.weights.shape
        some = layer.weights[:, :: -(-n_inputs // _WEIGHTS_COMPARED)]
        # Twins give the same value under any mixture of their weights, and no others do.
        marks = np.sort(some @ np.sin(np.arange(1, some.shape[1] + 1)) + layer.biases)
        distinct = 1 + int((np.diff(marks) > 1e-6 * np.abs(marks[1:])).sum())
        if 2 * distinct <= width:
            return Finding(
                "symmetric_units",
                f"The {width:,} units of layer {number} do the work of {distinct:,}: units that "
                "start with equal weights get equal gradients, and stay equal.",
                f"Start from random weights, with init='{_suited_init(layer)}'.",
            )
    return None


def affine_collapse(run: Evidence) -> Finding | None:
    network = run.network
    if set(network.activations) != {"identity"} or network.layer_norm:
        return None
    n_inputs, n_outputs = network.sizes[0], network.sizes[-1]
    return Finding(
        "affine_collapse",
        f"No hidden layer has an activation, so the {len(network.layers)} layers fold into one: "
        f"these {network.n_parameters:,} parameters can do no more than the "
        f"{(n_inputs + 1) * n_outputs:,} of a one-layer model.",
        "Try activation='relu'. If a linear model is what you want, drop the hidden layers.",
    )


def _hidden_layers(run: Evidence) -> Iterator[tuple[int, Layer, Array]]:
    """Each with its number, and what its activation is given."""
    return zip(count(1), run.network.layers[:-1], run.fit.seen.u)


def _too_many_dead(run: Evidence, alive: int) -> float:
    """The share that counts as a fault. It is lower if the rate is the likely killer."""
    if run.rate.reckless:
        return MOSTLY if run.fit.solved else MANY
    can_spare = run.fit.solved or (alive >= ENOUGH_UNITS and not run.rate.high)
    return NEARLY_ALL if can_spare else MOSTLY


def _suited_init(layer: Layer) -> str:
    return ACTIVATIONS[layer.function].init
