"""An estimator as tensors and metadata: all that pickle would keep, and no code."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from strate.archive import Archive
from strate.errors import DataError
from strate.estimators.classifier import MLPClassifier
from strate.estimators.perceptron import Perceptron
from strate.estimators.regressor import MLPRegressor
from strate.estimators.runs import Progress
from strate.estimators.starting import Memory
from strate.estimators.tables import TableClassifier, TableRegressor
from strate.estimators.units import Units
from strate.model import Model
from strate.network import Network
from strate.storage.consistency import check_estimator, check_state
from strate.storage.ensembles import RECORDS
from strate.storage.networks import finite_tensors
from strate.storage.values import pack_state, unpack_state

_TABLES = (TableClassifier, TableRegressor)
#: All but the table estimators have a `network_` once they are fitted.
ESTIMATORS = {kind.__name__: kind for kind in (MLPClassifier, MLPRegressor, Perceptron, *_TABLES)}
_RECORDS = (Memory, Progress, Units, *RECORDS)


def pack_estimator(estimator: Any) -> Archive:
    if type(estimator) in _TABLES:
        check_is_fitted(estimator)
    else:
        finite_tensors(fitted_network(estimator))
    try:
        check_estimator(estimator)
    except (AttributeError, ValueError) as error:  # attributes that were set by hand
        raise DataError(f"This estimator would not load again: {error}") from error
    state = dict(estimator.__getstate__())
    state.pop("_metadata_request", None)  # that is the business of a pipeline
    return pack_state(type(estimator).__name__, state, _RECORDS)


def unpack_estimator(archive: Archive) -> Any:
    name = archive.metadata["estimator"]
    if name not in ESTIMATORS:
        raise ValueError(f"it holds an unknown estimator, {name!r}.")
    state = unpack_state(archive, _RECORDS)
    check_state(ESTIMATORS[name], state)
    estimator = ESTIMATORS[name]()
    estimator.__setstate__(state)
    check_estimator(estimator)
    return estimator


def fitted_network(estimator: Any) -> Network:
    if type(estimator) in _TABLES:
        raise DataError(f"A {type(estimator).__name__} is not one network, but an ensemble.")
    if type(estimator) not in ESTIMATORS.values():
        raise TypeError(
            f"Expected a Network or a Model, or one of Strate's {', '.join(ESTIMATORS)}; got "
            f"{type(estimator)}. strate.from_sklearn makes a Network of scikit-learn's MLP."
        )
    check_is_fitted(estimator)
    network: Network = estimator.network_
    return network


def estimator_as_model(estimator: Any) -> Model:
    """A model that predicts as the estimator does, with any scaling as a step of its own."""
    network, classes = fitted_network(estimator), getattr(estimator, "classes_", None)
    memory: Memory | None = getattr(estimator, "_memory", None)
    units = Units(dtype=network.dtype.name) if memory is None else memory.units
    network = units.unfold(network)
    if classes is not None and network.sizes[-1] == 1:
        if len(classes) == 1:
            raise DataError(f"This classifier has seen one class only, {classes[0]}.")
        network = _with_a_unit_for_each_class(network)
    if classes is not None and classes.dtype.kind in "SMm":
        classes = classes.astype(str)
    classes = classes if network.output == "softmax" else None
    return Model(network, scaling=units.inputs, classes=classes, target_scaling=units.targets)


def _with_a_unit_for_each_class(network: Network) -> Network:
    """The softmax of (0, z) is (1 − σ(z), σ(z))."""
    weights, biases = list(network.weights), list(network.biases)
    for arrays in (weights, biases):
        arrays[-1] = np.concatenate([np.zeros_like(arrays[-1]), arrays[-1]])
    return Network.from_parameters(weights, biases, activation=network.activations)
