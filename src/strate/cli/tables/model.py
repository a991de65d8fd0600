"""A table estimator, with what the command knows about its target and its training."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from strate.archive import interpreting
from strate.arrays import Array
from strate.data.tables.column import Column
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import Target
from strate.display import counted
from strate.errors import DataError
from strate.model import Provenance
from strate.storage import load, save


class TableModel(NamedTuple):
    #: A fitted `TableClassifier` or `TableRegressor`.
    estimator: Any
    #: Its name is blank, and the others are None, if the estimator was fitted in Python.
    target: Target
    provenance: Provenance | None = None
    #: The best answer that looks at no column.
    constant: Array | None = None
    #: Digests of training rows.
    seen: Array | None = None

    @property
    def schema(self) -> Schema:
        schema: Schema = self.estimator.schema_
        return schema

    def answers(self, table: Table) -> Array:
        """A probability for each class, or one column of values."""
        if self.target.classes is None:
            return np.asarray(self.estimator.predict(table))[:, None]
        return np.asarray(self.estimator.predict_proba(table))

    def networks(self) -> list[Any]:
        return [network for team in self.estimator.teams_ for network in team.networks]

    def description(self) -> str:
        networks = self.networks()
        shapes = dict.fromkeys("-".join(map(str, each.sizes[1:-1])) or "none" for each in networks)
        return (
            f"{counted(len(networks), 'network')} averaged; hidden layers {' or '.join(shapes)}; "
            f"{sum(each.n_parameters for each in networks):,} parameters in all"
        )

    def save(self, path: Path) -> None:
        """As the estimator itself, so that `strate.load` gives something that takes a frame."""
        if self.provenance:
            self.estimator.provenance_ = self.provenance._asdict() | {
                "target": asdict(self.target.column),
                "constant": self.constant,
                "seen": self.seen,
                "weights": _digest(self.estimator),
            }
        save(self.estimator, path)


def is_table_model(loaded: Any) -> bool:
    return hasattr(loaded, "schema_")


def as_table_model(estimator: Any, path: Path) -> TableModel:
    classes = getattr(estimator, "classes_", None)
    stored = getattr(estimator, "provenance_", None)
    with interpreting(path):
        # Fitted again in Python, it would still carry the story of its first training.
        if stored is None or stored["weights"] != _digest(estimator):
            return TableModel(estimator, Target(Column("", "number"), classes))
        return _with_story(estimator, Target(Column(**stored["target"]), classes), stored)


def _with_story(estimator: Any, target: Target, stored: dict[str, Any]) -> TableModel:
    if not isinstance(target.column.name, str):
        raise ValueError("its target has no name.")
    held_out, seen = _vector(stored, "held_out", "i"), _vector(stored, "seen", "u")
    constant, n_outputs = _vector(stored, "constant", "f"), target.n_outputs
    if len(constant) != n_outputs or not np.isfinite(constant).all():
        raise ValueError(f"its constant answer should be {counted(n_outputs, 'finite number')}.")
    provenance = Provenance(str(stored["fingerprint"]), held_out, dict(stored["details"]))
    return TableModel(estimator, target, provenance, constant, seen)


def _vector(stored: dict[str, Any], name: str, kind: str) -> Array:
    values = stored[name]
    if not isinstance(values, np.ndarray) or values.ndim != 1 or values.dtype.kind != kind:
        raise ValueError(f"the record of its training has {name!r} of the wrong shape or type.")
    return values


def load_table_model(file: str, threads: int | None) -> TableModel:
    path = Path(file)
    if not is_table_model(loaded := load(path)):
        raise DataError(
            f"{path} was trained on arrays, so it knows no column names. Give it an .npz or .npy "
            "file, or train on the table."
        )
    return as_table_model(loaded.set_params(n_jobs=threads), path)


def _digest(estimator: Any) -> str:
    return hashlib.sha256(estimator.teams_[0].networks[0].weights[0].tobytes()).hexdigest()
