"""`strate evaluate`."""

from strate.cli import terminal
from strate.cli.arguments import Data, Json, ModelFile, PartName, Threads


def evaluate(
    model_file: ModelFile,
    data: Data,
    part: PartName = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Score a saved model on rows that it was not trained on."""
    from strate.cli.loading import model_and_rows
    from strate.cli.scoring import score

    result = score(*model_and_rows(model_file, data, part), threads)
    if as_json:
        terminal.say_json(result.as_json())
    else:
        terminal.say_facts(result.as_facts())
