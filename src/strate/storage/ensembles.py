"""An ensemble in the file of its estimator, read and written without scikit-learn."""

import math
from typing import Any

from strate.analysis.diagnosis.findings import Finding, Findings
from strate.archive import Archive
from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.tables.column import Column
from strate.data.tables.dates import FEATURES
from strate.data.tables.notation import DATE_ORDERS, DECIMALS
from strate.data.tables.schema import Schema
from strate.ensembles.encoding import Curves, Encoding, Levels
from strate.ensembles.ensemble import CLASSIFIER, REGRESSOR, Ensemble
from strate.ensembles.teams import Team
from strate.storage.forms import check_array, check_scaling, check_types, count_classes, require
from strate.storage.values import pack_state, unpack_state

RECORDS = (Column, Curves, Encoding, Finding, Findings, Levels, Schema, Standardisation, Team)
FITTED = {
    "classes_": Array,
    "findings_": list[Finding],
    "floor_": float,
    "n_features_in_": int,
    "schema_": Schema,
    "target_scaling_": Standardisation,
    "teams_": list[Team],
}
_HABITS = {"1,234": DECIMALS, "1.234": DECIMALS, "01/02": DATE_ORDERS}


def holds_ensemble(archive: Archive) -> bool:
    return archive.kind == "estimator" and archive.metadata["estimator"] in (CLASSIFIER, REGRESSOR)


def pack_ensemble(ensemble: Ensemble, others: dict[str, Any]) -> Archive:
    """`others` are the estimator's other attributes, such as its arguments."""
    return pack_state(ensemble.estimator, others | ensemble.attributes(), RECORDS)


def unpack_ensemble(archive: Archive) -> tuple[Ensemble, dict[str, Any]]:
    state = unpack_state(archive, RECORDS)
    check_types(state, FITTED)
    ensemble = Ensemble.of(archive.metadata["estimator"], state)
    check_ensemble(ensemble, state["n_features_in_"])
    return ensemble, {name: state[name] for name in state.keys() - ensemble.attributes()}


def check_ensemble(ensemble: Ensemble, n_columns: int) -> None:
    """That its parts fit together, so that no later call trips on them."""
    schema = ensemble.schema
    names = {column.name for column in schema.columns}
    require(len(names) == len(schema.columns) == n_columns, "its columns disagree")
    for column in schema.columns:
        _check_column(column)
    if ensemble.target_scaling is None:
        output, n_outputs = "softmax", count_classes(ensemble.classes)
    else:
        output, n_outputs = "identity", 1
        check_scaling(ensemble.target_scaling, 1)
        require(ensemble.floor < math.inf, "its least prediction is not a number")
    total_share = 0.0
    for team in ensemble.teams:
        _check_encoding(team.encoding, schema)
        ends = {(each.sizes[0], each.sizes[-1], each.output) for each in team.networks}
        wanted = _count_inputs(team.encoding), n_outputs, output
        require(ends == {wanted}, "its networks do not fit its columns and its target")
        check_array("shares", team.shares, "f", (len(team.networks),))
        require(((team.shares >= 0) & (team.shares <= 1.001)).all(), "a share is out of range")
        total_share += team.shares.sum()
    require(abs(total_share - 1) < 0.001, "its networks' shares do not add up to 1")


def _check_column(column: Column) -> None:
    habits = all(way in _HABITS.get(form, ()) for form, way in column.habits.items())
    ranges = all(
        feature in FEATURES and len(ends) == 2 and -math.inf < ends[0] <= ends[1] < math.inf
        for feature, ends in column.ranges.items()
    )
    levels = len(set(column.levels)) == len(column.levels)
    require(habits and ranges and levels, f"column {column.name!r} is wrongly described")


def _check_encoding(encoding: Encoding, schema: Schema) -> None:
    counts = len(encoding.numbers), len(encoding.categories)
    wanted = len(schema.number_names), len(schema.levels)
    require(counts == wanted, "its encodings do not fit its columns")
    for curves in encoding.numbers:
        knots, width = curves.knots, curves.at_gap.size
        check_array("knots", knots, "f", (max(1, knots.size),))
        require((knots[1:] > knots[:-1]).all(), "its knots do not rise")
        check_array("heights", curves.heights, "f", (knots.size, width))
        check_array("inputs for a gap", curves.at_gap, "f", (max(1, width),))
    for table, levels in zip(encoding.categories, schema.levels, strict=True):
        check_array("slots", table.slots, "i", (len(levels) + 1,))
        require(table.slots.min() >= -1, "a slot is out of range")
        check_array("means", table.means, "f", (len(levels) + 1, table.means.shape[-1]))


def _count_inputs(encoding: Encoding) -> int:
    # Not by `sources`, which would take memory in proportion to a slot that lies.
    return sum(curves.at_gap.size for curves in encoding.numbers) + sum(
        table.means.shape[1] + table.n_slots for table in encoding.categories
    )
