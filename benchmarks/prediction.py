"""Probabilities from one trained model, through Strate, ONNX Runtime and scikit-learn."""

import tempfile
import warnings
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.contest import Job, Task
from benchmarks.training.workloads import WORKLOADS, load


class Serving(NamedTuple):
    workload: str
    n_rows: int
    #: Whether Strate is called through the estimator, or through its network.
    estimator: bool
    peers: tuple[str, ...]


_SHAPES = ("default", "narrow", "odd-tanh", "wide")
_ONNX, _SKLEARN = ("ONNX Runtime",), ("scikit-learn",)
SERVINGS = {
    **{f"network-1-{name}": Serving(name, 1, False, _ONNX) for name in _SHAPES},
    **{f"estimator-1-{name}": Serving(name, 1, True, _SKLEARN) for name in _SHAPES},
    "estimator-100-default": Serving("default", 100, True, _ONNX + _SKLEARN),
    **{f"estimator-60k-{name}": Serving(name, 60_000, True, _ONNX + _SKLEARN) for name in _SHAPES},
}
JOBS = {
    name: Job(("Strate", *serving.peers), calls=max(3, 2000 // serving.n_rows))
    for name, serving in SERVINGS.items()
}


def prepare(name: str, library: str, cores: int) -> Task:
    """Each call takes other rows, as a server's would."""
    serving = SERVINGS[name]
    workload = WORKLOADS[serving.workload]
    X, y, _, _ = load(workload)
    if library == "scikit-learn":
        from sklearn.neural_network import MLPClassifier
    else:
        from strate import MLPClassifier
    warnings.simplefilter("ignore")
    model = MLPClassifier(workload.hidden, workload.activation, max_iter=1, random_state=0)
    model.fit(X[:10_000], y[:10_000])
    if library == "ONNX Runtime":
        probabilities = _session(model, cores)
    else:
        probabilities = (model if serving.estimator else model.network_).predict_proba
    requests = np.split(X[: max(serving.n_rows, 200)], max(1, 200 // serving.n_rows))
    upcoming = cycle(requests)
    return lambda: probabilities(next(upcoming))


def _session(model: Any, cores: int) -> Callable[[np.ndarray], Any]:
    """It computes the probabilities alone, with all of ONNX Runtime's optimisations."""
    import onnxruntime

    import strate

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    with tempfile.TemporaryDirectory() as folder:
        strate.to_onnx(model.network_, path := Path(folder) / "model.onnx")
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    outputs = ["probabilities"]
    return lambda rows: session.run(outputs, {"X": rows})
