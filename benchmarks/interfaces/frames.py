"""`TableClassifier.predict_proba` on a pandas frame, beside a scikit-learn pipeline."""

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import orders
from benchmarks.interfaces.models import BOTH, fitted_on_table

_ROWS = {"frame-1": 1, "frame-50k": 50_000}
JOBS = {name: Job(BOTH, calls=30 if count == 1 else 1) for name, count in _ROWS.items()}


def prepare(name: str, library: str, cores: int) -> Task:
    model, rows = fitted_on_table(library), orders(50_000).drop(columns="outcome")[: _ROWS[name]]
    return lambda: model.predict_proba(rows)
