"""What a `with_` module gives: `prepare(workload, data, cores)`, which returns a `Fit`.

`prepare` does what the timing leaves out. It returns None if its library cannot do the work.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.contest import Task
from benchmarks.training.workloads import Data

#: Gives the classes of some rows.
Predict = Callable[[np.ndarray], np.ndarray]
#: Trains a new model.
Fit = Callable[[], Predict]


def scored(fit: Fit | None, data: Data) -> Task | None:
    def task() -> Callable[[], float]:
        predict = fit()
        return lambda: float((predict(data.X_test) == data.y_test).mean())

    return fit and task


def padded_lists(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each CSR row's columns and values, padded with zeros: the form that embeddings take."""
    lengths = np.diff(X.indptr)
    filled = np.arange(lengths.max()) < lengths[:, None]
    columns, values = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, X.dtype)
    columns[filled], values[filled] = X.indices, X.data
    return columns, values
