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

from strate import options
from strate.arrays import Array
from strate.atomic import PathLike
from strate.data.scaling import Standardisation
from strate.data.tables.limits import MAX_CLASSES
from strate.data.tables.schema import Schema, Selection
from strate.data.tables.table import Table, as_table
from strate.engine.threads import thread_count
from strate.errors import DataError, InterruptedWarning, SettingError
from strate.estimators.findings import FindingsWarning
from strate.estimators.labels import Labels
from strate.estimators.parameters import threads
from strate.estimators.rows import all_or_nothing, read_targets
from strate.estimators.tables.ensemble import blended_outputs
from strate.estimators.tables.findings import find
from strate.estimators.tables.fitting import Progress, TableFitting, origin_of
from strate.estimators.tables.recipe import OVERRIDES, styles_for
from strate.estimators.tables.rows import TrainingRows, distinct_rows, take
from strate.inputs import as_numbers, check_finite, check_weights
from strate.training.checkpoint import Checkpoint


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
        overrides, n_jobs = self._overrides(), thread_count(threads(self))
        table, y = _read_table(X), read_targets(self, y)
        if y.shape != (len(table),):
            raise DataError(f"y must have one value for each of {len(table)} rows; got {y.shape}.")
        y, weights = self._read_targets(y, check_weights(sample_weight, len(y)))
        if weights is None:
            weights = np.ones(len(y))
        elif len(counted := np.flatnonzero(weights)) < len(y):
            table, y, weights = table.take(counted), y[counted], weights[counted]
        if len(y) < 2:
            raise DataError("There is 1 sample to learn from, and it takes two rows or more.")
        self.schema_ = Schema.learn(
            table, drop=self.drop, categorical=self.categorical, numeric=self.numeric
        )
        columns = self.schema_.read(table)
        kept, weights = distinct_rows(columns, y, weights / 2.0 ** np.frexp(weights.max())[1])
        columns, (y, n_outputs) = take(columns, kept), self._for_networks(y[kept])
        n_levels = [len(levels) for levels in self.schema_.levels]
        rows = TrainingRows(columns, n_levels, y, weights / weights.mean(), n_outputs)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        styles = styles_for(len(y), overrides)
        if checkpoint:
            seed = checkpoint.seed(seed) if self.random_state is None else seed
            checkpoint.claim("a table's ensemble", overrides | {"seed": seed} | origin_of(rows))
        fitting = TableFitting(rows, seed, n_jobs, progress, checkpoint)
        self.teams_ = fitting.run(styles)
        self.findings_ = find(fitting, list(overrides))
        self.n_features_in_ = len(table.names)
        self.__dict__.pop("feature_names_in_", None)
        if table.named:
            self.feature_names_in_ = np.array(table.names, object)
        return fitting.interrupted

    def _read_targets(self, y: Array, weights: Array | None) -> tuple[Array, Array | None]:
        """The targets as numbers, and the rows' whole weights."""
        raise NotImplementedError

    def _for_networks(self, y: Array) -> tuple[Array, int]:
        """The targets as the engine takes them, and the number of output units."""
        raise NotImplementedError

    def _overrides(self) -> dict[str, Any]:
        given = {name: value for name in OVERRIDES if (value := getattr(self, name)) is not None}
        for name in given.keys() & {"batch_size", "epochs"}:
            options.whole(name, given[name])
        if "hidden" in given:
            widths = self.hidden if isinstance(self.hidden, Iterable) else [self.hidden]
            given["hidden"] = tuple(options.whole("Each hidden width", each) for each in widths)
        if "weight_decay" in given and given.get("optimizer", "adamw") != "adamw":
            raise SettingError("weight_decay is for optimizer='adamw'.")
        if given.get("hidden") == () and "activation" in given:
            raise SettingError("activation acts on hidden layers, and hidden=() has none.")
        return given

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        table = as_table(X)
        if not (table.named and self.schema_.named) and table.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Without names, they go by position."
            )
        return blended_outputs(self.teams_, self.schema_.read(table), threads(self))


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
        outputs = self._outputs(X)
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> Array:
        likeliest = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _read_targets(self, y: Array, weights: Array | None) -> tuple[Array, Array | None]:
        try:
            labels = Labels.of(y)
        except DataError as error:
            raise DataError(str(error).replace("MLPRegressor", "TableRegressor")) from None
        self.classes_ = labels.classes
        if len(self.classes_) == 1:
            raise DataError(f"y has one class only, {self.classes_[0]}: there is nothing to learn.")
        if len(self.classes_) > MAX_CLASSES:
            raise DataError(f"y has {len(self.classes_):,} classes; the limit is {MAX_CLASSES:,}.")
        return labels.codes, labels.weighted(self.class_weight, weights)

    def _for_networks(self, y: Array) -> tuple[Array, int]:
        return y.astype(np.int32), len(self.classes_)


@dataclass(eq=False, repr=False, kw_only=True)
class TableRegressor(RegressorMixin, BaseTable):  # type: ignore[misc]
    """An ensemble of small networks that predicts a number from a raw table, with nothing to tune.

    It has the arguments and attributes of `strate.TableClassifier`, but for `class_weight`.
    If no target was negative in training, no prediction is.
    """

    def predict(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return np.asarray(np.maximum(self.target_scaling_.invert(outputs)[:, 0], self.floor_))

    def _read_targets(self, y: Array, weights: Array | None) -> tuple[Array, Array | None]:
        y = as_numbers(y, "y").astype(float)
        check_finite(y, "y", y.dtype)
        return y, weights

    def _for_networks(self, y: Array) -> tuple[Array, int]:
        self.floor_ = 0.0 if y.min() >= 0 else -np.inf
        self.target_scaling_ = Standardisation.fit(y[:, None], keep_zeros=False)
        return self.target_scaling_.apply(y[:, None], np.float32), 1


def _read_table(X: Any) -> Table:
    table = as_table(X)
    if not table.names:
        raise DataError(
            f"X has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required."
        )
    return table
