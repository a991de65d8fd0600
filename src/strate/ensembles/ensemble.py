"""A trained ensemble: from a table to its answers."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from strate.analysis.diagnosis.findings import Findings
from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.ensembles.teams import Team, blended_outputs
from strate.network import Network

CLASSIFIER, REGRESSOR = "TableClassifier", "TableRegressor"
#: What each estimator holds of its ensemble, with an underscore after each name.
_FIELDS = {
    CLASSIFIER: ("schema", "teams", "findings", "classes"),
    REGRESSOR: ("schema", "teams", "findings", "target_scaling", "floor"),
}


class Ensemble(NamedTuple):
    schema: Schema
    teams: list[Team]
    findings: Findings
    classes: Array | None = None
    #: Of a regression: the networks' targets, and the least prediction.
    target_scaling: Standardisation | None = None
    floor: float = -math.inf

    @classmethod
    def of(cls, estimator: str, attributes: Mapping[str, Any]) -> Self:
        """From the attributes of the estimator that has this name."""
        return cls(**{name: attributes[f"{name}_"] for name in _FIELDS[estimator]})

    @property
    def estimator(self) -> str:
        return REGRESSOR if self.classes is None else CLASSIFIER

    @property
    def networks(self) -> list[Network]:
        return [network for team in self.teams for network in team.networks]

    def attributes(self) -> dict[str, Any]:
        """Those of an estimator that was fitted to this."""
        names = np.array([column.name for column in self.schema.columns], object)
        fitted = {f"{name}_": getattr(self, name) for name in _FIELDS[self.estimator]}
        fitted["n_features_in_"] = len(names)
        return fitted | ({"feature_names_in_": names} if self.schema.named else {})

    def answers(self, table: Table, threads: int | None) -> Array:
        """A probability for each class, or one column of values."""
        outputs = blended_outputs(self.teams, self.schema.read(table), threads)
        if self.target_scaling is None:
            return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))
        return np.asarray(np.maximum(self.target_scaling.invert(outputs), self.floor))


def floor_for(least_target: float) -> float:
    """If no target was negative, no prediction is."""
    return 0.0 if least_target >= 0 else -math.inf
