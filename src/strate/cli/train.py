"""`strate train`."""

from pathlib import Path
from typing import Annotated

import typer

from strate.cli import flags, signals
from strate.cli.arguments import Data, Json, Report, Threads, check_outputs
from strate.cli.cluster import Address, joined
from strate.cli.flags import of_network, of_training
from strate.cli.parsing import parse_widths
from strate.cli.tables import flags as table_flags
from strate.errors import SettingError


@signals.handled()
def train(
    context: typer.Context,
    data: Data,
    target: table_flags.Target = None,
    drop: table_flags.Drop = None,
    categorical: table_flags.Categorical = None,
    numeric: table_flags.Numeric = None,
    test: flags.Test = None,
    task: flags.Task = None,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model here.")] = None,
    report: Report = None,
    checkpoint: flags.Checkpoint = None,
    hidden: Annotated[str | None, of_network("Hidden widths, such as 128,64, or none.")] = None,
    activation: flags.Activation = None,
    init: flags.Init = None,
    layer_norm: flags.LayerNorm = False,
    residual: flags.Residual = False,
    epochs: flags.Epochs = None,
    optimizer: flags.Optimizer = None,
    learning_rate: Annotated[float | None, of_training("The step size.")] = None,
    batch_size: flags.BatchSize = None,
    schedule: flags.Schedule = None,
    momentum: flags.Momentum = None,
    nesterov: flags.Nesterov = False,
    weight_decay: Annotated[float | None, of_training("For adamw.")] = None,
    l2: Annotated[float | None, of_training("Adds l2 × sum(W²) to the loss.")] = None,
    dropout: Annotated[float | None, of_training("The share of hidden units dropped.")] = None,
    clip_norm: flags.ClipNorm = None,
    patience: flags.Patience = None,
    precision: flags.Precision = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the split, weights and order.")] = 0,
    threads: Threads = None,
    cluster: Address = None,
    max_memory: table_flags.MaxMemory = None,
    encoding: table_flags.Encoding = None,
    separator: table_flags.Separator = None,
    decimal: table_flags.Decimal = None,
    date_order: table_flags.DateOrder = None,
    header_row: table_flags.HeaderRow = None,
    sheet: table_flags.Sheet = None,
    as_json: Json = False,
) -> None:
    """Train a network, score it on rows that it did not see, and say what went wrong."""
    from strate.cli.delivery import deliver
    from strate.cli.fitting import fit
    from strate.cli.problem import pose
    from strate.cli.recipe import hidden_widths
    from strate.data.sources import open_dataset

    check_outputs(out, report, data, test, checkpoint=checkpoint)
    given = flags.given_settings(context.params)
    widths = None if hidden is None else parse_widths(hidden)
    network_options = flags.network_options(context.params, linear=widths == [])
    if table_flags.names_a_table(context.params):
        from strate.cli.tables import commands

        shape = {} if widths is None else {"hidden": tuple(widths)}
        with joined(cluster):
            return commands.train(context.params, given | shape)
    if cluster is not None:
        raise SettingError(
            "cluster has no effect here: a single network trains on one machine. It is for "
            "sweeps, and for the networks of a table."
        )

    test_data = None if test is None else open_dataset(test)
    validate = True if patience else False if epochs else None
    problem = pose(open_dataset(data), test_data, task, seed, validate=validate)
    widths = hidden_widths(problem.training.X.shape[1]) if widths is None else widths
    model = problem.new_model(widths, seed=seed, **network_options)
    deliver(fit(problem, model, given, threads, checkpoint), out, report, as_json=as_json)
