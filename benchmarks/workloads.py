"""What is timed: data, network and settings."""

from typing import NamedTuple

import numpy as np

EPOCHS = 3


class Workload(NamedTuple):
    data: str
    hidden: tuple[int, ...]
    optimizer: str
    batch_size: int
    activation: str = "relu"
    dtype: str = "float32"

    @property
    def learning_rate(self) -> float:
        return 0.1 if self.optimizer == "sgd" else 0.001


HEADLINE = {
    "sparse": Workload("mnist", (128,), "sgd", 32),
    "default": Workload("fashion-mnist", (100,), "adam", 200),
    "narrow": Workload("normal-32", (64, 64), "adam", 64),
    "wide": Workload("fashion-mnist", (512, 512), "adam", 256),
}
OTHERS = {
    "odd-tanh": Workload("normal-57", (91, 37), "adam", 50, "tanh"),
    "deep-silu": Workload("normal-100", (128,) * 4, "adam", 128, "silu"),
    "sigmoid": Workload("mnist", (300, 100), "sgd", 100, "sigmoid"),
    "tiny": Workload("normal-8", (16,), "sgd", 16),
    "large-batch": Workload("normal-200", (200,), "adam", 2000),
    "float64": Workload("normal-32", (64, 64), "adam", 64, dtype="float64"),
}
WORKLOADS = HEADLINE | OTHERS


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def sizes(self, workload: Workload) -> list[int]:
        return [self.X.shape[1], *workload.hidden, int(self.y.max()) + 1]


def load(workload: Workload) -> Data:
    if workload.data.startswith("normal-"):
        return _generated(int(workload.data.removeprefix("normal-")), workload.dtype)
    return _images(workload.data, workload.dtype)


def _generated(n_features: int, dtype: str) -> Data:
    """Normal features, in four classes that a random one-hidden-layer network decides."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70_000, n_features))
    hidden = np.tanh(X @ rng.normal(size=(n_features, 16)) / np.sqrt(n_features))
    y = (hidden @ rng.normal(size=(16, 4))).argmax(axis=1)
    X = X.astype(dtype)
    return Data(X[:60_000], y[:60_000], X[60_000:], y[60_000:])


def _images(name: str, dtype: str) -> Data:
    import gzip

    folder = {
        "mnist": "../shared/data/mnist",
        "fashion-mnist": "/usr/share/datasets/fashion-mnist",
    }[name]

    def read(n, o):
        return np.frombuffer(gzip.open(f"{folder}/{n}-ubyte.gz").read(), np.uint8, offset=o)

    return Data(
        *[
            a
            for p in ("train", "t10k")
            for a in (
                read(p + "-images-idx3", 16).reshape(-1, 784).astype(dtype) / 255,
                read(p + "-labels-idx1", 8).astype(int),
            )
        ]
    )
