"""Models to and from the archive.

Estimators are handled by a module that is imported on first use, since scikit-learn loads slowly.
"""

from collections.abc import Callable
from typing import Any

from strate import archive
from strate.archive import Archive
from strate.atomic import PathLike
from strate.errors import DataError
from strate.model import Model
from strate.network import Network
from strate.storage.models import pack_model, unpack_model
from strate.storage.networks import pack_network, unpack_network


def save(model: Any, path: PathLike) -> None:
    """Write a `Network`, a `Model` or a fitted estimator as one safetensors file.

    If that fails, an earlier file at `path` is left whole.
    """
    if isinstance(model, Network):
        archive.write(pack_network(model), path)
    elif isinstance(model, Model):
        archive.write(pack_model(model), path)
    else:
        from strate.storage.estimators import pack_estimator

        archive.write(pack_estimator(model), path)


def load(path: PathLike) -> Any:
    """What `save` wrote. Loading runs no code from the file."""
    return unpack(archive.read(path), path)


def unpack(content: Archive, path: PathLike) -> Any:
    if content.kind not in _READERS:
        raise DataError(
            f"{path} holds a {content.kind!r}, which this release cannot load as a model. "
            "It may come from a newer Strate."
        )
    with archive.interpreting(path):
        return _READERS[content.kind](content)


def as_model(model: Any) -> Model:
    """Anything that `load` returns, as a `Model` with the same predictions."""
    if isinstance(model, Model):
        return model
    if isinstance(model, Network):
        return Model(model)
    from strate.storage.estimators import estimator_as_model

    return estimator_as_model(model)


def _unpack_estimator(content: Archive) -> Any:
    from strate.storage.estimators import unpack_estimator

    return unpack_estimator(content)


_READERS: dict[str, Callable[[Archive], Any]] = {
    "network": unpack_network,
    "model": unpack_model,
    "estimator": _unpack_estimator,
}
