"""`MLPRegressor`."""

from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if

from strate import options
from strate.arrays import Array, Rows
from strate.estimators.base import BaseMLP, steps_by_batches
from strate.estimators.fitting import Fitting
from strate.estimators.rows import read_targets
from strate.estimators.starting import LOSSES, Targets

_OUTPUTS = {loss: output for output, loss in LOSSES.items()}


@dataclass(eq=False, repr=False)
class _LossFirst:
    """As the last base class, it puts `loss` first among the arguments, as in scikit-learn."""

    loss: str = "squared_error"


@dataclass(eq=False, repr=False)
class MLPRegressor(RegressorMixin, BaseMLP, _LossFirst):  # type: ignore[misc]
    """A dense network for one or several numeric targets, in place of scikit-learn's.

    It takes the arguments of `sklearn.neural_network.MLPRegressor` and has its attributes. On
    well-scaled data, the same `random_state` gives the same model.

    It adds what `strate.MLPClassifier` adds, but for `class_weight`. Here `standardize` covers the
    targets too: predictions are in your units, and the recorded losses in standardised ones.
    """

    @available_if(steps_by_batches)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train for one epoch on these rows."""
        return self._learn(X, y, sample_weight, streaming=True)

    def predict(self, X: Rows) -> Array:
        """A flat array for one target; otherwise a column for each."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def _read_targets(self, y: Any, fitting: Fitting, weights: Array | None, name: str) -> Targets:
        y = read_targets(self, y)
        output = _OUTPUTS[options.choice("loss", self.loss, _OUTPUTS)]
        return Targets(y, weights, output, 1 if y.ndim == 1 else y.shape[1])
