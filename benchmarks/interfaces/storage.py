"""Saving, loading and exporting, beside joblib on scikit-learn's model."""

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import SHAPES, Shape, kind_and_size, scratch_folder
from benchmarks.interfaces.models import fitted_mlp, fitted_on_table

_SHAPES = {"small": SHAPES["small"], "large": Shape(200, 1900, (1100, 300))}
_MODELS = (*_SHAPES, "table")
JOBS = {
    f"{step}-{model}": Job(("Strate", *peers), calls=3)
    for step, peers in {"save": ["joblib"], "load": ["joblib"], "onnx": []}.items()
    for model in _MODELS
}


def prepare(name: str, library: str, cores: int) -> Task:
    import joblib

    import strate

    step, size = kind_and_size(name)
    maker, path = "Strate" if library == "Strate" else "scikit-learn", scratch_folder() / "model"
    model = fitted_on_table(maker) if size == "table" else fitted_mlp(maker, _SHAPES[size])
    save, load = (strate.save, strate.load) if library == "Strate" else (joblib.dump, joblib.load)
    save(model, path)
    return {
        "save": lambda: save(model, path),
        "load": lambda: load(path),
        "onnx": lambda: strate.to_onnx(model, path),
    }[step]
