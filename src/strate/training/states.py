"""Parameters and histories, to and from a checkpoint. What comes back is checked first."""

from typing import Any

import numpy as np

from strate import options
from strate.arrays import Array
from strate.inputs import check_finite
from strate.network import Network
from strate.parameters import Architecture, ArrayList, Parameters
from strate.training.checkpoint import State
from strate.training.history import CURVES, History
from strate.training.settings import Settings


def pack_values(architecture: Architecture, values: Array) -> list[Array]:
    """A copy of a store's `values`, without the padding, which a later release may change."""
    store = Parameters(architecture)
    store.values[:] = values
    return store.arrays()


def unpack_values(architecture: Architecture, arrays: list[Array]) -> Parameters:
    for array in arrays:
        if array.dtype != architecture.dtype:
            raise ValueError(f"its parameters should be {architecture.dtype}.")
        check_finite(array, "its network", architecture.dtype)
    store = Parameters(architecture)
    ArrayList(store.arrays())[:] = arrays
    return store


def pack_network(network: Network) -> list[Array]:
    return pack_values(network.architecture, network.store.values)


def unpack_network(like: Network, arrays: list[Array]) -> Network:
    network = like.copy()
    network.store.values[:] = unpack_values(like.architecture, arrays).values
    return network


def unpack_floats(array: Any, *shape: int) -> Array:
    """`array`, provided that it is one, of this shape; by default of any one length."""
    if array.dtype.kind != "f" or array.shape != (shape or (array.size,)):
        raise ValueError(f"it has {array.dtype} {array.shape} where other values should be.")
    return np.asarray(array)


def pack_history(history: History) -> State:
    return {name: np.array(getattr(history, name), float) for name in CURVES} | {
        "best_epoch": history.best_epoch,
        "stop_reason": history.stop_reason,
        "seconds": history.seconds,
    }


def unpack_history(state: State, settings: Settings) -> History:
    history = History(settings, **{name: unpack_floats(state[name]).tolist() for name in CURVES})
    history.stop_reason, history.resumed = str(state["stop_reason"]), history.epochs
    history.seconds = options.non_negative("seconds", state["seconds"])
    if state["best_epoch"] is not None:
        history.best_epoch = options.whole("best_epoch", state["best_epoch"])
    in_step = len(history.learning_rate) == history.epochs >= len(history.validation_loss)
    if not in_step or (history.best_epoch or 0) > len(history.validation_loss):
        raise ValueError("its history does not hold together.")
    return history
