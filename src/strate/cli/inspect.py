"""`strate inspect`."""

from strate.cli import terminal
from strate.cli.arguments import Json, ModelFile

_MOST_CLASSES_SHOWN = 30


def inspect(model_file: ModelFile, as_json: Json = False) -> None:
    """Show a saved model's layers, and how it was trained."""
    from strate.storage import as_model, load
    from strate.storage.models import pack_model

    loaded = load(model_file)
    model = as_model(loaded)
    training = model.provenance.details if model.provenance else {}
    if as_json:
        stored = pack_model(model).metadata
        terminal.say_json(
            {"kind": type(loaded).__name__.lower(), "task": model.task}
            | {name: stored[name] for name in ("network", "inputs", "targets", "classes")}
            | {"n_parameters": model.network.n_parameters, "training": training or None}
        )
        return
    terminal.say(repr(loaded))
    facts = {}
    if model is loaded and model.classes is not None:
        shown = ", ".join(map(str, model.classes[:_MOST_CLASSES_SHOWN]))
        more = len(model.classes) - _MOST_CLASSES_SHOWN
        facts["Classes"] = shown + (f" and {more:,} more" if more > 0 else "")
    for name, value in training.items():
        if value:
            title = name.replace("_", " ").capitalize()
            facts[title] = terminal.listed(value) if isinstance(value, dict) else str(value)
    terminal.say_facts(facts)
