"""Saving, loading and exporting, beside joblib and skops on scikit-learn's model."""

from functools import partial

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import SHAPES, Shape, kind_and_size, scratch_folder
from benchmarks.interfaces.models import fitted_mlp, fitted_on_table

_SHAPES = {"small": SHAPES["small"], "large": Shape(200, 1900, (1100, 300))}
_MODELS = (*_SHAPES, "table")
#: Like Strate, skops loads a model without running code from the file.
_PEERS = ("joblib", "skops")
JOBS = {
    f"{step}-{model}": Job(("Strate", *peers), calls=3)
    for step, peers in {"save": _PEERS, "load": _PEERS, "onnx": ()}.items()
    for model in _MODELS
}


def prepare(name: str, library: str, cores: int) -> Task:
    import joblib
    import skops.io

    import strate

    step, size = kind_and_size(name)
    maker, path = "Strate" if library == "Strate" else "scikit-learn", scratch_folder() / "model"
    model = fitted_on_table(maker) if size == "table" else fitted_mlp(maker, _SHAPES[size])
    save, load = {
        "Strate": (strate.save, strate.load),
        "joblib": (joblib.dump, joblib.load),
        "skops": (skops.io.dump, skops.io.load),
    }[library]
    save(model, path)
    if library == "skops":
        load = partial(load, trusted=skops.io.get_untrusted_types(file=path))
    return {
        "save": lambda: save(model, path),
        "load": lambda: load(path),
        "onnx": lambda: strate.to_onnx(model, path),
    }[step]
