"""The flags that `train` and `sweep` share, and their meaning in Python."""

from pathlib import Path
from typing import Annotated, Any

import typer

from strate.cli.parsing import parse_batch_size, parse_schedule
from strate.errors import SettingError


def of_network(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Network", **more)


def of_training(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Training", **more)


Test = Annotated[str | None, typer.Option(metavar="DATA", help="Score on this data set.")]
Task = Annotated[
    str | None,
    typer.Option(help="classification, regression or multilabel. By default, follows y."),
]
Activation = Annotated[
    str | None,
    of_network("relu, leaky_relu, silu, tanh, sigmoid or identity; one, or one per layer."),
]
Init = Annotated[
    str | None, of_network("he_normal, he_uniform, xavier_normal, xavier_uniform or zeros.")
]
LayerNorm = Annotated[bool, of_network("Normalise the hidden layers.", "--layer-norm")]
Residual = Annotated[bool, of_network("Skip links between equal widths.", "--residual")]
Epochs = Annotated[
    int | None, of_training("Train this long, with no setting that you did not ask for.", min=1)
]
Optimizer = Annotated[str | None, of_training("adam, adamw or sgd.")]
BatchSize = Annotated[str | None, of_training("Rows per step, or full.")]
Schedule = Annotated[
    str | None, of_training("constant, cosine, warmup_cosine, linear or exponential.")
]
Momentum = Annotated[float | None, of_training("For sgd.")]
Nesterov = Annotated[bool, of_training("Nesterov's form of momentum.", "--nesterov")]
ClipNorm = Annotated[float | None, of_training("The largest norm of a gradient.")]
Patience = Annotated[
    int | None, of_training("Stop after this many epochs without gain; keep the best.", min=1)
]
Precision = Annotated[
    str | None, of_training("bfloat16: less exact, and quicker on a CPU made for it.")
]
Checkpoint = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Keep progress here. The same command again resumes."),
]

_AS_THEY_ARE = (
    *("optimizer", "learning_rate", "epochs", "momentum", "nesterov", "weight_decay"),
    *("l2", "dropout", "clip_norm", "patience", "seed", "precision"),
)


def given_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """The arguments for `train` that the user asked for, from all of a command's flags."""
    given = {name: flags[name] for name in _AS_THEY_ARE}
    given = {name: x for name, x in given.items() if x is not None and x is not False}
    return given | parse_batch_size(flags["batch_size"]) | parse_schedule(flags["schedule"])


def network_options(flags: dict[str, Any], *, linear: bool) -> dict[str, Any]:
    """The arguments for `Network`, beside its sizes and its seed."""
    if linear and flags["activation"]:
        raise SettingError("--activation needs a hidden layer to act on.")
    names = tuple(name.strip() for name in (flags["activation"] or "relu").split(","))
    as_they_are = {name: flags[name] for name in ("init", "layer_norm", "residual")}
    return {"activation": names if len(names) > 1 else names[0], **as_they_are}
