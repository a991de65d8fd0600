"""`strate train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from strate.cli import terminal
from strate.cli.arguments import Data, Json, Threads, check_out
from strate.cli.parsing import parse_batch_size, parse_schedule, parse_widths
from strate.errors import SettingError

_INTERRUPTED = 130


def _network(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Network", **more)


def _training(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Training", **more)


def train(
    data: Data,
    test: Annotated[
        str | None, typer.Option(metavar="DATA", help="Score on this data set.")
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(help="classification, regression or multilabel. By default, follows y."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model here.")] = None,
    hidden: Annotated[str | None, _network("Hidden widths, such as 128,64, or none.")] = None,
    activation: Annotated[
        str | None,
        _network("relu, leaky_relu, silu, tanh, sigmoid or identity; one, or one per layer."),
    ] = None,
    init: Annotated[
        str | None, _network("he_normal, he_uniform, xavier_normal, xavier_uniform or zeros.")
    ] = None,
    layer_norm: Annotated[bool, _network("Normalise the hidden layers.", "--layer-norm")] = False,
    residual: Annotated[bool, _network("Skip links between equal widths.", "--residual")] = False,
    epochs: Annotated[
        int | None, _training("Train this long, with no setting that you did not ask for.", min=1)
    ] = None,
    optimizer: Annotated[str | None, _training("adam, adamw or sgd.")] = None,
    learning_rate: Annotated[float | None, _training("The step size.")] = None,
    batch_size: Annotated[str | None, _training("Rows per step, or full.")] = None,
    schedule: Annotated[
        str | None, _training("constant, cosine, warmup_cosine, linear or exponential.")
    ] = None,
    momentum: Annotated[float | None, _training("For sgd.")] = None,
    nesterov: Annotated[bool, _training("Nesterov's form of momentum.", "--nesterov")] = False,
    weight_decay: Annotated[float | None, _training("For adamw.")] = None,
    l2: Annotated[float | None, _training("Adds l2 × sum(W²) to the loss.")] = None,
    dropout: Annotated[float | None, _training("The share of hidden units dropped.")] = None,
    clip_norm: Annotated[float | None, _training("The largest norm of a gradient.")] = None,
    patience: Annotated[
        int | None, _training("Stop after this many epochs without gain; keep the best.", min=1)
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the split, weights and order.")] = 0,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Train a network, and score it on rows that it did not see."""
    from strate.cli.fitting import fit
    from strate.cli.problem import pose
    from strate.cli.recipe import hidden_widths
    from strate.data.sources import open_dataset
    from strate.storage import save

    check_out(out, data, test)
    flags = {
        "optimizer": optimizer,
        "learning_rate": learning_rate,
        "epochs": epochs,
        "momentum": momentum,
        "nesterov": nesterov or None,
        "weight_decay": weight_decay,
        "l2": l2,
        "dropout": dropout,
        "clip_norm": clip_norm,
        "patience": patience,
        "seed": seed,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    given |= parse_batch_size(batch_size) | parse_schedule(schedule)
    widths = None if hidden is None else parse_widths(hidden)
    if widths == [] and activation:
        raise SettingError("--activation needs a hidden layer to act on.")
    names = [name.strip() for name in (activation or "relu").split(",")]

    test_data = None if test is None else open_dataset(test)
    validate = True if patience else False if epochs else None
    problem = pose(open_dataset(data), test_data, task, seed, validate=validate)
    model = problem.new_model(
        hidden_widths(problem.training.X.shape[1]) if widths is None else widths,
        activation=names if len(names) > 1 else names[0],
        init=init,
        layer_norm=layer_norm,
        residual=residual,
        seed=seed,
    )
    run = fit(problem, model, given, threads)
    if out:
        save(model, out)

    if as_json:
        terminal.say_json(run.as_json() | {"out": str(out) if out else None})
    else:
        saved = str(out) if out else "no; --out FILE keeps the model"
        terminal.say_facts(run.as_facts() | {"Saved": saved})
    if run.history.stop_reason == "interrupted":
        terminal.note("Interrupted." + (f" What was learnt is saved in {out}." if out else ""))
        raise typer.Exit(_INTERRUPTED)
