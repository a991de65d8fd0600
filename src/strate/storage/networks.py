"""A network as tensors and metadata."""

from itertools import pairwise
from typing import Any

from strate.archive import Archive
from strate.arrays import Array
from strate.inputs import check_finite
from strate.network import Network

_GROUPS = ("weights", "biases", "gains", "shifts")


def describe(network: Network) -> dict[str, Any]:
    """A network's architecture, in types that JSON has."""
    return network.architecture._asdict() | {"dtype": network.dtype.name}


def pack_network(network: Network) -> Archive:
    return Archive("network", {"network": describe(network)}, finite_tensors(network))


def finite_tensors(network: Network) -> dict[str, Array]:
    tensors = {
        f"{group}.{index}": array
        for group in _GROUPS
        for index, array in enumerate(getattr(network, group))
    }
    for name, array in tensors.items():  # such a file would not load
        check_finite(array, name, network.dtype)
    return tensors


def unpack_network(archive: Archive) -> Network:
    shape = archive.metadata["network"]
    sizes, dtype = shape["sizes"], shape["dtype"]
    if min(sizes) < 1:
        raise ValueError("a layer has no units.")
    expected: dict[str, list[tuple[int, ...]]] = {
        "weights": [(n_out, n_in) for n_in, n_out in pairwise(sizes)],
        "biases": [(size,) for size in sizes[1:]],
    }
    if shape["layer_norm"]:
        expected["gains"] = expected["shifts"] = expected["biases"][:-1]
    # Every size is borne out by a tensor before the network reserves any memory.
    groups = {
        group: [archive.tensor(f"{group}.{i}", size, dtype) for i, size in enumerate(shapes)]
        for group, shapes in expected.items()
    }
    if sum(name.startswith(_GROUPS) for name in archive.tensors) != sum(map(len, groups.values())):
        raise ValueError("it holds parameters that its network has no place for.")
    return Network.from_parameters(
        **groups,
        activation=shape["activations"],
        output=shape["output"],
        residual=shape["residual"],
    )
