"""The one recipe of the table estimators. It depends on a table's shape, and on nothing else."""

import math
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Style:
    """A kind of network: how it sees the columns, its layers, and how it is trained."""

    name: str
    #: What a number's first input follows: its "value", or its "rank" as a normal score.
    trend: str = "value"
    #: The most ramps for each number, and their height.
    ramps: int = 16
    ramp_height: float = 1.0
    #: Where ramps meet: at "quantiles", or where the "target" changes.
    cuts: str = "quantiles"
    hidden: tuple[int, ...] = (64, 64, 64)
    activation: str = "silu"
    dropout: float = 0.1
    optimizer: str = "adamw"
    learning_rate: float = 0.02
    weight_decay: float = 0.1
    #: The pull of the first layer's weights towards zero, in units of the gradient's noise.
    shrinkage: float = 0.6
    batch_size: int = 64
    updates: int = 1000


STYLES = (
    Style(name="smooth", trend="rank", ramps=0, learning_rate=0.01, shrinkage=0.8),
    Style(name="sharp", cuts="target", shrinkage=1.0),
    Style(name="detailed", ramps=32, shrinkage=0.25),
)
FOLDS = 5

#: Ramps for all the numbers together.
MOST_RAMPS = 512
#: Levels with an input of their own, for all the categories together: the commonest.
MOST_LEVELS = 512
#: A category with this many levels also gets each level's mean target as an input.
LEVELS_FOR_MEANS = 8
#: A level's mean starts from this many rows of the overall mean.
PRIOR_ROWS = 10.0
#: The commonest classes that guide the cuts and have level means.
MOST_GUIDES = 8
#: Rows that the cuts are taken from.
ROWS_FOR_CUTS = 20_000

#: The table that the styles are written for.
USUAL_ROWS = 3000

#: What a user may set for every style.
OVERRIDES = (
    "hidden",
    "activation",
    "optimizer",
    "learning_rate",
    "batch_size",
    "epochs",
    "dropout",
    "weight_decay",
)


def styles_for(n_rows: int, overrides: dict[str, Any]) -> list[Style]:
    """The styles for a table of this length. `overrides` are fields of `Style`, or `epochs`."""
    styles = []
    given = {name: value for name, value in overrides.items() if name != "epochs"}
    if given.get("hidden") == ():
        given.setdefault("dropout", 0.0)
    if given.get("optimizer") == "sgd":
        given.setdefault("learning_rate", 0.05)
    growth = n_rows / USUAL_ROWS
    for style in STYLES:
        batch_size = style.batch_size * 2 ** min(2, max(0, round(math.log2(growth) / 2)))
        updates = round(style.updates * growth**0.5)
        style = replace(replace(style, batch_size=batch_size, updates=updates), **given)
        if "epochs" in overrides:
            per_epoch = math.ceil(n_rows * (1 - 1 / FOLDS) / style.batch_size)
            style = replace(style, updates=overrides["epochs"] * per_epoch)
        styles.append(style)
    return styles
