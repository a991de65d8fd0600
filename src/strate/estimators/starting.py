"""What a call of an MLP estimator trains from: its weights, its units and its random stream."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from strate.arrays import Array, Rows
from strate.errors import SettingError
from strate.estimators.parameters import hidden_sizes
from strate.estimators.ranges import INPUTS, TARGETS, is_usual
from strate.estimators.runs import Progress
from strate.estimators.units import Units, input_scaling, target_scaling
from strate.estimators.weights import initialise, sklearn_name, strate_name
from strate.inputs import Examples, check_inputs, check_targets
from strate.network import Network
from strate.training.scoring import score

if TYPE_CHECKING:
    from strate.estimators.base import BaseMLP

#: The regression losses, by the output that each goes with.
LOSSES = {"identity": "squared_error", "exp": "poisson"}


class Targets(NamedTuple):
    #: Class indices, or a column for each output unit.
    y: Array
    weights: Array | None
    output: str
    n_outputs: int
    #: Each row's class, if it has just one.
    strata: Array | None = None


@dataclass(eq=False)
class Memory:
    """What an estimator keeps between calls, besides its public attributes."""

    activation: str
    units: Units
    stream: np.random.RandomState
    #: The `random_state` that began the stream, if it was a number.
    origin: int | None
    #: For dropout and the validation split, which a warm start must not draw anew.
    seed: int | None = None
    progress: Progress | None = None


class Start(NamedTuple):
    #: In training units.
    network: Network
    memory: Memory
    #: Checked, and still in the user's units.
    raw: Examples


def start_afresh(mlp: "BaseMLP", X: Rows, targets: Targets) -> Start:
    activation = strate_name(mlp.activation)
    network = Network(
        [X.shape[1], *hidden_sizes(mlp), targets.n_outputs],
        activation=activation,
        output=targets.output,
        init="zeros",
        dtype="float32" if X.dtype == np.float32 else "float64",
    )
    auto, all_count = mlp.standardize == "auto", targets.weights is None or targets.weights.all()
    raw = raw_examples(network, X, targets, scan=not (auto and all_count))  # or is_usual scans
    X, y = _counted(raw)
    units = Units(dtype=network.dtype.name)
    if mlp.standardize and not (auto and is_usual(X, INPUTS)):
        units = replace(units, inputs=input_scaling(X))
    usual = TARGETS.get(targets.output)
    if mlp.standardize and usual and not (auto and is_usual(y, usual)):
        units = replace(units, targets=target_scaling(y, targets.output))
    memory = Memory(activation, units, check_random_state(mlp.random_state), _origin(mlp))
    initialise(network, memory.stream, activation)
    return Start(network, memory, raw)


def start_warm(mlp: "BaseMLP", X: Rows, targets: Targets, *, streaming: bool) -> Start:
    present = mlp.network_
    _refuse_new_shape(mlp, present, targets)
    activation, origin = strate_name(mlp.activation), _origin(mlp)
    if mlp._memory is None:
        units = Units(dtype=present.dtype.name)
        memory = Memory(activation, units, check_random_state(mlp.random_state), origin)
    else:
        memory = replace(mlp._memory)
    if origin != memory.origin:
        memory.stream, memory.origin = check_random_state(mlp.random_state), origin
    if not mlp.standardize and (memory.units.inputs or memory.units.targets):
        memory.units, memory.progress = Units(dtype=present.dtype.name), None
    network = memory.units.unfold(present)
    raw = raw_examples(network, X, targets)
    X, y = _counted(raw)
    follows = mlp.standardize and targets.output in LOSSES and not streaming
    if not follows or is_usual(memory.units.scale_targets(y), TARGETS[targets.output]):
        return Start(network, memory, raw)
    # The target has moved to another scale. The weights can keep their meaning in the
    # user's units or in training units: take whichever starts nearer.
    memory.units = replace(memory.units, targets=target_scaling(y, targets.output))
    examples = memory.units.scale(Examples(X, y, None), network.architecture)
    starts = network, memory.units.unfold(present)
    return Start(min(starts, key=lambda start: score(start, examples).loss), memory, raw)


def raw_examples(
    network: Network, X: Rows, targets: Targets, *, scan: bool = True, suffix: str = ""
) -> Examples:
    # Targets stay in float64 until they are standardised.
    wide = network.architecture._replace(dtype=np.dtype(np.float64))
    X = check_inputs(network.architecture, X, f"X{suffix}", scan=scan)
    return Examples(X, check_targets(wide, targets.y, X.shape[0], f"y{suffix}"), targets.weights)


def _counted(examples: Examples) -> tuple[Rows, Array]:
    X, y, weights = examples
    if weights is None or weights.all():
        return X, y
    rows = np.flatnonzero(weights)
    return X[rows], y[rows]


def _origin(mlp: "BaseMLP") -> int | None:
    return int(mlp.random_state) if isinstance(mlp.random_state, Integral) else None


def _refuse_new_shape(mlp: "BaseMLP", network: Network, targets: Targets) -> None:
    activation = network.activations[0] if network.activations else mlp.activation
    for name, then, now in (
        ("hidden_layer_sizes", network.sizes[1:-1], hidden_sizes(mlp)),
        ("activation", sklearn_name(activation), sklearn_name(mlp.activation)),
        ("loss", LOSSES.get(network.output), LOSSES.get(targets.output)),
        ("The number of outputs", network.sizes[-1], targets.n_outputs),
    ):
        if then != now:
            raise SettingError(
                f"{name} has changed from {then!r} to {now!r}, so the fitted weights no longer "
                "apply. Set it back, or start again with fit and warm_start=False."
            )
