"""Models to and from the archive."""

from collections.abc import Callable

from strate import archive
from strate.archive import Archive, PathLike
from strate.errors import DataError
from strate.model import Model
from strate.network import Network
from strate.storage.models import pack_model, unpack_model
from strate.storage.networks import pack_network, unpack_network

_READERS: dict[str, Callable[[Archive], Network | Model]] = {
    "network": unpack_network,
    "model": unpack_model,
}


def save(model: Network | Model, path: PathLike) -> None:
    """Write one safetensors file. If that fails, an earlier file at `path` is left whole."""
    if isinstance(model, Network):
        archive.write(pack_network(model), path)
    elif isinstance(model, Model):
        archive.write(pack_model(model), path)
    else:
        raise TypeError(f"save takes a Network or a Model, then a path; got {type(model)}.")


def load(path: PathLike) -> Network | Model:
    """What `save` wrote. Loading runs no code from the file."""
    content = archive.read(path)
    if content.kind not in _READERS:
        raise DataError(
            f"{path} holds a {content.kind!r}, which this release cannot load as a model. "
            "It may come from a newer Strate."
        )
    with archive.interpreting(path):
        return _READERS[content.kind](content)
