"""A sample made ready for a network: features, a split, and scaling for a user's units."""

from collections.abc import Callable, Sequence

import numpy as np

from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.splits import set_aside
from strate.explorer.limits import Refusal
from strate.explorer.playground.samples import Sample
from strate.model import Model
from strate.network import Network

#: How each is written, and computed, from the first two columns.
FEATURES: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "x1": ("{0}", lambda x: x[:, 0]),
    "x2": ("{1}", lambda x: x[:, 1]),
    "x1x1": ("{0}²", lambda x: x[:, 0] ** 2),
    "x2x2": ("{1}²", lambda x: x[:, 1] ** 2),
    "x1x2": ("{0}·{1}", lambda x: x[:, 0] * x[:, 1]),
    "sinx1": ("sin π{0}", lambda x: np.sin(np.pi * x[:, 0])),
    "sinx2": ("sin π{1}", lambda x: np.sin(np.pi * x[:, 1])),
}


class Problem:
    """`train` and `test` are each (X, y). Columns after the second are inputs as they stand."""

    def __init__(self, sample: Sample, *, features: Sequence[str], test: float) -> None:
        self.sample, flat = sample, len(sample.names) == 1
        self.features = [name for name in features if not (flat and "x2" in name)]
        if not self.features:
            raise Refusal("features")
        self.names = [FEATURES[name][0].format(*sample.names) for name in self.features]
        self.names += sample.names[2:]

        y, regression = sample.y, sample.classes is None
        count = max(1, round(test * len(y)))
        strata = np.zeros(len(y)) if regression else y
        self.train_rows, self.test_rows = set_aside(strata, count, np.random.default_rng(0))
        if not len(self.test_rows):
            raise Refusal("no_test")
        self.scaling = self.target_scaling = None
        if sample.uploaded:
            known = self._features(sample.points[self.train_rows])
            self.scaling = Standardisation.fit(known, keep_zeros=False)
        if sample.uploaded and regression:
            self.target_scaling = Standardisation.fit(y[self.train_rows, None], keep_zeros=False)
            y = self.target_scaling.apply(y[:, None], float)[:, 0]
        X = self.inputs(sample.points)
        self.train, self.test = ((X[rows], y[rows]) for rows in (self.train_rows, self.test_rows))

        if sample.classes is None:
            self.output, self.n_outputs = "identity", 1
        elif len(sample.classes) == 2 and not sample.uploaded:
            self.output, self.n_outputs = "sigmoid", 1
        else:  # a saved model keeps its labels only with a unit for each
            self.output, self.n_outputs = "softmax", len(sample.classes)

    def inputs(self, points: Array) -> Array:
        X = self._features(points)
        return self.scaling.apply(X, float) if self.scaling else X

    def model(self, network: Network) -> Model:
        """It takes the features in `names`, in the sample's own units."""
        classes = self.sample.classes if self.output == "softmax" else None
        return Model(
            network, scaling=self.scaling, classes=classes, target_scaling=self.target_scaling
        )

    def _features(self, points: Array) -> Array:
        made = [FEATURES[name][1](points) for name in self.features]
        return np.column_stack([*made, points[:, 2:]])
