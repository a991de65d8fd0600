"""The settings that the command picks where it is given none. They depend only on shape."""

import math
from typing import Any

from strate.errors import SettingError
from strate.network import Network
from strate.training.settings import DEFAULT_RATES, Settings

#: A small set gets more epochs, to reach this many updates.
UPDATES = 4_000
USUAL_EPOCHS, FEWEST_EPOCHS, MOST_EPOCHS = 20, 3, 1_000
#: A large set gets fewer, to stay near this many rows in all.
MOST_ROWS_SEEN = 20_000_000


def hidden_widths(n_inputs: int) -> list[int]:
    return [256, 256] if n_inputs > 256 else [128, 128]


def training_settings(
    given: dict[str, Any], network: Network, n_rows: int, *, validated: bool
) -> dict[str, Any]:
    """Arguments for `train`. Whoever gives the epochs gets nothing that they did not ask for."""
    if "patience" in given and not validated:
        raise SettingError(f"--patience needs validation rows; {n_rows} rows are too few to split.")
    if "epochs" in given:
        optimizer = given.get("optimizer", Settings.optimizer)
        plain = {"optimizer": optimizer, "learning_rate": DEFAULT_RATES.get(optimizer)}
        return plain | {"batch_size": Settings.batch_size} | given
    optimizer = given.get("optimizer", "adamw")
    batch_size = given.get("batch_size", 32 if n_rows < 5_000 else 128)
    epochs = _epochs(n_rows, batch_size or n_rows)
    picked = {
        "optimizer": optimizer,
        "learning_rate": _learning_rate(network, optimizer),
        "batch_size": batch_size,
        "epochs": epochs,
        "schedule": "cosine",
    }
    if optimizer == "adamw":
        picked["weight_decay"] = 0.2
    if network.activations:
        picked["dropout"] = 0.1
    if validated:
        # Patient, because the validation loss is noisy until the rate has come down.
        picked["patience"] = max(10, epochs // 2)
    return picked | given


def _epochs(n_rows: int, batch_size: int) -> int:
    for_updates = math.ceil(UPDATES / math.ceil(n_rows / batch_size))
    usual = min(USUAL_EPOCHS, max(FEWEST_EPOCHS, MOST_ROWS_SEEN // n_rows))
    return max(usual, min(for_updates, MOST_EPOCHS))


def _learning_rate(network: Network, optimizer: str) -> float:
    if optimizer == "sgd" and network.output != "identity":
        return DEFAULT_RATES["sgd"]
    # The effects of a step add up over a unit's inputs, and over the layers.
    rate = min(0.01, 1.5 / max(network.sizes[:-1])) * min(1, 3 / len(network.layers))
    return float(f"{rate:.1g}")
