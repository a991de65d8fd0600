"""What is timed: data, network and settings."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

# Where to look before downloading.
FOLDERS = {
    "mnist": Path(__file__).parents[2] / "shared" / "data" / "mnist",
    "fashion-mnist": Path("/usr/share/datasets/fashion-mnist"),  # Debian's dataset-fashion-mnist
}


class Workload(NamedTuple):
    data: str
    hidden: tuple[int, ...]
    optimizer: str
    batch_size: int
    activation: str = "relu"
    dtype: str = "float32"
    csr: bool = False
    epochs: int = 3

    @property
    def learning_rate(self) -> float:
        return 0.1 if self.optimizer == "sgd" else 0.001


HEADLINE = {
    "sparse": Workload("mnist", (128,), "sgd", 32),
    "default": Workload("fashion-mnist", (100,), "adam", 200),
    "narrow": Workload("normal-32", (64, 64), "adam", 64),
    "wide": Workload("fashion-mnist", (512, 512), "adam", 256),
}
OTHER_SHAPES = {
    "odd-tanh": Workload("normal-57", (91, 37), "adam", 50, "tanh"),
    "deep-silu": Workload("normal-100", (128,) * 4, "adam", 128, "silu"),
    "sigmoid": Workload("mnist", (300, 100), "sgd", 100, "sigmoid"),
    "tiny": Workload("normal-8", (16,), "sgd", 16),
    "large-batch": Workload("normal-200", (200,), "adam", 2000),
    "narrow-float64": HEADLINE["narrow"]._replace(dtype="float64"),
}
ESTIMATORS = {
    **{name: HEADLINE[name] for name in ("sparse", "default", "narrow")},
    "default-float64": HEADLINE["default"]._replace(dtype="float64"),
    "sparse-csr": HEADLINE["sparse"]._replace(csr=True),
    **{
        name: Workload(name, (100,), "adam", 200, dtype="float64", epochs=200)
        for name in ("iris", "wine", "digits")
    },
}
WORKLOADS = HEADLINE | OTHER_SHAPES | ESTIMATORS


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def sizes(self, workload: Workload) -> list[int]:
        return [self.X.shape[1], *workload.hidden, int(self.y.max()) + 1]


def load(workload: Workload) -> Data:
    name = workload.data
    if name.startswith("normal-"):
        X, y, X_test, y_test = _generated(int(name.removeprefix("normal-")))
    else:
        X, y, X_test, y_test = _images(name) if name in FOLDERS else _bundled(name)
    X, X_test = X.astype(workload.dtype, copy=False), X_test.astype(workload.dtype, copy=False)
    if workload.csr:
        from scipy.sparse import csr_array

        X = csr_array(X)
    return Data(X, y.astype(int), X_test, y_test)


def _generated(n_features: int) -> Data:
    """Normal features, in four classes that a random one-hidden-layer network decides."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70_000, n_features))
    hidden = np.tanh(X @ rng.normal(size=(n_features, 16)) / np.sqrt(n_features))
    y = (hidden @ rng.normal(size=(16, 4))).argmax(axis=1)
    return Data(X[:60_000], y[:60_000], X[60_000:], y[60_000:])


def _images(name: str) -> Data:
    from strate.data.sources import open_dataset

    dataset = open_dataset(str(FOLDERS[name]) if FOLDERS[name].is_dir() else name)
    train, test = dataset.read("train"), dataset.read("test")
    return Data(train.X / np.float32(255), train.y, test.X / np.float32(255), test.y)


def _bundled(name: str) -> Data:
    from sklearn import datasets, model_selection, preprocessing

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, X_test, y, y_test = model_selection.train_test_split(X, y, stratify=y, random_state=0)
    scaler = preprocessing.StandardScaler().fit(X)
    return Data(scaler.transform(X), y, scaler.transform(X_test), y_test)
