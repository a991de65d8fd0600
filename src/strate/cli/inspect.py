"""`strate inspect`."""

from typing import TYPE_CHECKING, Any

from strate.cli import terminal
from strate.cli.arguments import Json, ModelFile

if TYPE_CHECKING:
    from strate.cli.tables.model import TableModel
    from strate.model import Model

_MOST_CLASSES_SHOWN = 30


def inspect(model_file: ModelFile, as_json: Json = False) -> None:
    """Show a saved model's layers or columns, and how it was trained."""
    from strate.cli.tables.model import TableModel, load_any
    from strate.storage import as_model

    loaded = load_any(model_file)
    model: TableModel | Model
    if isinstance(loaded, TableModel):
        model, kind = loaded, loaded.ensemble.estimator
        about, text, facts = _of_table_model(model)
    else:
        model, kind = as_model(loaded), type(loaded).__name__
        about, text, facts = _of_model(model, loaded)
    training = model.provenance.details if model.provenance else {}
    if as_json:
        terminal.say_json({"kind": kind.lower(), **about, "training": training or None})
        return
    terminal.say(text)
    for name, value in training.items():
        if value:
            title = name.replace("_", " ").capitalize()
            facts[title] = terminal.listed(value) if isinstance(value, dict) else str(value)
    terminal.say_facts(facts)


def _of_model(model: "Model", loaded: Any) -> tuple[dict[str, Any], str, dict[str, str]]:
    """The model as JSON, as text, and as facts below the text."""
    from strate.storage.models import pack_model

    stored, facts = pack_model(model).metadata, {}
    about = {name: stored[name] for name in ("network", "inputs", "targets", "classes")}
    if model is loaded and model.classes is not None:
        shown = ", ".join(map(str, model.classes[:_MOST_CLASSES_SHOWN]))
        more = len(model.classes) - _MOST_CLASSES_SHOWN
        facts["Classes"] = shown + (f" and {more:,} more" if more > 0 else "")
    size = {"n_parameters": model.network.n_parameters}
    return {"task": model.task} | about | size, repr(loaded), facts


def _of_table_model(model: "TableModel") -> tuple[dict[str, Any], str, dict[str, str]]:
    from strate.cli.tables import summary

    sizes = [network.n_parameters for network in model.ensemble.networks]
    about = summary.as_json(model.target, model.schema)
    about |= {"n_networks": len(sizes), "n_parameters": sum(sizes)}
    return about, summary.as_text(model.target, model.schema) + "\n", {"Model": model.description()}
