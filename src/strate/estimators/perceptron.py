"""Rosenblatt's perceptron."""

import threading
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y

from strate import options
from strate.analysis.separability import separability
from strate.arrays import Array, Rows
from strate.display import counted
from strate.engine.perceptron import Learner, Points
from strate.engine.threads import share_out
from strate.errors import DataError, InterruptedWarning
from strate.estimators.rows import all_or_nothing, read_rows
from strate.estimators.scores import SHARED_WORK, as_points, unit_scores
from strate.network import Network

#: With no `max_iter`, a unit may read this many values: about a second's work.
_DEFAULT_WORK = 1_000_000_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 10, 1_000_000
#: After this many epochs, it is worth asking whether more can help.
_EPOCHS_BEFORE_TEST = 1_000
_MOST_VALUES_TESTED = 200_000
_ADVICE = {
    False: "No hyperplane separates {}, so no number of epochs will: add features, or use "
    "MLPClassifier.",
    True: "A hyperplane does separate {}, narrowly: raise max_iter, or standardise the columns.",
    None: "strate.separability(X, y) tells whether a hyperplane separates {}; if one does, "
    "raise max_iter.",
}


class Perceptron(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Start at zero, and add `eta0 * (label - prediction) * (1, x)` for each row in turn.

    A score of exactly zero is class 1, that is `classes_[1]`. Training ends after an epoch with
    no mistake, or with a `ConvergenceWarning` that says whether more epochs could help. With
    three classes or more, each has a unit that tells it from the rest.

    Args:
        max_iter: The most epochs. By default, a unit stops at 1,000 if its classes prove not to
            be separable, and otherwise has about a second's work: 10 to 1,000,000 epochs.
        eta0: The step. From a start at zero, it only scales the weights.
        shuffle: Visit the rows in a new order at each epoch.
        random_state: Fixes the shuffles.

    Attributes:
        coef_, intercept_: A row of weights and a bias for each unit.
        converged_: Whether every unit had an epoch with no mistake.
        mistakes_: The count for each epoch, over all units.
        n_corrections_, n_iter_: Its sum and its length.
    """

    def __init__(
        self,
        *,
        max_iter: int | None = None,
        eta0: float = 1.0,
        shuffle: bool = False,
        random_state: Any = None,
    ) -> None:
        self.max_iter = max_iter
        self.eta0 = eta0
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: Rows, y: Any) -> Self:
        """Ctrl-C ends the training with a warning, and keeps what has been learnt."""
        with all_or_nothing(self):
            caution = self._fit(X, y)
        if caution is not None:
            warnings.warn(caution, stacklevel=2)
        return self

    def _fit(self, X: Rows, y: Any) -> Warning | None:
        rate, seed = options.positive("eta0", self.eta0), None
        if self.max_iter is not None:
            options.whole("max_iter", self.max_iter)
        if options.flag("shuffle", self.shuffle):
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        X = read_rows(self, X, reset=True)
        X, y = check_X_y(X, y, accept_sparse=True, ensure_all_finite=False, estimator=self)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise DataError(f"y holds one class, {classes.tolist()[0]!r}; it needs two or more.")
        points = as_points(X)
        positives = [1] if len(classes) == 2 else range(len(classes))
        thetas = np.zeros((len(positives), points.n_columns + 1))
        units = [
            Learner(points, labels == positive, theta, rate, seed)
            for positive, theta in zip(positives, thetas, strict=True)
        ]
        verdicts: dict[Learner, bool | None] = {}

        def learn(unit: Learner, stop: threading.Event) -> None:
            verdicts[unit] = self._learn(unit, X, points, stop)

        try:
            share_out(learn, units, points.work // SHARED_WORK)
            separable = [verdicts[unit] for unit in units]
        except KeyboardInterrupt:
            separable = []
        if not np.isfinite(unit_scores(X, thetas[:, :-1], thetas[:, -1])).all():
            raise DataError("The scores overflowed. Scale X down, or lower eta0.")

        self.classes_, self.coef_, self.intercept_ = classes, thetas[:, :-1], thetas[:, -1]
        self.converged_ = all(unit.converged for unit in units)
        self.n_iter_ = max(len(unit.mistakes) for unit in units)
        self.mistakes_ = np.zeros(self.n_iter_, np.int64)
        for unit in units:
            self.mistakes_[: len(unit.mistakes)] += unit.mistakes
        self.n_corrections_ = int(self.mistakes_.sum())
        if not separable:
            return InterruptedWarning("Interrupted; the perceptron keeps what it learnt.")
        return None if self.converged_ else ConvergenceWarning(self._why_not(units, separable))

    def decision_function(self, X: Rows) -> Array:
        """Each row's score; with three classes or more, a column for each."""
        check_is_fitted(self, "coef_")
        X = read_rows(self, X)
        # They may have been set by hand, and the kernel tests no bounds.
        shapes = np.shape(self.coef_), np.shape(self.intercept_)
        if shapes != ((n_units := len(self.coef_), X.shape[1]), (n_units,)):
            raise DataError(
                f"coef_ must have shape (units, {X.shape[1]}) and intercept_ (units,); "
                f"got {shapes[0]} and {shapes[1]}."
            )
        scores = unit_scores(X, np.asarray(self.coef_, float), np.asarray(self.intercept_, float))
        return scores[:, 0] if n_units == 1 else scores

    def predict(self, X: Rows) -> Array:
        scores = self.decision_function(X)
        chosen = (scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    @property
    def network_(self) -> Network:
        """A new one-layer network with the same scores before its output function."""
        check_is_fitted(self, "coef_")
        return Network.from_parameters([self.coef_], [self.intercept_])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _learn(self, unit: Learner, X: Rows, points: Points, stop: threading.Event) -> bool | None:
        """Train one unit, and say whether its rows are separable, if that is known."""

        def run(last_epoch: int) -> None:
            spell = max(1, points.rows_per_call // points.n_rows)
            while not (unit.converged or stop.is_set()) and len(unit.mistakes) < last_epoch:
                unit.run(min(last_epoch, len(unit.mistakes) + spell))

        affordable = min(max(_DEFAULT_WORK // points.work, _FEWEST_EPOCHS), _MOST_EPOCHS)
        epochs = self.max_iter or affordable
        run(self.max_iter or min(epochs, _EPOCHS_BEFORE_TEST))
        if unit.converged:
            return True
        # The test costs about an epoch for each column, and should not outweigh the training.
        cheap = X.shape[0] * X.shape[1] <= _MOST_VALUES_TESTED and min(X.shape) <= epochs
        separable = separability(X, unit.labels).separable if cheap else None
        if separable is not False:
            run(epochs)
        return separable

    def _why_not(self, units: list[Learner], separable: list[bool | None]) -> str:
        stuck = [index for index, unit in enumerate(units) if not unit.converged]
        left = sum(int(units[index].mistakes[-1]) for index in stuck)
        sentences = [
            f"The perceptron did not converge in {counted(self.n_iter_, 'epoch')}: "
            f"the last still had {counted(left, 'mistake')}."
        ]
        for verdict, advice in _ADVICE.items():
            if among := [index for index in stuck if separable[index] is verdict]:
                names = " or ".join(map(repr, self.classes_[among].tolist()))
                what = "the two classes" if len(units) == 1 else f"class {names} from the rest"
                sentences.append(advice.format(what))
        return " ".join(sentences)
