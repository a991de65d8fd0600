"""`TableClassifier` and `TableRegressor`."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from strate.arrays import Array
from strate.atomic import PathLike
from strate.data.tables.limits import MAX_CLASSES
from strate.data.tables.schema import Selection
from strate.data.tables.table import Table, as_table
from strate.engine.threads import thread_count
from strate.ensembles.ensemble import CLASSIFIER, REGRESSOR, Ensemble
from strate.ensembles.learning import fit_table
from strate.ensembles.orders import Orders, Progress, checked_overrides, draw_seed
from strate.errors import DataError, InterruptedWarning
from strate.estimators.findings import FindingsWarning
from strate.estimators.labels import Labels
from strate.estimators.parameters import threads
from strate.estimators.rows import all_or_nothing, read_targets
from strate.inputs import as_numbers, check_finite, check_weights
from strate.training.checkpoint import Checkpoint

#: The targets as numbers, any classes, and the rows' whole weights.
_Targets = tuple[Array, Array | None, Array | None]


@dataclass(eq=False, repr=False, kw_only=True)
class BaseTable(BaseEstimator):  # type: ignore[misc]
    drop: Selection = None
    categorical: Selection = None
    numeric: Selection = None
    hidden: int | Iterable[int] | None = None
    activation: str | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    dropout: float | None = None
    weight_decay: float | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
        checkpoint: PathLike | Checkpoint | None = None,
    ) -> Self:
        """Learn what each column is, then train the networks.

        `progress` is called, in this thread, with the fraction of the work that is done. Ctrl-C
        keeps the networks that are finished, or else those under way, with a warning.
        If the fit fails, the estimator is left as it was.

        `checkpoint` is a file that keeps each finished network. The same fit again trains only
        the others, and gives the same model as an unbroken fit.
        """
        kept = Checkpoint.at(checkpoint)
        with all_or_nothing(self):
            interrupted = self._fit(X, y, sample_weight, progress or (lambda done: None), kept)
        if interrupted:
            message = "Interrupted; the model keeps what it learnt."
            warnings.warn(message, InterruptedWarning, stacklevel=2)
        if self.findings_:
            warnings.warn(str(self.findings_), FindingsWarning, stacklevel=2)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, progress: Progress, checkpoint: Checkpoint | None
    ) -> bool:
        overrides, n_jobs = checked_overrides(vars(self)), thread_count(threads(self))
        table, y = _read_table(X), read_targets(self, y)
        if y.shape != (len(table),):
            raise DataError(f"y must have one value for each of {len(table)} rows; got {y.shape}.")
        y, classes, weights = self._read_targets(y, check_weights(sample_weight, len(y)))
        seed = draw_seed(check_random_state(self.random_state))
        orders = Orders(overrides, seed, n_jobs, progress, checkpoint, self.random_state is None)
        selections = {"drop": self.drop, "categorical": self.categorical, "numeric": self.numeric}
        ensemble, interrupted = fit_table(table, y, classes, orders, selections, weights)
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(ensemble.attributes())
        return interrupted

    def _read_targets(self, y: Array, weights: Array | None) -> _Targets:
        raise NotImplementedError

    def _answers(self, X: Any) -> Array:
        ensemble, table = ensemble_of(self), as_table(X)
        if not (table.named and self.schema_.named) and table.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Without names, they go by position."
            )
        return ensemble.answers(table, threads(self))


@dataclass(eq=False, repr=False, kw_only=True)
class TableClassifier(ClassifierMixin, BaseTable):  # type: ignore[misc]
    """An ensemble of small networks that predicts a class from a raw table, with nothing to tune.

    X is a pandas or Polars frame, or an array, of numbers, text, booleans, dates and gaps.

    Args:
        drop: Columns to leave out, by name or position.
        categorical, numeric: Columns to read as such, whatever they look like.
        hidden, activation, optimizer, learning_rate, batch_size, epochs, dropout, weight_decay:
            If given, they replace the recipe's choice in every network. See `strate.train`.
        random_state: Fixes the folds, the starting weights and the order of the rows.
        n_jobs: Networks to train at once; by default, one for each core. It never changes the
            result. They run in threads, unless `joblib.parallel_config` names another back end.
        class_weight: "balanced", or a dict from class to weight. It multiplies `sample_weight`.

    Attributes:
        schema_: How each column was understood.
        teams_: The networks, by style, with each one's share in the prediction.
        findings_: What went wrong, if anything did.
    """

    class_weight: Any = None

    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`."""
        return self._answers(X)

    def predict(self, X: Any) -> Array:
        likeliest = self._answers(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _read_targets(self, y: Array, weights: Array | None) -> _Targets:
        try:
            labels = Labels.of(y)
        except DataError as error:
            raise DataError(str(error).replace("MLPRegressor", "TableRegressor")) from None
        classes = labels.classes
        if len(classes) == 1:
            raise DataError(f"y has one class only, {classes[0]}: there is nothing to learn.")
        if len(classes) > MAX_CLASSES:
            raise DataError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}.")
        return labels.codes, classes, labels.weighted(self.class_weight, weights)


@dataclass(eq=False, repr=False, kw_only=True)
class TableRegressor(RegressorMixin, BaseTable):  # type: ignore[misc]
    """An ensemble of small networks that predicts a number from a raw table, with nothing to tune.

    It has the arguments and attributes of `strate.TableClassifier`, but for `class_weight`.
    If no target was negative in training, no prediction is.
    """

    def predict(self, X: Any) -> Array:
        return self._answers(X)[:, 0]

    def _read_targets(self, y: Array, weights: Array | None) -> _Targets:
        y = as_numbers(y, "y").astype(float)
        check_finite(y, "y", y.dtype)
        return y, None, weights


def ensemble_of(estimator: BaseTable) -> Ensemble:
    check_is_fitted(estimator)
    kind = CLASSIFIER if isinstance(estimator, TableClassifier) else REGRESSOR
    return Ensemble.of(kind, vars(estimator))


def _read_table(X: Any) -> Table:
    table = as_table(X)
    if not table.names:
        raise DataError(
            f"X has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required."
        )
    return table
