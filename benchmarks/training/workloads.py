"""What is timed: data, network and settings."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# Where to look before downloading.
FOLDERS = {
    "mnist": Path(__file__).parents[3] / "shared" / "data" / "mnist",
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
    dropout: float = 0.0
    #: For Strate alone.
    precision: str | None = None
    #: How many of the training rows to use.
    n_rows: int = 60_000

    @property
    def learning_rate(self) -> float:
        return min(0.1, 0.01 * self.batch_size) if self.optimizer == "sgd" else 0.001


HEADLINE = {
    "sparse": Workload("mnist", (128,), "sgd", 32),
    "default": Workload("fashion-mnist", (100,), "adam", 200),
    "narrow": Workload("normal-32", (64, 64), "adam", 64),
    "wide": Workload("fashion-mnist", (512, 512), "adam", 256),
}
SHAPES = {
    "odd-tanh": Workload("normal-57", (91, 37), "adam", 50, "tanh"),
    "deep-silu": Workload("normal-100", (128,) * 4, "adam", 128, "silu"),
    "sigmoid": Workload("mnist", (300, 100), "sgd", 100, "sigmoid"),
    "tiny": Workload("normal-8", (16,), "sgd", 16),
    "large-batch": Workload("normal-200", (200,), "adam", 2000),
    "batch-4096": Workload("normal-75", (150, 50), "adam", 4096),
    "batch-1": Workload("normal-20", (50,), "sgd", 1, n_rows=5_000),
    "dropout": Workload("normal-100", (256, 256), "adam", 128, dropout=0.3),
    "1000-classes": Workload("clusters-1000", (200,), "adam", 128, n_rows=30_000),
    "100k-columns": Workload("words-100000", (64,), "adam", 200, csr=True, n_rows=10_000),
    "200-epochs": Workload("normal-40", (120, 60), "adam", 100, epochs=200, n_rows=2_000),
    "wide-bfloat16": HEADLINE["wide"]._replace(precision="bfloat16"),
    "narrow-float64": HEADLINE["narrow"]._replace(dtype="float64"),
}
ESTIMATORS = {
    **{f"fit-{name}": HEADLINE[name] for name in ("sparse", "default", "narrow")},
    "fit-default-float64": HEADLINE["default"]._replace(dtype="float64"),
    "fit-sparse-csr": HEADLINE["sparse"]._replace(csr=True),
    **{
        f"fit-{name}": Workload(name, (100,), "adam", 200, dtype="float64", epochs=200)
        for name in ("iris", "wine", "digits")
    },
}
WORKLOADS = HEADLINE | SHAPES | ESTIMATORS


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def sizes(self, workload: Workload) -> list[int]:
        return [self.X.shape[1], *workload.hidden, int(self.y.max()) + 1]


def load(workload: Workload) -> Data:
    name = workload.data
    kind, _, size = name.partition("-")
    if kind in _GENERATORS:
        X, y = _GENERATORS[kind](int(size), np.random.default_rng(0))
        X, y, X_test, y_test = X[:60_000], y[:60_000], X[60_000:], y[60_000:]
    else:
        X, y, X_test, y_test = _images(name) if name in FOLDERS else _bundled(name)
    X, y = X[: workload.n_rows], y[: workload.n_rows]
    X, X_test = X.astype(workload.dtype, copy=False), X_test.astype(workload.dtype, copy=False)
    if workload.csr:
        from scipy.sparse import csr_array

        X = csr_array(X)
    return Data(X, y.astype(int), X_test, y_test)


def _normal(n_features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Normal features, in four classes that a random one-hidden-layer network decides."""
    X = rng.normal(size=(_GENERATED_ROWS, n_features))
    hidden = np.tanh(X @ rng.normal(size=(n_features, 16)) / np.sqrt(n_features))
    return X, (hidden @ rng.normal(size=(16, 4))).argmax(axis=1)


def _clusters(n_classes: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """64 features, scattered round a centre for each class."""
    centres, y = rng.normal(size=(n_classes, 64)), rng.integers(n_classes, size=_GENERATED_ROWS)
    return 0.6 * centres[y] + 0.8 * rng.normal(size=(len(y), 64)), y


def _words(n_words: int, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    """Bags of 60 words drawn by Zipf's law, in four classes that a linear model decides."""
    from scipy.sparse import csr_array

    ranks = (n_words ** rng.random((_GENERATED_ROWS, 60))).astype(int)
    words, starts = rng.permutation(n_words)[ranks].ravel(), np.arange(0, ranks.size + 1, 60)
    X = csr_array((np.full(ranks.size, 0.2), words, starts), (len(ranks), n_words))
    X.sum_duplicates()
    scores = X @ rng.normal(size=(n_words, 4))
    return X, (scores - scores.mean(axis=0)).argmax(axis=1)


_GENERATED_ROWS = 70_000
_GENERATORS = {"normal": _normal, "clusters": _clusters, "words": _words}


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
