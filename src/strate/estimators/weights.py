"""scikit-learn's `coefs_` and `intercepts_`, and the networks that they stand for."""

import math
import operator
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from strate.arrays import Array
from strate.errors import SettingError
from strate.network import Network


def strate_name(function: str) -> str:
    return "sigmoid" if function == "logistic" else function


def sklearn_name(function: str) -> str:
    return "logistic" if function == "sigmoid" else function


def initialise(network: Network, stream: np.random.RandomState, activation: str) -> None:
    """scikit-learn's starting weights and biases, draw for draw."""
    numerator = 2 if activation == "sigmoid" else 6
    for layer in network.layers:
        bound = math.sqrt(numerator / sum(layer.weights.shape))
        for array in (layer.weights.T, layer.biases):
            array[...] = stream.uniform(-bound, bound, array.shape)


def from_sklearn(mlp: Any) -> Network:
    """A network with a copy of the weights of scikit-learn's fitted MLP classifier or regressor.

    Its outputs follow `mlp.classes_`. Two classes have one unit: the chance of the second.
    """
    if not hasattr(mlp, "hidden_layer_sizes"):
        raise SettingError(
            f"from_sklearn takes an MLPClassifier or an MLPRegressor; got {type(mlp).__name__}. "
            "For a pipeline, pass its last step."
        )
    check_is_fitted(mlp, "coefs_")
    return assemble(mlp.coefs_, mlp.intercepts_, mlp.activation, mlp.out_activation_)


def assemble(coefs: list[Array], intercepts: list[Array], activation: str, output: str) -> Network:
    return Network.from_parameters(
        [np.transpose(matrix) for matrix in coefs],
        intercepts,
        activation=strate_name(activation),
        output=strate_name(output),
    )


class Link(NamedTuple):
    """A network, and the views of it that were handed out as `coefs_` and `intercepts_`."""

    network: Network
    views: list[Array]

    @classmethod
    def of(cls, network: Network) -> Self:
        return cls(network, [*(matrix.T for matrix in network.weights), *network.biases])

    def holds(self, arrays: list[Array]) -> bool:
        return len(arrays) == len(self.views) and all(map(operator.is_, arrays, self.views))

    def take(self, arrays: list[Array]) -> bool:
        """Copy the arrays into the network if they have its shapes and type, and say so."""
        arrays = [np.asarray(array) for array in arrays]
        if [(a.shape, a.dtype) for a in arrays] != [(v.shape, v.dtype) for v in self.views]:
            return False
        for view, array in zip(self.views, arrays, strict=True):
            view[...] = array
        return True
