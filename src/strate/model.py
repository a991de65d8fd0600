"""A network with all that it needs to predict from raw data."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array, Rows, is_sparse
from strate.data.scaling import Pixels, Standardisation
from strate.errors import DataError, SettingError
from strate.inputs import as_numbers, check_finite
from strate.network import Network


class Provenance(NamedTuple):
    """What a model was trained on, so that it is never judged on those rows unawares."""

    #: A digest of the inputs that training was given.
    fingerprint: str
    #: Which of those rows played no part in training or selection.
    held_out: Array
    #: Settings and results, for people to read.
    details: dict[str, Any]


class Model:
    """A network between the user's units and its own. `strate train` saves one.

    Args:
        network: The trained network.
        scaling: How raw inputs become the network's inputs. None passes them as they are.
        classes: The label of each softmax output: text, numbers or booleans. By default 0, 1, ...
        target_scaling: How the targets of a regression were standardised.
        provenance: What the model was trained on.
    """

    def __init__(
        self,
        network: Network,
        *,
        scaling: Pixels | Standardisation | None = None,
        classes: Iterable[Any] | None = None,
        target_scaling: Standardisation | None = None,
        provenance: Provenance | None = None,
    ) -> None:
        n_inputs, n_outputs = network.sizes[0], network.sizes[-1]
        self.network = network
        self.scaling = scaling
        self.target_scaling = target_scaling
        self.provenance = provenance
        self.classes: Array | None = None
        if network.output == "softmax":
            self.classes = _labels(range(n_outputs) if classes is None else classes, n_outputs)
        elif classes is not None:
            raise SettingError(f"classes need a softmax output; this one is {network.output}.")
        if target_scaling is not None and self.task != "regression":
            raise SettingError(f"A {network.output} output takes no target_scaling.")
        for step, width in ((scaling, n_inputs), (target_scaling, n_outputs)):
            if isinstance(step, Standardisation) and len(step.centre) != width:
                raise SettingError(f"A scaling has {len(step.centre)} columns; expected {width}.")

    @property
    def task(self) -> str:
        tasks = {"softmax": "classification", "sigmoid": "multilabel"}
        return tasks.get(self.network.output, "regression")

    def transform(self, X: Rows) -> Rows:
        """Raw rows or images as the network sees them."""
        if is_sparse(X):
            if self.scaling is None:
                return X
            X = X.toarray()
        X = as_numbers(X, "X")
        n_inputs = self.network.sizes[0]
        if X.ndim < 2 or len(X) == 0 or math.prod(X.shape[1:]) != n_inputs:
            raise DataError(
                f"The model takes rows of {n_inputs} input{'s' * (n_inputs > 1)}; the data has "
                f"shape {X.shape}."
            )
        X = X.reshape(len(X), n_inputs)
        if self.scaling is None:
            return X
        check_finite(X, "X", np.dtype(np.float64))
        return self.scaling.apply(X, self.network.dtype)

    def predict(self, X: Rows, *, threads: int | None = None) -> Array:
        """Class labels, or values in the units of the targets."""
        predicted = self.network.predict(self.transform(X), threads=threads)
        if self.classes is not None:
            return np.asarray(self.classes[predicted])
        return self.target_scaling.invert(predicted) if self.target_scaling else predicted

    def predict_proba(self, X: Rows, *, threads: int | None = None) -> Array:
        """Probabilities, one column per output unit, in the order of `classes`."""
        return self.network.predict_proba(self.transform(X), threads=threads)

    def __repr__(self) -> str:
        inputs = {Pixels: "pixels / 255", Standardisation: "standardised inputs"}
        facts = [self.task, inputs[type(self.scaling)] if self.scaling else "unscaled inputs"]
        if self.target_scaling:
            facts.append("standardised targets")
        return f"Model: {', '.join(facts)}\n{self.network!r}"


def _labels(classes: Iterable[Any], count: int) -> Array:
    labels = [label.item() if isinstance(label, np.generic) else label for label in classes]
    for label in labels:
        plain = isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label))
        if not plain:
            raise SettingError(f"A class must be text, a finite number or a boolean: {label!r}.")
    if not len(labels) == len(set(labels)) == count:
        raise SettingError(f"classes must hold {count} different labels, one per output unit.")
    # Left to itself, NumPy would turn mixed labels into text, and very long integers into floats.
    array = np.array(labels, object if len(set(map(type, labels))) > 1 else None)
    rounded = array.dtype.kind == "f" and not isinstance(labels[0], float)
    return np.array(labels, object) if rounded or array.tolist() != labels else array
