"""From a sweep's options to the network and the settings of each run, all checked."""

import inspect
import itertools
import math
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from strate.errors import SettingError
from strate.network import Network
from strate.training.api import train
from strate.training.settings import Settings

MOST_RUNS = 1_000
_OF_THE_NETWORK = ("hidden", "activation", "init")
_CAN_VARY = (*(field.name for field in fields(Settings)), *_OF_THE_NETWORK)


class Candidate(NamedTuple):
    varied: dict[str, Any]
    #: Untrained, and the candidate's own.
    network: Network
    #: Arguments for `train`.
    settings: dict[str, Any]

    def checked_settings(self) -> Settings:
        return _checked(self.settings)


def candidates(network: Network, given: dict[str, Any]) -> list[Candidate]:
    for name in given:
        if name not in (*inspect.signature(train).parameters, *_OF_THE_NETWORK):
            raise SettingError(f"sweep has no option {name!r}. It varies {', '.join(_CAN_VARY)}.")
    lists = {
        name: values.tolist() if isinstance(values, np.ndarray) else values
        for name, values in given.items()
        if name in _CAN_VARY and isinstance(values, list | range | tuple | np.ndarray)
        if not (name in _OF_THE_NETWORK and isinstance(values, tuple))  # one entry per layer
    }
    return [_candidate(network, given, varied) for varied in combinations(lists)]


def combinations(lists: dict[str, Any]) -> list[dict[str, Any]]:
    """Every way to take one value from each list."""
    count = math.prod(map(len, lists.values()))
    if not lists or not count:
        raise SettingError("A sweep needs values to try, such as learning_rate=[0.1, 0.01].")
    if count > MOST_RUNS:
        raise SettingError(f"These values make {count:,} runs; the limit is {MOST_RUNS:,}.")
    return [dict(zip(lists, x, strict=True)) for x in itertools.product(*lists.values())]


def redrawn(network: Network, seed: int | None, **changes: Any) -> Network:
    """A network like this one, with new weights, and any other `hidden`, `activation` or `init`."""
    hidden = changes.get("hidden", network.sizes[1:-1])
    hidden = tuple(hidden) if isinstance(hidden, Iterable) else (hidden,)
    kinds = network.activations
    activation = kinds[0] if len(set(kinds)) == 1 else kinds or "relu"
    return Network(
        [network.sizes[0], *hidden, network.sizes[-1]],
        activation=changes.get("activation", activation) if hidden else (),
        output=network.output,
        init=changes.get("init"),
        layer_norm=network.layer_norm and bool(hidden),
        residual=network.residual and bool(hidden),
        seed=seed,
        dtype=network.dtype,
    )


def _candidate(network: Network, given: dict[str, Any], varied: dict[str, Any]) -> Candidate:
    settings = given | varied
    changes = {name: settings.pop(name) for name in _OF_THE_NETWORK if name in settings}
    _checked(settings)  # a bad value is refused now, and not after the runs that come before it
    if not changes and "seed" not in varied:
        return Candidate(varied, network.copy(), settings)
    if "activation" in changes and "hidden" not in changes and not network.activations:
        raise SettingError("activation needs a hidden layer to act on.")
    fresh = redrawn(network, settings.get("seed", Settings.seed), **changes)
    return Candidate(varied, fresh, settings)


def _checked(settings: dict[str, Any]) -> Settings:
    return Settings.of(**{name: x for name, x in settings.items() if name in _CAN_VARY})
