"""What the two MLP estimators have in common."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from strate.arrays import Array, Rows
from strate.engine.threads import at_most
from strate.estimators.fitting import Fitting
from strate.estimators.parameters import MLPParameters, threads
from strate.estimators.rows import all_or_nothing, name_column, read_rows
from strate.estimators.starting import Memory, Targets
from strate.estimators.weights import Link, assemble
from strate.inputs import BadValueError
from strate.network import Network


class BaseMLP(MLPParameters, BaseEstimator):  # type: ignore[misc]
    coefs_: list[Array]
    intercepts_: list[Array]

    # With these defaults, an estimator whose weights were set by hand can predict and train on.
    _memory: Memory | None = None
    _link: Link | None = None
    _stand_in: Link | None = None

    def fit(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: Rows | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> Self:
        """Train from new weights or, with `warm_start`, from the present ones.

        `X_val` and `y_val` are scored after each epoch, and early stopping watches them in place
        of a share of X. If the fit fails, the estimator is left as it was.
        """
        return self._learn(X, y, sample_weight, (X_val, y_val, sample_weight_val))

    @property
    def network_(self) -> Network:
        """The network on raw data. `coefs_` and `intercepts_` are views of its parameters."""
        if not hasattr(self, "coefs_"):
            check_is_fitted(self)
        arrays = [*self.coefs_, *self.intercepts_]
        if self._link is not None and self._link.holds(arrays):
            return self._link.network
        # The arrays are the user's own, and may change again: they are read afresh each time.
        if self._stand_in is None or not self._stand_in.take(arrays):
            self._stand_in = Link.of(self._assemble())
        return self._stand_in.network

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in ("_link", "_stand_in")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "coefs_"):
            self._adopt(self._assemble())

    def _read_targets(self, y: Any, fitting: Fitting, weights: Array | None, name: str) -> Targets:
        raise NotImplementedError

    def _learn(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        validation: tuple[Any, Any, Any] = (None, None, None),
        *,
        streaming: bool = False,
        classes: ArrayLike | None = None,
    ) -> Self:
        with all_or_nothing(self):
            fitting = Fitting(self, streaming=streaming, classes=classes)
            with at_most(threads(self)):
                self._memory, network = fitting.run(X, y, sample_weight, validation)
            self._adopt(network)
        fitting.warn()
        return self

    def _outputs(self, X: Rows) -> Array:
        network = self.network_
        try:
            return network.outputs(read_rows(self, X), threads=threads(self))
        except BadValueError as error:
            name_column(self, error)
            raise

    def _assemble(self) -> Network:
        activation = self.activation if self._memory is None else self._memory.activation
        return assemble(self.coefs_, self.intercepts_, activation, self.out_activation_)

    def _adopt(self, network: Network) -> None:
        self._link, self._stand_in = Link.of(network), None
        views, n_layers = self._link.views, len(network.layers)
        self.coefs_, self.intercepts_ = views[:n_layers], views[n_layers:]


def steps_by_batches(mlp: BaseMLP) -> bool:
    if mlp.solver == "lbfgs":
        raise AttributeError("partial_fit needs solver='adam' or 'sgd'; lbfgs takes all rows.")
    return True
