"""`Perceptron` beside scikit-learn's: ten epochs in order on six classes, and prediction."""

import warnings

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import SHAPES, arrays, kind_and_size, sized
from benchmarks.interfaces.models import BOTH

JOBS = {
    **{name: Job(BOTH, calls=3) for name in sized("perceptron-fit")},
    "perceptron-predict-1": Job(BOTH, calls=300),
    "perceptron-predict-large": Job(BOTH, calls=10),
}


def prepare(name: str, library: str, cores: int) -> Task:
    kind, size = kind_and_size(name)
    X, y, _ = arrays(SHAPES.get(size, SHAPES["large"]))
    if library == "Strate":
        from strate import Perceptron

        model = Perceptron(max_iter=10)
    else:
        from sklearn.linear_model import Perceptron

        model = Perceptron(max_iter=10, tol=None, shuffle=False, n_jobs=cores)
    warnings.simplefilter("ignore")
    if kind == "perceptron-fit":
        return lambda: model.fit(X, y)
    model.fit(X[:2000], y[:2000])
    rows = X[:1] if size == "1" else X
    return lambda: model.predict(rows)
