"""The other ways to fit, beside scikit-learn's. The score is accuracy or R² on new rows."""

from itertools import cycle

import numpy as np

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import N_CLASSES, SHAPES, arrays, bags, kind_and_size, sized
from benchmarks.interfaces.models import BOTH, home

JOBS = {
    **{name: Job(BOTH) for name in sized("regressor", "lbfgs", "early-stopping", "sweep")},
    **{name: Job(BOTH, calls=10) for name in sized("partial-dense", "partial-csr")},
}
_EPOCHS = {"small": 60, "large": 4}
_RATES = [0.03, 0.01, 0.003, 0.001]
#: The rows of one call of `partial_fit`, and the columns of CSR.
_BATCHES = {"small": 24, "large": 1500}
_WORDS = {"small": 9_000, "large": 60_000}


def prepare(name: str, library: str, cores: int) -> Task:
    kind, size = kind_and_size(name)
    if kind.startswith("partial"):
        return _partial_fit(library, size, csr=kind.endswith("csr"))
    if kind == "sweep":
        return _sweep(library, size, cores)
    shape, regression = SHAPES[size], kind == "regressor"
    train, test = arrays(shape), arrays(shape, seed=1)
    # With so few epochs, neither library stops before the last: they do equal work.
    options = {
        "regressor": {"n_iter_no_change": _EPOCHS[size]},
        "lbfgs": {"solver": "lbfgs", "max_iter": 10 + _EPOCHS[size], "tol": 0},
        "early-stopping": {"early_stopping": True, "n_iter_no_change": _EPOCHS[size]},
    }[kind]
    options.setdefault("max_iter", _EPOCHS[size])
    estimator = home(library).MLPRegressor if regression else home(library).MLPClassifier

    def task():
        model = estimator(hidden_layer_sizes=shape.hidden, random_state=0, **options)
        model.fit(train[0], train[1 + regression])
        return lambda: float(model.score(test[0], test[1 + regression]))

    return task


def _partial_fit(library: str, size: str, csr: bool) -> Task:
    count, shape = _BATCHES[size], SHAPES[size]
    X, y = bags(10 * count, _WORDS[size]) if csr else arrays(shape)[:2]
    batches = cycle([(X[at : at + count], y[at : at + count]) for at in np.arange(10) * count])
    model = home(library).MLPClassifier(30 if csr else shape.hidden, random_state=0)
    model.partial_fit(*next(batches), classes=np.arange(N_CLASSES))
    return lambda: model.partial_fit(*next(batches))


def _sweep(library: str, size: str, cores: int) -> Task:
    """Four rates on one split, with no refit. The score is the best on the validation rows."""
    shape, epochs = SHAPES[size], _EPOCHS[size] // 2
    X, y, _ = arrays(shape)
    cut = len(y) * 4 // 5

    def with_strate():
        import strate

        network = strate.Network([X.shape[1], *shape.hidden, N_CLASSES], output="softmax")
        options = {"optimizer": "adam", "learning_rate": _RATES, "batch_size": 200}
        validation = X[cut:], y[cut:]
        runs = strate.sweep(
            network, X[:cut], y[:cut], validation=validation, epochs=epochs, **options
        )
        return lambda: runs.best.accuracy

    def with_sklearn():
        from sklearn.model_selection import GridSearchCV

        model = home(library).MLPClassifier(shape.hidden, max_iter=epochs, random_state=0)
        split, grid = [np.split(np.arange(len(y)), [cut])], {"learning_rate_init": _RATES}
        search = GridSearchCV(model, grid, cv=split, refit=False, n_jobs=cores).fit(X, y)
        return lambda: float(search.best_score_)

    return with_strate if library == "Strate" else with_sklearn
