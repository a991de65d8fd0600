"""What a user asks of an ensemble's training."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from strate import options
from strate.ensembles.recipe import OVERRIDES
from strate.errors import SettingError
from strate.training.checkpoint import Checkpoint

#: Takes the fraction of the work that is done.
Progress = Callable[[float], object]


class Orders(NamedTuple):
    #: As `checked_overrides` gives them.
    overrides: dict[str, Any]
    seed: int
    #: How many networks train at once.
    n_jobs: int
    progress: Progress
    checkpoint: Checkpoint | None
    #: Whether the seed was left to chance, so that a checkpoint's own takes its place.
    any_seed: bool = False

    def claim(self, what: str, origin: Callable[[], dict[str, Any]]) -> Self:
        """Make sure that any checkpoint is of this training, whose data `origin` describes."""
        if not self.checkpoint:
            return self
        seed = self.checkpoint.seed(self.seed) if self.any_seed else self.seed
        self.checkpoint.claim(what, self.overrides | {"seed": seed} | origin())
        return self._replace(seed=seed)


def draw_seed(stream: np.random.RandomState) -> int:
    return int(stream.randint(2**31 - 1))


def checked_overrides(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the settings that replace a choice of the recipe."""
    given = {name: settings[name] for name in OVERRIDES if settings.get(name) is not None}
    for name in given.keys() & {"batch_size", "epochs"}:
        options.whole(name, given[name])
    if "hidden" in given:
        widths = given["hidden"] if isinstance(given["hidden"], Iterable) else [given["hidden"]]
        given["hidden"] = tuple(options.whole("Each hidden width", each) for each in widths)
    if "weight_decay" in given and given.get("optimizer", "adamw") != "adamw":
        raise SettingError("weight_decay is for optimizer='adamw'.")
    if given.get("hidden") == () and "activation" in given:
        raise SettingError("activation acts on hidden layers, and hidden=() has none.")
    return given
