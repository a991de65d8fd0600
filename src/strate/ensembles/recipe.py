"""The one recipe of the ensembles. It depends on a table's shape, and on nothing else."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple


@dataclass(frozen=True, kw_only=True)
class Style:
    """A kind of network: how it sees the columns, its layers, and how it is trained."""

    name: str
    #: What a number's first input follows: its "value", or its "rank" as a normal score.
    trend: str = "rank"
    #: The most ramps for each number, and their height.
    ramps: int
    ramp_height: float
    #: Where ramps meet: at "quantiles", or where the "target" changes.
    cuts: str = "quantiles"
    hidden: tuple[int, ...]
    activation: str
    dropout: float = 0.0
    optimizer: str = "adamw"
    learning_rate: float
    weight_decay: float
    #: Pulls towards zero, in units of the gradient's noise: on each weight of the first layer,
    #: and on all those of a column together.
    shrinkage: float
    column_shrinkage: float = 0.0
    #: A weight of this size feels half the pull.
    spared_from: float = math.inf
    #: How much of the running average of the weights is kept at each round.
    averaging: float = 0.5
    batch_size: int = 64
    updates: int


STYLES = (
    # For noisy tables, where a model close to linear is best.
    Style(
        name="smooth",
        ramps=6,
        ramp_height=0.4,
        hidden=(64, 64),
        activation="silu",
        dropout=0.1,
        learning_rate=0.006,
        weight_decay=0.3,
        shrinkage=0.48,
        column_shrinkage=0.1,
        updates=600,
    ),
    # For thresholds on a few of the columns.
    Style(
        name="sharp",
        ramps=12,
        ramp_height=1.2,
        hidden=(64, 64, 64),
        activation="relu",
        learning_rate=0.02,
        weight_decay=0.15,
        shrinkage=0.65,
        column_shrinkage=0.08,
        batch_size=32,
        updates=1500,
    ),
    # For targets with little noise.
    Style(
        name="detailed",
        trend="value",
        ramps=32,
        ramp_height=0.35,
        cuts="target",
        hidden=(64, 64),
        activation="relu",
        learning_rate=0.01,
        weight_decay=0.25,
        shrinkage=0.2,
        spared_from=0.1,
        averaging=0.85,
        updates=1000,
    ),
    # For columns that act together.
    Style(
        name="deep",
        ramps=16,
        ramp_height=1.0,
        hidden=(64, 64, 64),
        activation="silu",
        dropout=0.1,
        learning_rate=0.02,
        weight_decay=0.05,
        shrinkage=0.58,
        spared_from=0.1,
        updates=1500,
    ),
)
#: The length of table that the styles are written for. `styles_for` adapts them to others.
USUAL_ROWS = 3000
FEWEST_EPOCHS = 3

#: A trial network is trained without one fold of the rows, and validated on it.
FEWEST_FOLDS, LARGEST_FOLD = 5, 20_000
#: Folds are tried until this many rows have been validated.
ROWS_TO_VALIDATE = 1600
#: Final networks are trained on all the rows, and shared between the styles that did well.
#: Their number, by the rows that a table has at most.
FINAL_NETWORKS = {10_000: 6, 30_000: 4, math.inf: 2}
#: In a style's output, a final network counts as this many trials.
FINAL_WEIGHT = 3.0
#: Of each style, beside the final networks. Keeping them all would double the model's size and its
#: time to predict. That gains under 1% on most tables, but 6 to 11% on small, easy classifications.
TRIALS_KEPT = 1
#: A style with less of a share than this is left out.
LEAST_SHARE = 0.05

#: Ramps for all the numbers together.
MOST_RAMPS = 512
#: Levels with an input of their own, for all the categories together: the commonest.
MOST_LEVELS = 512
#: A category with this many levels also gets each level's mean target as an input.
LEVELS_FOR_MEANS = 20
#: A level's mean starts from this many rows of the overall mean.
PRIOR_ROWS = 3.0
#: The commonest classes, which guide the cuts and have level means.
MOST_GUIDES = 8
#: Rows that the cuts are taken from.
ROWS_FOR_CUTS = 20_000

#: In a streamed fit, each style's trial is as long as it would be on a table of this many rows.
STREAMED_TRIAL_ROWS = 300_000
#: A streamed network visits no more rows than this, unless one pass over the table takes more.
MOST_STREAMED_VISITS = 10_000_000
#: The share of the rows, up to `LARGEST_FOLD`, that all streamed networks are validated on.
STREAMED_FOLD = 0.1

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
SGD_RATE = 0.05


class Effort(NamedTuple):
    folds: int
    folds_tried: int
    final_networks: int


def effort_for(n_rows: int) -> Effort:
    folds = max(FEWEST_FOLDS, math.ceil(n_rows / LARGEST_FOLD))
    finals = next(count for most, count in FINAL_NETWORKS.items() if n_rows <= most)
    return Effort(folds, min(folds, math.ceil(ROWS_TO_VALIDATE * folds / n_rows)), finals)


def ramps_for(style: Style, n_numbers: int) -> int:
    n_ramps = min(style.ramps, MOST_RAMPS // max(1, n_numbers))
    return n_ramps if n_ramps > 1 else 0


def guides_for(n_outputs: int) -> int:
    return 1 if n_outputs <= 2 else min(n_outputs, MOST_GUIDES)


def styles_for(n_rows: int, overrides: dict[str, Any]) -> list[Style]:
    """The styles for a table of this length, with the user's `OVERRIDES`."""
    given = dict(overrides)
    epochs = given.pop("epochs", None)
    if given.get("hidden") == ():
        given.setdefault("dropout", 0.0)
    if given.get("optimizer") == "sgd":
        given.setdefault("learning_rate", SGD_RATE)
    styles = [replace(_resized(style, n_rows), **given) for style in STYLES]
    if epochs is None:
        return styles
    return [replace(style, updates=epochs * _updates_per_epoch(style, n_rows)) for style in styles]


def streamed_styles_for(n_rows: int, overrides: dict[str, Any]) -> list[Style]:
    """The same for a streamed table, which may be so long that one pass is enough."""
    styles = styles_for(n_rows, overrides)
    if "epochs" in overrides:
        return styles
    most = max(n_rows, MOST_STREAMED_VISITS)
    return [replace(x, updates=min(x.updates, _updates_per_epoch(x, most))) for x in styles]


def _resized(style: Style, n_rows: int) -> Style:
    """More rows get more updates and larger batches, and need less holding back."""
    growth = n_rows / USUAL_ROWS
    excess = max(1, growth)
    style = replace(
        style,
        batch_size=round(style.batch_size * min(excess**0.35, 8) / 16) * 16,
        weight_decay=style.weight_decay / excess**0.3,
        dropout=style.dropout / excess**0.5,
    )
    least = FEWEST_EPOCHS * _updates_per_epoch(style, n_rows)
    return replace(style, updates=max(least, round(style.updates * growth**0.4)))


def _updates_per_epoch(style: Style, n_rows: int) -> int:
    return math.ceil(n_rows / style.batch_size)
