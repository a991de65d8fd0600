"""`MLPClassifier`."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from strate.arrays import Array, Rows, is_sparse
from strate.errors import DataError, SettingError
from strate.estimators.base import BaseMLP, steps_by_batches
from strate.estimators.fitting import Fitting
from strate.estimators.labels import Labels
from strate.estimators.rows import read_targets
from strate.estimators.starting import Targets


@dataclass(eq=False, repr=False)
class MLPClassifier(ClassifierMixin, BaseMLP):  # type: ignore[misc]
    """A dense network for classes or sets of labels, in place of scikit-learn's.

    It takes the arguments of `sklearn.neural_network.MLPClassifier` and has its attributes. On
    well-scaled data, the same `random_state` gives the same model. These are added:

    Args:
        activation: May also be "sigmoid", "leaky_relu" or "silu".
        standardize: "auto" trains on standardised columns if any is badly scaled; True always
            does; False never. `coefs_` and `intercepts_` apply to raw data in every case.
        dropout: The chance that a hidden unit is silenced, for each example.
        precision: "bfloat16", for float32 data; see `strate.train`.
        n_jobs: The most threads to use; by default the cores available.
        class_weight: A dict from label to weight, or "balanced".

    Attributes:
        findings_: What `strate.diagnose` found wrong with the last `fit`.
        network_: The trained `Network`, on raw data.
        validation_loss_curve_: One entry for each epoch; None without validation rows.
    """

    _: KW_ONLY
    class_weight: dict[Any, float] | str | None = None

    loss = "log_loss"
    _sparse_labels = False

    @available_if(steps_by_batches)  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> Self:
        """Train for one epoch on these rows. The first call needs every label in `classes`."""
        return self._learn(X, y, sample_weight, streaming=True, classes=classes)

    def predict(self, X: Rows) -> Any:
        """A label for each row or, for a multilabel target, a row of 0s and 1s."""
        outputs = self._outputs(X)
        if self.out_activation_ == "softmax":
            return self.classes_[outputs.argmax(axis=1)]
        chosen = (outputs > 0.5).astype(np.int64)
        if outputs.shape[1] == 1:
            return self.classes_.take(chosen[:, 0], mode="clip")  # there may be only one class
        return csr_array(chosen) if self._sparse_labels else chosen

    def predict_proba(self, X: Rows) -> Array:
        """A column for each of `classes_`."""
        outputs = self._outputs(X)
        return np.concatenate([1 - outputs, outputs], axis=1) if outputs.shape[1] == 1 else outputs

    def predict_log_proba(self, X: Rows) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _read_targets(self, y: Any, fitting: Fitting, weights: Array | None, name: str) -> Targets:
        labels = Labels.of(read_targets(self, y), name)
        if weights is not None and len(weights) != len(labels.codes):
            raise DataError(f"{name} has {len(labels.codes)} rows; expected {len(weights)}.")
        if name == "y":
            self._settle_classes(labels, fitting)
            self._sparse_labels = is_sparse(y)
        if fitting.streaming and isinstance(self.class_weight, str):
            raise SettingError(
                "partial_fit does not see all the rows, so class_weight must be a dict. "
                "sklearn.utils.class_weight.compute_class_weight makes a balanced one."
            )
        labels = labels.among(self.classes_, self._multilabel, name)
        weights, n_classes = labels.weighted(self.class_weight, weights), len(self.classes_)
        if labels.multilabel:
            return Targets(labels.codes, weights, "sigmoid", n_classes)
        output, n_outputs = ("softmax", n_classes) if n_classes > 2 else ("sigmoid", 1)
        return Targets(labels.codes, weights, output, n_outputs, strata=labels.codes)

    def _settle_classes(self, labels: Labels, fitting: Fitting) -> None:
        classes = labels.classes
        if fitting.classes is not None:
            classes = Labels.of(np.ravel(fitting.classes), "classes").classes
        elif fitting.streaming and not fitting.continues:
            raise DataError("classes must be passed on the first call to partial_fit.")
        if not fitting.continues:
            self.classes_, self._multilabel = classes, labels.multilabel
            return
        self._multilabel = self.out_activation_ == "logistic" and self.network_.sizes[-1] > 1
        if classes.tolist() == self.classes_.tolist():
            return
        if not fitting.streaming:
            raise DataError(
                "warm_start can only be used where `y` has the same classes as in the previous "
                f"call to fit. Previously got {self.classes_}, `y` has {classes}."
            )
        if fitting.classes is not None:
            raise DataError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit, was: "
                f"{self.classes_!r}."
            )
