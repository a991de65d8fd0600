"""The data, starting weights and training that several lessons share."""

import math
import random
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import strate

Array: TypeAlias = NDArray[Any]

POINTS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
POINT_NAMES = ("(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)")
XOR = np.array([0, 1, 1, 0])

#: `xor_start` and `descend` as a reader would write them, to open a lesson's code.
XOR_CODE = """
        import random
        import strate

        X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
        descent = dict(optimizer="sgd", learning_rate=1, batch_size=None)

        def start(seed):  # the course's Xavier-uniform draw
            draw, a, b = random.Random(seed).uniform, (6 / 4) ** 0.5, (6 / 3) ** 0.5
            W1 = [[draw(-a, a), draw(-a, a)], [draw(-a, a), draw(-a, a)]]
            W2 = [[draw(-b, b), draw(-b, b)]]
            return strate.Network.from_parameters([W1, W2], [[0, 0], [0]], activation="sigmoid")
"""


class Split(NamedTuple):
    name: str
    X: Array
    y: Array
    X_test: Array
    y_test: Array


def uniform(source: random.Random, bound: float, n_rows: int, n_columns: int) -> Array:
    """The course draws with Python's own generator, row by row."""
    values = [source.uniform(-bound, bound) for _ in range(n_rows * n_columns)]
    return np.reshape(values, (n_rows, n_columns))


def xor_start(seed: int) -> strate.Network:
    source = random.Random(seed)
    weights = [uniform(source, math.sqrt(6 / (2 + n_out)), n_out, 2) for n_out in (2, 1)]
    return strate.Network.from_parameters(weights, [[0, 0], [0]], activation="sigmoid")


def descend(network: strate.Network, updates: int, l2: float = 0.0) -> list[float]:
    """Full-batch descent on XOR with step 1. Returns the loss before each update."""
    return strate.train(
        network,
        POINTS,
        XOR,
        optimizer="sgd",
        learning_rate=1,
        batch_size=None,
        epochs=updates,
        l2=l2,
    ).loss


def outputs(network: strate.Network) -> Array:
    return network.predict_proba(POINTS)[:, 0]


def accuracy(network: strate.Network, X: Array, y: Array) -> float:
    return float((network.predict(X) == y).mean())


def norm(arrays: list[Array]) -> float:
    return math.sqrt(sum((array**2).sum() for array in arrays))


def digits() -> Split:
    """scikit-learn's small digits (E. Alpaydin and C. Kaynak), with a quarter kept for testing."""
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X / 16, y, random_state=0, stratify=y)
    return Split("scikit-learn's 8×8 digits", X, y, X_test, y_test)
