"""`strate sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from strate.cli import flags, signals
from strate.cli.arguments import Data, Json, Report, check_outputs
from strate.cli.cluster import Address, joined
from strate.cli.parsing import parse_numbers, parse_widths
from strate.cli.tables import flags as table_flags
from strate.errors import SettingError


def _values(text: str, metavar: str = "A,B,...") -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Values to try")


@signals.handled()
def sweep(
    context: typer.Context,
    data: Data,
    learning_rate: Annotated[str | None, _values("Step sizes, such as 0.1,0.01.")] = None,
    l2: Annotated[str | None, _values("Penalties: each adds l2 × sum(W²) to the loss.")] = None,
    weight_decay: Annotated[str | None, _values("For adamw.")] = None,
    dropout: Annotated[str | None, _values("Shares of hidden units dropped.")] = None,
    seed: Annotated[str, _values("The first also fixes the split.")] = "0",
    hidden: Annotated[
        list[str] | None,
        _values("One network each time it is given: --hidden 32 --hidden 128,64.", "WIDTHS"),
    ] = None,
    target: table_flags.Target = None,
    drop: table_flags.Drop = None,
    categorical: table_flags.Categorical = None,
    numeric: table_flags.Numeric = None,
    test: flags.Test = None,
    task: flags.Task = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save the best model here.")
    ] = None,
    report: Report = None,
    checkpoint: flags.Checkpoint = None,
    activation: flags.Activation = None,
    init: flags.Init = None,
    layer_norm: flags.LayerNorm = False,
    residual: flags.Residual = False,
    epochs: flags.Epochs = None,
    optimizer: flags.Optimizer = None,
    batch_size: flags.BatchSize = None,
    schedule: flags.Schedule = None,
    momentum: flags.Momentum = None,
    nesterov: flags.Nesterov = False,
    clip_norm: flags.ClipNorm = None,
    patience: flags.Patience = None,
    precision: flags.Precision = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at a time. By default, one per core.")
    ] = None,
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
    """Train once for each combination of values, and keep the best on validation rows."""
    from strate.cli.delivery import deliver
    from strate.cli.problem import pose
    from strate.cli.recipe import hidden_widths
    from strate.cli.sweeping import fit_best
    from strate.data.sources import open_dataset

    check_outputs(out, report, data, test, checkpoint=checkpoint)
    given = flags.given_settings(context.params)
    for name in given.keys() & {"learning_rate", "l2", "weight_decay", "dropout", "seed"}:
        given[name] = parse_numbers(name, given[name], whole=name == "seed")
    shapes = [tuple(parse_widths(text)) for text in hidden or ()]
    network_options = flags.network_options(context.params, linear=set(shapes) == {()})
    if jobs and cluster is not None:
        raise SettingError("jobs has no effect with --cluster: each worker's threads take a run.")
    with joined(cluster):
        if table_flags.names_a_table(context.params):
            from strate.cli.tables import commands

            return commands.sweep(context.params, given | ({"hidden": shapes} if shapes else {}))

        test_data = None if test is None else open_dataset(test)
        problem = pose(open_dataset(data), test_data, task, given["seed"][0], validate=True)
        given["hidden"] = shapes or [tuple(hidden_widths(problem.training.X.shape[1]))]
        deliver(
            fit_best(problem, network_options, given, jobs, checkpoint),
            out,
            report,
            as_json=as_json,
        )
