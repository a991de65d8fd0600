"""`strate evaluate`."""

import typer

from strate.cli import signals, terminal
from strate.cli.arguments import Data, Json, ModelFile, PartName, Report, Threads, check_outputs
from strate.cli.tables import flags as table_flags


@signals.handled()
def evaluate(
    context: typer.Context,
    model_file: ModelFile,
    data: Data,
    target: table_flags.Target = None,
    part: PartName = None,
    report: Report = None,
    threads: Threads = None,
    max_memory: table_flags.MaxMemory = None,
    encoding: table_flags.Encoding = None,
    separator: table_flags.Separator = None,
    decimal: table_flags.Decimal = None,
    date_order: table_flags.DateOrder = None,
    header_row: table_flags.HeaderRow = None,
    sheet: table_flags.Sheet = None,
    as_json: Json = False,
) -> None:
    """Score a saved model on rows that it was not trained on."""
    from strate.cli.diagnosing import find_faults, finding_lines, some_examples
    from strate.cli.loading import model_and_rows
    from strate.cli.scoring import score
    from strate.engine.threads import at_most

    check_outputs(None, report, model_file, data)
    if table_flags.names_a_table(context.params):
        from strate.cli.tables import commands

        with at_most(threads):
            return commands.evaluate(context.params)

    model, rows = model_and_rows(model_file, data, part)
    result = score(model, rows, threads)
    findings = find_faults(model, some_examples(model, result.part))
    if report:
        from strate.cli.report import score_page  # this imports Matplotlib, which takes a while

        score_page(model_file.name, model, result, findings).save(report)
    if as_json:
        terminal.say_json(result.as_json() | {"findings": [vars(each) for each in findings]})
    else:
        terminal.say_facts(result.as_facts() | {"Findings": finding_lines(findings)})
