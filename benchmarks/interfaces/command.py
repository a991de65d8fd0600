"""`strate train`, `predict` and `evaluate`, beside a script of pandas and scikit-learn."""

import json
from pathlib import Path

import numpy as np

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import (
    SHAPES,
    Shape,
    arrays,
    kind_and_size,
    orders,
    scratch_folder,
    sized,
)
from benchmarks.interfaces.models import BOTH
from benchmarks.interfaces.processes import python

_KINDS = [f"{step}-{form}" for form in ("npz", "csv") for step in ("train", "predict", "evaluate")]
JOBS = {name: Job(BOTH) for name in sized(*_KINDS)}
#: At either size these are mostly start-up, so by default each step has one size.
ON_REQUEST = ["predict-npz-small", "predict-csv-small", "evaluate-npz-large", "evaluate-csv-large"]
_EPOCHS = {"small": 100, "large": 10}
_SCRIPT = Path(__file__).with_name("script.py")


def prepare(name: str, library: str, cores: int) -> Task:
    kind, size = kind_and_size(name)
    step, form = kind.split("-")
    folder, shape = scratch_folder(), SHAPES[size]
    data, model, out = _write(folder / f"data.{form}", shape), folder / "model", folder / "out.csv"
    if step == "train":
        arguments = _training(library, data, model, _EPOCHS[size], shape)
    else:
        past = _write(folder / f"past.{form}", shape._replace(n_rows=2000), seed=1)
        python(*_training(library, past, model, 3, shape))
        if library == "Strate":
            output = ["--out", out] if step == "predict" else ["--json"]
            arguments = ["-m", "strate", step, model, data, *output]
        else:
            arguments = [_SCRIPT, step, data, model, *[out] * (step == "predict")]

    def task():
        printed = python(*arguments)
        return (lambda: json.loads(printed)["metrics"]["accuracy"]) if step == "train" else None

    return task


def _write(path: Path, shape: Shape, seed: int = 0) -> Path:
    if path.suffix == ".csv":
        orders(shape.n_rows).to_csv(path, index=False)
    else:
        X, y, _ = arrays(shape, seed)
        np.savez(path, X=X, y=y)
    return path


def _training(library: str, data: Path, model: Path, epochs: int, shape: Shape) -> list[object]:
    """On a table each keeps its own networks: an ensemble, and one layer of 100 units."""
    is_table = data.suffix == ".csv"
    hidden = "100" if is_table else ",".join(map(str, shape.hidden))
    if library != "Strate":
        return [_SCRIPT, "train", data, model, epochs, hidden]
    flags = ["--target", "outcome"] if is_table else ["--hidden", hidden, "--batch-size", 200]
    return ["-m", "strate", "train", data, "--out", model, "--epochs", epochs, "--json", *flags]
