"""Generated inputs, the same in every process."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Shape(NamedTuple):
    n_rows: int
    n_features: int
    hidden: tuple[int, ...]


SHAPES = {"small": Shape(700, 13, (45,)), "large": Shape(23_000, 170, (140, 70))}
N_CLASSES = 6


def sized(*kinds: str) -> Iterable[str]:
    """The names of the jobs: each kind at each size."""
    return (f"{kind}-{size}" for kind in kinds for size in SHAPES)


def kind_and_size(name: str) -> tuple[str, str]:
    kind, _, size = name.rpartition("-")
    return kind, size


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="strate-bench-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def arrays(shape: Shape, seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Normal features in float32, with a class and a number. Another seed draws other rows."""
    rule = np.random.default_rng(81)
    X = np.random.default_rng(seed).standard_normal(shape[:2], np.float32)
    hidden = np.tanh(X @ rule.normal(size=(shape.n_features, 12)) / np.sqrt(shape.n_features))
    scores = hidden @ rule.normal(size=(12, N_CLASSES))
    return X, scores.argmax(axis=1), (scores[:, 0] / scores[:, 0].std()).astype(np.float32)


def bags(n_rows: int, n_words: int) -> tuple[Any, np.ndarray]:
    """CSR rows of 35 words drawn by Zipf's law, with classes that a linear model decides."""
    from scipy.sparse import coo_array

    rng = np.random.default_rng(82)
    rows = np.arange(n_rows, dtype=np.int32).repeat(35)
    words = (n_words ** rng.random(len(rows))).astype(np.int32)
    X = coo_array((np.full(len(rows), 0.2, np.float32), (rows, words)), (n_rows, n_words)).tocsr()
    return X, (X @ rng.normal(size=(n_words, N_CLASSES))).argmax(axis=1)


def orders(n_rows: int) -> Any:
    """A pandas frame: nine numbers, some with gaps, three categories, and the target `outcome`."""
    import pandas as pd

    rng = np.random.default_rng(83)
    numbers = rng.normal(size=(n_rows, 7)).round(4)
    odds = numbers[:, 0] * numbers[:, 1] + np.sin(2 * numbers[:, 2]) + 0.3 * rng.normal(size=n_rows)
    numbers[:, 4:][rng.random((n_rows, 3)) < 0.07] = np.nan
    frame = pd.DataFrame(numbers).add_prefix("measure ")
    frame["price"], frame["items"] = rng.lognormal(3, size=n_rows).round(2), rng.poisson(4, n_rows)
    for name, n_levels in {"channel": 3, "region": 17, "product": 240}.items():
        codes = (n_levels * rng.random(n_rows) ** 2).astype(int)
        frame[name] = np.array([f"{name} {level}" for level in range(n_levels)])[codes]
        odds += 0.5 * rng.normal(size=n_levels)[codes]
    outcomes = np.array(["returned", "kept", "reordered"])
    return frame.assign(outcome=outcomes[np.digitize(odds, np.quantile(odds, [0.2, 0.7]))])
