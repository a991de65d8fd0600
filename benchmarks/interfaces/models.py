"""The same models from either library."""

import warnings
from importlib import import_module
from types import ModuleType
from typing import Any

from benchmarks.interfaces.inputs import Shape, arrays, orders
from benchmarks.training.estimators import HOMES

BOTH = tuple(HOMES)


def home(library: str) -> ModuleType:
    """Where its MLP estimators are. The runs are short on purpose, so warnings are silenced."""
    module = import_module(HOMES[library])
    warnings.simplefilter("ignore")
    return module


def fitted_mlp(library: str, shape: Shape) -> Any:
    X, y, _ = arrays(shape)
    return home(library).MLPClassifier(shape.hidden, max_iter=2, random_state=0).fit(X, y)


def fitted_on_table(library: str) -> Any:
    """Strate's ensemble, or scikit-learn's one network behind its column transformers."""
    from benchmarks.tables.models import sklearn_mlp, table

    X = orders(3000)
    y = X.pop("outcome")
    if library == "Strate":
        model = table(X, True, 0).set_params(epochs=3)
    else:
        model = sklearn_mlp(X, True, 0).set_params(mlpclassifier__max_iter=3)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X, y)
