"""An ensemble, with what the command knows about its target and its training."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from strate import archive
from strate.arrays import Array
from strate.data.tables.column import Column
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.display import counted
from strate.ensembles.ensemble import Ensemble
from strate.errors import DataError
from strate.model import Provenance
from strate.storage import unpack
from strate.storage.ensembles import holds_ensemble, pack_ensemble, unpack_ensemble


class TableModel(NamedTuple):
    ensemble: Ensemble
    #: What its estimator would have been given.
    arguments: dict[str, Any]
    #: Its name is blank, and the next three are None, if the estimator was fitted in Python.
    target: Target
    provenance: Provenance | None = None
    #: The best answer that looks at no column.
    constant: Array | None = None
    #: Digests of training rows.
    seen: Array | None = None
    threads: int | None = None

    @property
    def schema(self) -> Schema:
        return self.ensemble.schema

    def answers(self, table: Table) -> Array:
        return self.ensemble.answers(table, self.threads)

    def description(self) -> str:
        networks = self.ensemble.networks
        shapes = dict.fromkeys("-".join(map(str, each.sizes[1:-1])) or "none" for each in networks)
        return (
            f"{counted(len(networks), 'network')} averaged; hidden layers {' or '.join(shapes)}; "
            f"{sum(each.n_parameters for each in networks):,} parameters in all"
        )

    def save(self, path: Path) -> None:
        """As an estimator, so that `strate.load` gives something that takes a frame."""
        others = dict(self.arguments)
        if self.provenance:
            others["provenance_"] = self.provenance._asdict() | {
                "target": asdict(self.target.column),
                "constant": self.constant,
                "seen": self.seen,
                "weights": _digest(self.ensemble),
            }
        archive.write(pack_ensemble(self.ensemble, others), path)


def load_any(path: Path) -> Any:
    """What `strate.load` gives, but a `TableModel` in place of a table estimator."""
    content = archive.read(path)
    with archive.interpreting(path):
        if holds_ensemble(content):
            return _table_model(*unpack_ensemble(content))
    return unpack(content, path)


def load_table_model(file: str, threads: int | None) -> TableModel:
    path = Path(file)
    if not isinstance(loaded := load_any(path), TableModel):
        raise DataError(
            f"{path} was trained on arrays, so it knows no column names. Give it an .npz or .npy "
            "file, or train on the table."
        )
    return loaded._replace(threads=threads)


def _table_model(ensemble: Ensemble, arguments: dict[str, Any]) -> TableModel:
    stored = arguments.pop("provenance_", None)
    # Fitted again in Python, it would still carry the story of its first training.
    if stored is None or stored["weights"] != _digest(ensemble):
        return TableModel(ensemble, arguments, Target(Column("", "number"), ensemble.classes))
    target = Target(Column(**stored["target"]), ensemble.classes)
    if not isinstance(target.column.name, str):
        raise ValueError("its target has no name.")
    held_out, seen = _vector(stored, "held_out", "i"), _vector(stored, "seen", "u")
    constant, n_outputs = _vector(stored, "constant", "f"), target.n_outputs
    if len(constant) != n_outputs or not np.isfinite(constant).all():
        raise ValueError(f"its constant answer should be {counted(n_outputs, 'finite number')}.")
    provenance = Provenance(str(stored["fingerprint"]), held_out, dict(stored["details"]))
    return TableModel(ensemble, arguments, target, provenance, constant, seen)


def _vector(stored: dict[str, Any], name: str, kind: str) -> Array:
    values = stored[name]
    if not isinstance(values, np.ndarray) or values.ndim != 1 or values.dtype.kind != kind:
        raise ValueError(f"the record of its training has {name!r} of the wrong shape or type.")
    return values


def _digest(ensemble: Ensemble) -> str:
    return hashlib.sha256(ensemble.networks[0].weights[0].tobytes()).hexdigest()
