"""A model as tensors and metadata: its network, and what stands round it."""

from typing import Any

import numpy as np

from strate.archive import Archive
from strate.arrays import Array
from strate.data.scaling import Pixels, Standardisation
from strate.model import Model, Provenance
from strate.storage.networks import pack_network, unpack_network


def pack_model(model: Model) -> Archive:
    _, metadata, tensors = pack_network(model.network)
    metadata["classes"] = None if model.classes is None else model.classes.tolist()
    metadata["inputs"] = _pack_scaling(model.scaling, "inputs", tensors)
    metadata["targets"] = _pack_scaling(model.target_scaling, "targets", tensors)
    if model.provenance:
        fingerprint, held_out, details = model.provenance
        metadata["provenance"] = {"fingerprint": fingerprint, "details": details}
        tensors["held_out"] = np.asarray(held_out, np.int64)
    return Archive("model", metadata, tensors)


def unpack_model(archive: Archive) -> Model:
    network = unpack_network(archive)
    pixels = archive.metadata["inputs"] == "pixels"
    return Model(
        network,
        scaling=Pixels() if pixels else _unpack_scaling(archive, "inputs", network.sizes[0]),
        classes=archive.metadata["classes"],
        target_scaling=_unpack_scaling(archive, "targets", network.sizes[-1]),
        provenance=_unpack_provenance(archive),
    )


def _pack_scaling(
    scaling: Pixels | Standardisation | None, side: str, tensors: dict[str, Array]
) -> str:
    if not isinstance(scaling, Standardisation):
        return "pixels" if scaling else "unscaled"
    tensors[f"{side}.centre"] = scaling.centre.astype(np.float64)
    tensors[f"{side}.spread"] = scaling.spread.astype(np.float64)
    return "standardised"


def _unpack_scaling(archive: Archive, side: str, width: int) -> Standardisation | None:
    method = archive.metadata[side]
    if method == "unscaled":
        return None
    if method != "standardised":
        raise ValueError(f"its {side} have an unknown scaling, {method!r}.")
    return Standardisation(
        archive.tensor(f"{side}.centre", (width,), "float64"),
        archive.tensor(f"{side}.spread", (width,), "float64"),
    )


def _unpack_provenance(archive: Archive) -> Provenance | None:
    entry: dict[str, Any] | None = archive.metadata.get("provenance")
    if entry is None:
        return None
    held_out = archive.tensor("held_out", (archive.tensors["held_out"].size,), "int64")
    return Provenance(str(entry["fingerprint"]), held_out, dict(entry["details"]))
