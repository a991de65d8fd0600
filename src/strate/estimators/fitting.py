"""One call of an MLP estimator's `fit` or `partial_fit`, from the user's data to its attributes."""

import math
import warnings
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from strate.analysis.diagnosis import Findings
from strate.arrays import Array, Rows
from strate.errors import DataError, SettingError
from strate.estimators import parameters
from strate.estimators.findings import FindingsWarning, find
from strate.estimators.holdout import hold_out
from strate.estimators.rows import read_rows
from strate.estimators.runs import GradientRun, PenalisedRun, StochasticRun
from strate.estimators.starting import Memory, raw_examples, start_afresh, start_warm
from strate.estimators.weights import sklearn_name
from strate.inputs import Examples, check_weights
from strate.network import Network
from strate.training.history import History
from strate.training.lbfgs import minimise

if TYPE_CHECKING:
    from strate.estimators.base import BaseMLP

_AUTO_BATCH = 200
_EPOCH_RECORDS = (
    "loss_curve_",
    "best_loss_",
    "validation_scores_",
    "best_validation_score_",
    "validation_loss_curve_",
)


class Fitting:
    def __init__(self, mlp: "BaseMLP", *, streaming: bool, classes: Any) -> None:
        parameters.check_parameters(mlp)
        if streaming and mlp.early_stopping:
            raise SettingError("partial_fit does not support early_stopping=True.")
        self.mlp, self.streaming, self.classes = mlp, streaming, classes
        self.continues = hasattr(mlp, "coefs_") and (streaming or mlp.warm_start)
        self._cautions: list[Warning] = []

    def run(
        self, X: Rows, y: Any, sample_weight: Any, given_validation: tuple[Any, Any, Any]
    ) -> tuple[Memory, Network]:
        """Train, and set every fitted attribute but the weights."""
        mlp = self.mlp
        X = read_rows(mlp, X, reset=not self.continues)
        if isinstance(sample_weight, Real):
            sample_weight = np.full(X.shape[0], sample_weight)
        targets = mlp._read_targets(y, self, check_weights(sample_weight, X.shape[0]), "y")
        if self.continues:
            self.network, self.memory, raw = start_warm(mlp, X, targets, streaming=self.streaming)
        else:
            self.network, self.memory, raw = start_afresh(mlp, X, targets)
        examples = self.memory.units.scale(_without_idle_values(raw), self.network.architecture)
        validation = self._read_validation(*given_validation)
        if not self.continues or mlp.solver == "lbfgs":
            for name in _EPOCH_RECORDS:
                mlp.__dict__.pop(name, None)
        mlp.t_ = getattr(mlp, "t_", 0) if self.continues else 0

        rows = np.arange(X.shape[0])
        if mlp.solver == "lbfgs":
            run: PenalisedRun = self._search(examples, rows)
        else:
            if mlp.early_stopping and validation is None:
                fraction = mlp.validation_fraction
                rows, validation = hold_out(examples, targets.strata, fraction, self._seed())
            run = self._descend(examples, rows, validation)
        mlp.n_iter_, mlp.n_layers_ = run.history.epochs, len(self.network.sizes)
        mlp.n_outputs_, mlp.out_activation_ = targets.n_outputs, sklearn_name(targets.output)
        # One call of a stream, or a run cut short, is no ground for a verdict.
        judged = not self.streaming and run.history.stop_reason != "interrupted"
        mlp.findings_ = find(run, getattr(mlp, "feature_names_in_", None)) if judged else Findings()
        if mlp.findings_:
            self._cautions.append(FindingsWarning(str(mlp.findings_)))
        return self.memory, self.memory.units.fold(self.network)

    def warn(self) -> None:
        """Comes last, so that a warning turned into an error does not cost the model."""
        for caution in self._cautions:
            warnings.warn(caution, stacklevel=4)

    def _read_validation(self, X: Rows, y: Any, sample_weight: Any) -> Examples | None:
        if X is None and y is None and sample_weight is None:
            return None
        if X is None or y is None:
            raise DataError("X_val and y_val go together, and sample_weight_val needs both.")
        if self.mlp.solver == "lbfgs":
            raise SettingError("X_val is scored after each epoch: use solver='adam' or 'sgd'.")
        X = read_rows(self.mlp, X, name="X_val")
        weights = check_weights(sample_weight, X.shape[0])
        targets = self.mlp._read_targets(y, self, weights, "y_val")
        raw = raw_examples(self.network, X, targets, suffix="_val")
        return self.memory.units.scale(raw, self.network.architecture, "validation ")

    def _seed(self) -> int:
        # Drawn only when needed, so that other fits use the stream exactly as scikit-learn does.
        if self.memory.seed is None:
            self.memory.seed = int(self.memory.stream.randint(2**31 - 1))
        return self.memory.seed

    def _descend(
        self, examples: Examples, rows: Array, validation: Examples | None
    ) -> StochasticRun:
        mlp, memory = self.mlp, self.memory
        batch_size = _AUTO_BATCH if mlp.batch_size == "auto" else int(mlp.batch_size)
        if mlp.batch_size != "auto" and batch_size > len(rows):
            message = f"Got `batch_size` larger than the sample size: it is clipped to {len(rows)}."
            self._cautions.append(UserWarning(message))
        epochs, seed = 1 if self.streaming else mlp.max_iter, self._seed() if mlp.dropout else 0
        settings = parameters.settings(mlp, min(batch_size, len(rows)), epochs, seed)
        run = StochasticRun(mlp, self.network, examples, settings, validation, rows)
        run.begin(memory.stream, mlp.t_, memory.progress if self.streaming else None)
        history = run.train()
        memory.progress = run.end(keep_order=self.streaming)

        mlp.t_, mlp.loss_ = run.n_seen, run.losses[-1] if run.losses else math.nan
        self._extend("loss_curve_", run.losses)
        self._extend("validation_loss_curve_", history.validation_loss if validation else None)
        self._extend("validation_scores_", run.scores if mlp.early_stopping else None)
        watched = mlp.early_stopping
        mlp.best_loss_ = None if watched else memory.progress.best_loss
        mlp.best_validation_score_ = max(run.scores, default=-math.inf) if watched else None
        if not self.streaming and run.ran_out:
            message = (
                f"Stochastic Optimizer: Maximum iterations ({mlp.max_iter}) reached and the "
                "optimization hasn't converged yet. Raise max_iter or learning_rate_init."
            )
            self._cautions.append(ConvergenceWarning(message))
        return run

    def _search(self, examples: Examples, rows: Array) -> GradientRun:
        mlp = self.mlp
        if mlp.early_stopping:
            self._cautions.append(UserWarning("early_stopping has no effect with solver='lbfgs'."))
        settings = parameters.settings(mlp, len(rows), mlp.max_iter, 0)
        run = GradientRun(mlp, self.network, examples, settings, None, rows)
        mlp.loss_, shortfall = minimise(run, mlp.tol, mlp.max_fun, _show if mlp.verbose else None)
        self.memory.progress = None
        if shortfall:
            message = (
                f"lbfgs failed to converge after {run.history.epochs} iterations ({shortfall}). "
                f"Raise max_iter (now {mlp.max_iter}), max_fun (now {mlp.max_fun}) or tol."
            )
            self._cautions.append(ConvergenceWarning(message))
        return run

    def _extend(self, name: str, values: list[float] | None) -> None:
        """Add to a curve that runs across calls. None says that this call does not keep it."""
        curve = getattr(self.mlp, name, None) or []
        curve += values or []
        setattr(self.mlp, name, None if values is None else curve)


def _without_idle_values(examples: Examples) -> Examples:
    """Rows of no weight keep their places in the batches, as in scikit-learn, but not their values.

    Those might overflow, and zero times infinity is not zero.
    """
    X, y, weights = examples
    if weights is None or weights.all():
        return examples
    rows = np.where(weights > 0, np.arange(len(y)), weights.argmax())
    return Examples(X[rows], y[rows], weights)


def _show(history: History) -> None:
    print(f"Iteration {history.epochs}, loss = {history.loss[-1]:.8f}")
