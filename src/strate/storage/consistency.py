"""Checks that the parts of an estimator fit together, so that no later call trips on them.

A checksum shows that a file is as it was written, not that Strate wrote it. Constructor arguments
are left to `fit`, which checks them as it does a user's.
"""

import math
from typing import Any

import numpy as np

from strate.arrays import Array
from strate.estimators.classifier import MLPClassifier
from strate.estimators.perceptron import Perceptron
from strate.estimators.regressor import MLPRegressor
from strate.estimators.starting import LOSSES, Memory
from strate.estimators.tables import BaseTable, ensemble_of
from strate.network import Network
from strate.storage.ensembles import FITTED, check_ensemble
from strate.storage.forms import check_array, check_scaling, check_types, count_classes, require

_FITTED = FITTED | {
    "_memory": Memory | None,
    "_multilabel": bool,
    "_sparse_labels": bool,
    "feature_names_in_": Array,
    "loss_curve_": list[float] | None,
    "t_": int,
    "validation_loss_curve_": list[float] | None,
    "validation_scores_": list[float] | None,
}


def check_state(kind: type, state: dict[str, Any]) -> None:
    """Before the attributes are set: each is of its type, and none hides a method."""
    for name in state:
        hidden = getattr(kind, name, None)
        if name.startswith("__") or callable(hidden) or isinstance(hidden, property):
            raise ValueError(f"{name!r} is not an attribute that can be stored.")
    check_types(state, _FITTED)


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, BaseTable):
        check_ensemble(ensemble_of(estimator), estimator.n_features_in_)
    elif isinstance(estimator, Perceptron):
        _check_perceptron(estimator)
    else:
        _check_mlp(estimator)
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        check_array("feature_names_in_", names, "OU", (estimator.n_features_in_,))
        require(all(isinstance(name, str) for name in names), "a column's name is not text")


def _check_perceptron(perceptron: Perceptron) -> None:
    require((n_classes := count_classes(perceptron.classes_)) > 1, "it has fewer than two classes")
    n_units = 1 if n_classes == 2 else n_classes
    check_array("coef_", np.asarray(perceptron.coef_), "fiu", (n_units, perceptron.n_features_in_))
    check_array("intercept_", np.asarray(perceptron.intercept_), "fiu", (n_units,))


def _check_mlp(mlp: MLPClassifier | MLPRegressor) -> None:
    network = mlp.network_
    n_inputs, n_outputs = network.sizes[0], network.sizes[-1]
    require(n_inputs == mlp.n_features_in_, "its weights do not fit its number of columns")
    if isinstance(mlp, MLPClassifier):
        counts = (1, 2) if n_outputs == 1 else (n_outputs,)
        require(count_classes(mlp.classes_) in counts, "its weights do not fit its classes")
        require(mlp.out_activation_ in ("logistic", "softmax"), "its output gives no classes")
    else:
        require(network.output in LOSSES, "its output is not that of a regression")
        require(not hasattr(mlp, "classes_"), "a regression has no classes")
    if mlp._memory is not None:
        _check_memory(mlp._memory, network)


def _check_memory(memory: Memory, network: Network) -> None:
    units, progress = memory.units, memory.progress
    require(units.dtype in ("float32", "float64"), "its type for training is unknown")
    require(units.targets is None or network.output in LOSSES, "classes cannot be scaled")
    for scaling, width in ((units.inputs, network.sizes[0]), (units.targets, network.sizes[-1])):
        if scaling is not None:
            check_scaling(scaling, width)
            require(scaling.spread.all(), "a spread is zero")
    if progress is None:
        return
    require(0 <= progress.rate < math.inf, "its learning rate is out of range")
    for moment in (moment for moments in progress.moments for moment in moments):
        check_array("optimiser's state", moment, "f", moment.shape)
    if (order := progress.order) is not None:
        check_array("order of rows", order, "i", (order.size,))
        require((np.sort(order) == np.arange(order.size)).all(), "its order of rows is not one")
