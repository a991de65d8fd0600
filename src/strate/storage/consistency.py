"""Checks that the parts of an estimator fit together, so that no later call trips on them.

A checksum shows that a file is as it was written, not that Strate wrote it. Constructor arguments
are left to `fit`, which checks them as it does a user's.
"""

import math
from typing import Any

import numpy as np

from strate.analysis.diagnosis import Finding
from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.tables.column import Column
from strate.data.tables.dates import FEATURES
from strate.data.tables.notation import DATE_ORDERS, DECIMALS
from strate.data.tables.schema import Schema
from strate.estimators.classifier import MLPClassifier
from strate.estimators.perceptron import Perceptron
from strate.estimators.regressor import MLPRegressor
from strate.estimators.starting import LOSSES, Memory
from strate.estimators.tables.encoding import Encoding
from strate.estimators.tables.ensemble import Team
from strate.estimators.tables.estimator import BaseTable, TableClassifier
from strate.network import Network
from strate.storage.forms import check_array, check_types

_FITTED = {
    "_memory": Memory | None,
    "_multilabel": bool,
    "_sparse_labels": bool,
    "classes_": Array,
    "feature_names_in_": Array,
    "findings_": list[Finding],
    "floor_": float,
    "loss_curve_": list[float] | None,
    "n_features_in_": int,
    "schema_": Schema,
    "t_": int,
    "target_scaling_": Standardisation,
    "teams_": list[Team],
    "validation_loss_curve_": list[float] | None,
    "validation_scores_": list[float] | None,
}
_HABITS = {"1,234": DECIMALS, "1.234": DECIMALS, "01/02": DATE_ORDERS}


def check_state(kind: type, state: dict[str, Any]) -> None:
    """Before the attributes are set: each is of its type, and none hides a method."""
    for name in state:
        hidden = getattr(kind, name, None)
        if name.startswith("__") or callable(hidden) or isinstance(hidden, property):
            raise ValueError(f"{name!r} is not an attribute that can be stored.")
    check_types(state, _FITTED)


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, BaseTable):
        _check_table(estimator)
    elif isinstance(estimator, Perceptron):
        _check_perceptron(estimator)
    else:
        _check_mlp(estimator)
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        check_array("feature_names_in_", names, "OU", (estimator.n_features_in_,))
        _require(all(isinstance(name, str) for name in names), "a column's name is not text")


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(f"{fault}.")


def _count_classes(estimator: Any) -> int:
    classes = estimator.classes_
    check_array("classes_", classes, "biufSUMmO", (classes.size,))
    _require(len(set(classes.tolist())) == len(classes), "a class is there twice")
    return len(classes)


def _check_perceptron(perceptron: Perceptron) -> None:
    _require((n_classes := _count_classes(perceptron)) > 1, "it has fewer than two classes")
    n_units = 1 if n_classes == 2 else n_classes
    check_array("coef_", np.asarray(perceptron.coef_), "fiu", (n_units, perceptron.n_features_in_))
    check_array("intercept_", np.asarray(perceptron.intercept_), "fiu", (n_units,))


def _check_mlp(mlp: MLPClassifier | MLPRegressor) -> None:
    network = mlp.network_
    n_inputs, n_outputs = network.sizes[0], network.sizes[-1]
    _require(n_inputs == mlp.n_features_in_, "its weights do not fit its number of columns")
    if isinstance(mlp, MLPClassifier):
        counts = (1, 2) if n_outputs == 1 else (n_outputs,)
        _require(_count_classes(mlp) in counts, "its weights do not fit its classes")
        _require(mlp.out_activation_ in ("logistic", "softmax"), "its output gives no classes")
    else:
        _require(network.output in LOSSES, "its output is not that of a regression")
        _require(not hasattr(mlp, "classes_"), "a regression has no classes")
    if mlp._memory is not None:
        _check_memory(mlp._memory, network)


def _check_memory(memory: Memory, network: Network) -> None:
    units, progress = memory.units, memory.progress
    _require(units.dtype in ("float32", "float64"), "its type for training is unknown")
    _require(units.targets is None or network.output in LOSSES, "classes cannot be scaled")
    for scaling, width in ((units.inputs, network.sizes[0]), (units.targets, network.sizes[-1])):
        if scaling is not None:
            _check_scaling(scaling, width)
            _require(scaling.spread.all(), "a spread is zero")
    if progress is None:
        return
    _require(0 <= progress.rate < math.inf, "its learning rate is out of range")
    for moment in (moment for moments in progress.moments for moment in moments):
        check_array("optimiser's state", moment, "f", moment.shape)
    if (order := progress.order) is not None:
        check_array("order of rows", order, "i", (order.size,))
        _require((np.sort(order) == np.arange(order.size)).all(), "its order of rows is not one")


def _check_scaling(scaling: Standardisation, width: int) -> None:
    check_array("centre", scaling.centre, "f", (width,))
    check_array("spread", scaling.spread, "f", (width,))


def _check_table(estimator: Any) -> None:
    schema: Schema = estimator.schema_
    names = {column.name for column in schema.columns}
    _require(len(names) == len(schema.columns) == estimator.n_features_in_, "its columns disagree")
    for column in schema.columns:
        _check_column(column)
    if isinstance(estimator, TableClassifier):
        output, n_outputs = "softmax", _count_classes(estimator)
    else:
        output, n_outputs = "identity", 1
        _check_scaling(estimator.target_scaling_, 1)
        _require(estimator.floor_ < math.inf, "its least prediction is not a number")
    total_share = 0.0
    for team in estimator.teams_:
        _check_encoding(team.encoding, schema)
        ends = {(each.sizes[0], each.sizes[-1], each.output) for each in team.networks}
        wanted = _count_inputs(team.encoding), n_outputs, output
        _require(ends == {wanted}, "its networks do not fit its columns and its target")
        check_array("shares", team.shares, "f", (len(team.networks),))
        _require(((team.shares >= 0) & (team.shares <= 1.001)).all(), "a share is out of range")
        total_share += team.shares.sum()
    _require(abs(total_share - 1) < 0.001, "its networks' shares do not add up to 1")


def _check_column(column: Column) -> None:
    habits = all(way in _HABITS.get(form, ()) for form, way in column.habits.items())
    ranges = all(
        feature in FEATURES and len(ends) == 2 and -math.inf < ends[0] <= ends[1] < math.inf
        for feature, ends in column.ranges.items()
    )
    levels = len(set(column.levels)) == len(column.levels)
    _require(habits and ranges and levels, f"column {column.name!r} is wrongly described")


def _check_encoding(encoding: Encoding, schema: Schema) -> None:
    counts = len(encoding.numbers), len(encoding.categories)
    wanted = len(schema.number_names), len(schema.levels)
    _require(counts == wanted, "its encodings do not fit its columns")
    for curves in encoding.numbers:
        knots, width = curves.knots, curves.at_gap.size
        check_array("knots", knots, "f", (max(1, knots.size),))
        _require((knots[1:] > knots[:-1]).all(), "its knots do not rise")
        check_array("heights", curves.heights, "f", (knots.size, width))
        check_array("inputs for a gap", curves.at_gap, "f", (max(1, width),))
    for table, levels in zip(encoding.categories, schema.levels, strict=True):
        check_array("slots", table.slots, "i", (len(levels) + 1,))
        _require(table.slots.min() >= -1, "a slot is out of range")
        check_array("means", table.means, "f", (len(levels) + 1, table.means.shape[-1]))


def _count_inputs(encoding: Encoding) -> int:
    # Not by `sources`, which would take memory in proportion to a slot that lies.
    return sum(curves.at_gap.size for curves in encoding.numbers) + sum(
        table.means.shape[1] + table.n_slots for table in encoding.categories
    )
