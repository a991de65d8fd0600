"""The training loop under scikit-learn's conventions."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from strate.arrays import Array
from strate.engine.step import Step
from strate.estimators.parameters import MLPParameters
from strate.inputs import Examples
from strate.network import Network
from strate.training.loop import Run
from strate.training.scoring import Score
from strate.training.settings import Settings

#: Early stopping counts no epoch as bad before this many updates. On a small set an epoch is one
#: update, and ten of those are too few to start learning.
GRACE_UPDATES = 100
_LEAST_ADAPTIVE_RATE = 1e-6


class PenalisedRun(Run):
    """scikit-learn's loss: (Σ weight × loss + alpha × ΣW² / 2) / Σ weight, for each batch."""

    def __init__(
        self,
        mlp: MLPParameters,
        network: Network,
        examples: Examples,
        settings: Settings,
        validation: Examples | None,
        rows: Array,
    ) -> None:
        super().__init__(network, examples, settings, validation, rows)
        self.mlp, self._raw_weights = mlp, examples.weights
        # Squared error is halved. It is averaged over the outputs too, though not its gradient.
        squared = network.output == "identity"
        self.half = 0.5 if squared else 1.0
        self.loss_factor = 1 / network.sizes[-1] if squared else 1.0
        categorical = network.output == "softmax" or (
            network.output == "sigmoid" and network.sizes[-1] == 1
        )
        self._most_loss = -math.log(np.finfo(network.dtype).eps) if categorical else None
        self.trainer.order[:] = rows
        self.weigh_batches()

    def weigh_batches(self) -> None:
        weights = self._raw_weights
        if weights is None:
            self.scales[:] = self.half / self.batch_rows
            self.penalties[:] = self.mlp.alpha / self.batch_rows
            return
        totals = np.add.reduceat(weights[self.trainer.order], self.batch_starts)
        counted = self.batch_rows * (totals > 0)
        totals[totals == 0] = math.inf  # such a batch has no loss and no gradient
        self.scales[:] = self.half * weights.max() / totals
        self.penalties[:] = self.mlp.alpha / totals
        self.trainer.shares[:] = counted / counted.sum()

    def clip_losses(self) -> bool:
        """Count no label's chance as less than the type's epsilon, and say if one was."""
        most, losses, weights = self._most_loss, self.trainer.losses, self.examples.weights
        if most is None or (weights is None and np.maximum.reduce(losses) <= most):
            return False
        limits = most if weights is None else most * weights[self.trainer.order]
        np.minimum(losses, limits, out=losses)
        return True

    def advice(self, *, overflowed: bool) -> str:
        remedies = ["standardize=True"] * (self.mlp.standardize is not True)
        if self.mlp.solver != "lbfgs":
            remedies.insert(0, f"learning_rate_init={self.mlp.learning_rate_init / 10:g}")
        advice = f"Try {' or '.join(remedies or ['another solver'])}."
        # Code written for scikit-learn looks for these words.
        familiar = (
            "Solver produced non-finite parameter weights. The input data may contain large "
            "values and need to be preprocessed. "
        )
        return familiar * overflowed + advice


class GradientRun(PenalisedRun):
    """An epoch leaves the gradient for L-BFGS, and changes nothing."""

    def step(self) -> Step:
        return Step("none", penalised=self.settings.l2 > 0)

    def arrange(self, epoch: int) -> None:
        """The one batch is weighed already, and has no use for an order or a rate."""

    def epoch_loss(self) -> float:
        self.clip_losses()
        return super().epoch_loss()


@dataclass(eq=False)
class Progress:
    """Where the optimiser stands: what `partial_fit` goes on from."""

    #: The options that `rate` comes from. It starts again if one of them changes.
    schedule: tuple[str, str, float, float]
    rate: float
    best_loss: float = math.inf
    bad_epochs: int = 0
    n_updates: int = 0
    #: Each of the optimiser's moments, in the order of `Network.parameters`.
    moments: list[list[Array]] = field(default_factory=list)
    #: The last epoch's order, which the next shuffle starts from.
    order: Array | None = None

    @classmethod
    def start(cls, mlp: MLPParameters) -> "Progress":
        rate = float(mlp.learning_rate_init)
        return cls((mlp.solver, mlp.learning_rate, rate, float(mlp.power_t)), rate)


class StochasticRun(PenalisedRun):
    """SGD and Adam, with scikit-learn's shuffles, schedules and rule for stopping."""

    def begin(self, stream: np.random.RandomState, n_seen: int, earlier: Progress | None) -> None:
        """Call before `train`. `n_seen` counts the rows of all earlier epochs."""
        self._stream, self.n_seen = stream, n_seen
        self.progress = progress = Progress.start(self.mlp)
        #: The history's losses, clipped. Divergence is judged without the clipping.
        self.losses: list[float] = []
        #: Accuracy or R² on the validation rows, for each epoch.
        self.scores: list[float] = []
        if earlier is None:
            return
        if earlier.schedule == progress.schedule:
            progress.rate = earlier.rate
            progress.best_loss, progress.bad_epochs = earlier.best_loss, earlier.bad_epochs
        if self.mlp.shuffle and earlier.order is not None and len(earlier.order) == len(self.rows):
            self.trainer.order[:] = self.rows[earlier.order]
        if self.trainer.fits(earlier.moments):  # unless the solver or a shape has changed
            self.trainer.n_updates = earlier.n_updates
            self.trainer.set_moments(earlier.moments)

    def end(self, *, keep_order: bool) -> Progress:
        progress, trainer = self.progress, self.trainer
        progress.n_updates = trainer.n_updates
        progress.order = trainer.order if keep_order else None
        progress.moments = trainer.moments()
        return progress

    def step(self) -> Step:
        return super().step()._replace(corrects_epsilon=False)

    def arrange(self, epoch: int) -> None:
        if self.mlp.shuffle:
            self._stream.shuffle(self.trainer.order)
        if self.examples.weights is not None:
            self.weigh_batches()
        self.rates.fill(self.progress.rate)

    def record(self, validation: Score) -> None:
        super().record(validation._replace(loss=validation.loss * self.half * self.loss_factor))
        accuracy = validation.accuracy
        self.scores.append(self._r2(validation.outputs) if accuracy is None else accuracy)

    def stop_reason(self, validation: Score | None) -> str | None:
        mlp, progress, history = self.mlp, self.progress, self.history
        schedule = mlp.learning_rate if mlp.solver == "sgd" else "constant"
        self.n_seen += len(self.rows)
        if schedule == "invscaling":
            progress.rate = mlp.learning_rate_init * (self.n_seen + 1.0) ** -mlp.power_t

        self.losses.append(self.epoch_loss() if self.clip_losses() else history.loss[-1])
        loss = (history.validation_loss if mlp.early_stopping else self.losses)[-1]
        learning = mlp.early_stopping and self.trainer.n_updates < GRACE_UPDATES
        bad = loss > progress.best_loss - mlp.tol and not learning
        progress.bad_epochs = progress.bad_epochs + 1 if bad else 0
        progress.best_loss = min(progress.best_loss, loss)
        if mlp.verbose:
            print(f"Iteration {history.epochs}, loss = {self.losses[-1]:.8f}")
            if self.scores:
                print(f"Validation score: {self.scores[-1]:f}")
        if progress.bad_epochs <= mlp.n_iter_no_change:
            return None

        slows = schedule == "adaptive" and progress.rate > _LEAST_ADAPTIVE_RATE
        if slows:
            progress.rate, progress.bad_epochs = progress.rate / 5, 0
        if mlp.verbose:
            print(
                f"{'Validation' if mlp.early_stopping else 'Training'} loss has not fallen by "
                f"tol={mlp.tol:g} for more than {mlp.n_iter_no_change} epochs. "
                + (f"The learning rate is now {progress.rate:g}." if slows else "Stopping.")
            )
        return None if slows else "patience"

    @property
    def ran_out(self) -> bool:
        """Whether the epochs ended while they still paid: under early stopping, in the score."""
        if self.history.stop_reason != "completed":
            return False
        if not self.mlp.early_stopping:
            return True
        return len(self.scores) - 1 - int(np.argmax(self.scores)) <= self.mlp.n_iter_no_change

    def _r2(self, outputs: Array) -> float:
        y, shares, variances = self._validation_spread
        with np.errstate(all="ignore"):
            errors = shares @ np.square(outputs - y)
            return float(np.where(variances > 0, 1 - errors / variances, errors == 0).mean())

    @cached_property
    def _validation_spread(self) -> tuple[Array, Array, Array]:
        assert self.validation is not None
        y, weights = self.validation.y.astype(np.float64), self.validation.weights
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        offsets = y - y[0]  # so that a constant target has a variance of exactly 0
        return y, shares, shares @ np.square(offsets - shares @ offsets)
