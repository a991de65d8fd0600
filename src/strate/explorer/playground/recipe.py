"""The playground's settings, from the text that the address holds to the library's options."""

from collections.abc import Mapping
from typing import Any

from strate.explorer import limits
from strate.explorer.limits import Refusal
from strate.explorer.playground.problem import FEATURES
from strate.explorer.playground.samples import SHAPES
from strate.explorer.wire import choice, number, whole
from strate.maths.activations import ACTIVATIONS
from strate.maths.initialisers import INITIALISERS

DEFAULTS = {
    "data": "circles",
    "noise": "0.05",
    "test": "0.3",
    "features": "x1,x2",
    "columns": "",
    "target": "0",
    "hidden": "4,3",
    "activation": "tanh",
    "init": "auto",
    "optimizer": "sgd",
    "learning_rate": "0.03",
    "batch_size": "16",
    "l2": "0",
    "dropout": "0",
    "seed": "0",
}
_OPTIMISERS: dict[str, dict[str, Any]] = {
    "sgd": {"optimizer": "sgd"},
    "momentum": {"optimizer": "sgd", "momentum": 0.9},
    "adam": {"optimizer": "adam"},
    "adamw": {"optimizer": "adamw", "weight_decay": 0.01},
}
CHOICES = {
    "data": [*SHAPES, "upload"],
    "activation": [name for name in ACTIVATIONS if name != "step"],
    "init": ["auto", *INITIALISERS],
    "optimizer": list(_OPTIMISERS),
}


class Recipe:
    """Each dictionary holds the keywords of one call, to be made live or written in a script."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.text = text = {name: str(given.get(name, usual)) for name, usual in DEFAULTS.items()}
        chosen = {name: choice(name, text[name], known) for name, known in CHOICES.items()}
        self.data = chosen["data"]
        self.noise = number("noise", text["noise"], 0, 0.5)

        def listed(name: str) -> list[str]:
            return text[name].split(",") if text[name] else []

        last = limits.MAX_COLUMNS - 1
        self.table: dict[str, Any] = {
            "columns": [whole("columns", place, 0, last) for place in listed("columns")],
            "target": whole("target", text["target"], 0, last),
        }
        features = {choice("features", name, FEATURES) for name in listed("features")}
        self.problem: dict[str, Any] = {
            "features": [name for name in FEATURES if name in features],
            "test": number("test", text["test"], 0.1, 0.9),
        }
        if len(listed("hidden")) > limits.MAX_LAYERS:
            raise Refusal("layers", most=limits.MAX_LAYERS)
        self.hidden = [whole("hidden", width, 1, limits.MAX_UNITS) for width in listed("hidden")]
        seed = whole("seed", text["seed"], 0, 999_999)
        self.network: dict[str, Any] = {
            "activation": chosen["activation"],
            "init": None if chosen["init"] == "auto" else chosen["init"],
            "seed": seed,
            "dtype": "float64",
        }
        batch = text["batch_size"]
        self.training: dict[str, Any] = {
            **_OPTIMISERS[chosen["optimizer"]],
            "learning_rate": number("learning_rate", text["learning_rate"], 1e-6, 100),
            "batch_size": None if batch == "all" else whole("batch_size", batch, 1, 5_000),
            "l2": number("l2", text["l2"], 0, 10),
            "dropout": number("dropout", text["dropout"], 0, 0.9),
            "seed": seed,
        }
