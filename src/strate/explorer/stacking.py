"""Two layers and their product, on one digit at a time."""

from functools import cache
from typing import Any

import numpy as np

from strate.analysis.stacking import collapse
from strate.explorer import pictures, wire
from strate.lessons.protocol import Split, accuracy, digits
from strate.network import Network
from strate.training import train

WIDTH = 32


@cache
def _trained() -> tuple[Split, Network]:
    data = digits()
    stack = Network([64, WIDTH, 10], activation="identity", init="he_normal", dtype="float64")
    train(stack, data.X, data.y, optimizer="sgd", learning_rate=0.1, epochs=40)
    return data, stack


def compare(digit: Any, relu: Any) -> wire.Reply:
    """ReLU goes between the same two layers, with no new training."""
    data, linear = _trained()
    index = wire.whole("digit", digit, 0, len(data.y_test) - 1)
    activation = "relu" if wire.whole("relu", relu, 0, 1) else "identity"
    stack = Network.from_parameters(linear.weights, linear.biases, activation=activation)
    folded, image = collapse(linear), data.X_test[index : index + 1]
    seen, flat = stack.forward(image), folded.forward(image)

    def summary(network: Network, scores: Any) -> wire.Reply:
        return {
            "scores": scores,
            "answer": scores.argmax(),
            "matrices": [pictures.signed(weights) for weights in network.weights],
            "parameters": network.n_parameters,
            "accuracy": accuracy(network, data.X_test, data.y_test),
        }

    return {
        "count": len(data.y_test),
        "label": data.y_test[index],
        "image": pictures.signed(image.reshape(8, 8)),
        "hidden": pictures.signed(seen.a[0].T, np.abs(seen.z[0]).max()),
        "stack": summary(stack, seen.z[-1][0]),
        "folded": summary(folded, flat.z[-1][0]),
        "reach": np.abs([flat.z[-1], seen.z[-1]]).max(),
        "gap": np.abs(seen.z[-1] - flat.z[-1]).max(),
    }
