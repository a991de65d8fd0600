"""The training loop. Everything in Strate that trains by gradient steps goes through it."""

import math
import time
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from strate import options
from strate.arrays import Array
from strate.engine.step import Step
from strate.engine.threads import thread_count
from strate.errors import InterruptedWarning, SettingError
from strate.inputs import Examples, check_finite
from strate.network import Network
from strate.parameters import Parameters
from strate.training import origins, states
from strate.training.checkpoint import Checkpoint, State
from strate.training.divergence import GrowthWatch, divergence_error, non_finite
from strate.training.history import History
from strate.training.resuming import keeping
from strate.training.scoring import Score, score
from strate.training.settings import Settings

if TYPE_CHECKING:
    from strate.engine.trainer import Trainer

Callback = Callable[[History], object]


class Run:
    """One training of a network, in place.

    A subclass can follow other conventions by replacing `step`, `arrange` and `stop_reason`.
    `rows` are the examples to visit: by default those that count, so that a weight of zero is
    the same as leaving the row out.

    To be checkpointed, a subclass that carries more from one epoch to the next extends `state`
    and `restore`, and one that reads other data replaces `data_origin`.
    """

    #: The mean weight. Dividing by it, not by each batch's own, leaves no bias in small batches.
    weight_unit = 1.0
    #: Multiplies the data's part of the recorded loss.
    loss_factor = 1.0

    def __init__(
        self,
        network: Network,
        examples: Examples,
        settings: Settings,
        validation: Examples | None = None,
        rows: Array | None = None,
    ) -> None:
        network.require_slopes()
        for array in network.parameters:
            check_finite(array, "The network", network.dtype)
        if settings.patience is not None and validation is None:
            raise SettingError("patience watches the validation loss: pass validation=(X, y).")
        if settings.dropout and not network.activations:
            raise SettingError("dropout acts on hidden layers, and this network has none.")
        if settings.precision and network.dtype != np.float32:
            raise SettingError(
                f"precision={settings.precision!r} is for float32, not {network.dtype}."
            )
        self.network, self.settings, self.validation = network, settings, validation
        self.history = History(settings)

        X, y, weights = examples
        if rows is None:
            rows = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
        self.rows = rows
        if weights is not None:
            weights = weights / weights.max()
            self.weight_unit = float(weights[self.rows].mean())
        self.examples = Examples(X, y, weights)
        self.trainer = self._new_trainer()
        self.batch_starts = np.arange(0, len(self.rows), self.trainer.batch_size)
        self.batch_rows = np.diff(self.batch_starts, append=len(self.rows))
        self.rates, self.scales, self.penalties = self.trainer.schedule.T
        self.trainer.shares[:] = self.batch_rows / len(self.rows)
        self._growth = GrowthWatch(network, self.examples)
        self._first_batch_loss = math.nan
        self._best_values: Array | None = None
        #: What `stop_reason` last answered.
        self._ending: str | None = None

    def step(self) -> Step:
        settings = self.settings
        if settings.optimizer == "sgd":
            plain = "momentum" if settings.momentum else "descent"
            method, beta1 = "nesterov" if settings.nesterov else plain, settings.momentum
        else:
            method, beta1 = "adam", settings.beta1
        return Step(
            method,
            beta1,
            settings.beta2,
            settings.epsilon,
            weight_decay=settings.weight_decay,
            penalised=settings.l2 > 0,
            clip_norm=settings.clip_norm,
            dropout=settings.dropout,
            seed=settings.seed % 2**63,
            bfloat16=settings.precision == "bfloat16",
        )

    def arrange(self, epoch: int) -> None:
        """Set the order of the examples, and each batch's rate, scale and penalty."""
        settings, n_batches = self.settings, len(self.rates)
        shuffles = settings.shuffle and n_batches > 1
        first = epoch in (0, self.history.resumed)
        if first or shuffles:
            self.trainer.order[:] = self.rows
        if shuffles:
            self.trainer.shuffle(epoch)
        if first:
            self.rates[:] = settings.learning_rate
            self.scales[:] = 1 / (self.batch_rows * self.weight_unit)
            self.penalties[:] = 2 * settings.l2
        if schedule := settings.schedule_function:
            updates = range(epoch * n_batches, (epoch + 1) * n_batches)
            self.rates[:] = [schedule(each / (settings.epochs * n_batches)) for each in updates]
            if not 0 <= self.rates.min() <= self.rates.max() < math.inf:
                raise SettingError("A schedule must return finite numbers, 0 or more.")
            self.rates *= settings.learning_rate

    def stop_reason(self, validation: Score | None) -> str | None:
        """Why training should end after the epoch just recorded, if it should."""
        history, patience = self.history, self.settings.patience
        if patience is not None and history.epochs - (history.best_epoch or 0) >= patience:
            return "patience"
        return None

    def train(
        self, callback: Callback | None = None, checkpoint: Checkpoint | None = None
    ) -> History:
        with keeping(self, checkpoint) as keep:
            history = self._run_epochs(callback, keep)
        if history.stop_reason == "interrupted":
            message = f"Interrupted in epoch {history.epochs + 1}; the model keeps what it learnt."
            warnings.warn(message, InterruptedWarning, stacklevel=3)
        return history

    def _run_epochs(self, callback: Callback | None, keep: Callable[[bool], None]) -> History:
        history, began = self.history, time.perf_counter() - self.history.seconds
        try:
            reason = self._ending
            while reason is None and history.epochs < self.settings.epochs:
                reason = self._ending = self.stop_reason(self.run_epoch())
                history.seconds = time.perf_counter() - began
                if callback is not None:
                    answer = callback(history)
                    self.trainer.refresh()
                    if answer is True or answer is np.True_:
                        reason = reason or "callback"
                keep(reason is not None or history.epochs == self.settings.epochs)
            history.stop_reason = reason or "completed"
        except KeyboardInterrupt:
            self.trainer.commit()
            history.stop_reason = "interrupted"
        finally:
            history.seconds = time.perf_counter() - began
        if self._best_values is not None:
            self.network.store.values[:] = self._best_values
        return history

    def run_epoch(self) -> Score | None:
        """Train for one epoch and record it. Returns the score on the validation data."""
        history, trainer = self.history, self.trainer
        self.arrange(history.epochs)
        trainer.run_epoch()
        loss = self.epoch_loss()
        finite = math.isfinite(loss) and trainer.commit()
        validation = None
        if finite and self.validation is not None:
            validation = score(self.network, self.validation, self.settings.threads)
        history.loss.append(loss)
        history.learning_rate.append(self.rates.item(0))
        if validation is not None:
            self.record(validation)
        evidence = (
            self._growth.evidence(history.loss, self._first_batch_loss)
            if finite
            else non_finite(loss)
        )
        if evidence:
            history.stop_reason = "diverged"
            raise divergence_error(history, evidence, self.advice(overflowed=not finite))
        return validation

    def advice(self, *, overflowed: bool) -> str:
        """What to try after divergence."""
        return (
            f"Try a smaller learning rate, such as {self.rates[0] / 10:g}; scale inputs and "
            "targets to about unit size; or clip the gradient's norm. The network keeps its last "
            "finite weights."
        )

    def epoch_loss(self) -> float:
        loss, first_batch = self.trainer.mean_losses(self.loss_factor)
        if not self.history.loss:
            self._first_batch_loss = first_batch
        return loss

    def record(self, validation: Score) -> None:
        history = self.history
        best = history.validation_loss[history.best_epoch - 1] if history.best_epoch else math.inf
        history.validation_loss.append(validation.loss)
        if validation.accuracy is not None:
            history.validation_accuracy.append(validation.accuracy)
        if validation.loss < best:
            history.best_epoch = history.epochs
            if self.settings.patience is not None:
                self._best_values = self.network.store.values.copy()

    def data_origin(self) -> dict[str, Any]:
        """Names, each with a value that JSON can hold and that changes if the data does."""
        return origins.of_examples(self.examples, self.validation)

    def state(self) -> State:
        """A copy of all that the next epoch starts from."""
        architecture, best = self.network.architecture, self._best_values
        return {
            "parameters": states.pack_network(self.network),
            "best": None if best is None else states.pack_values(architecture, best),
            "start": self._growth.start.store.arrays(),
            "moments": self.trainer.moments(),
            "updates": self.trainer.n_updates,
            "history": states.pack_history(self.history),
            "first_batch_loss": np.array([self._first_batch_loss]),
            "ending": self._ending,
        }

    def restore(self, state: State) -> None:
        """Take up what `state` gave. The network changes last, when nothing more can fail."""

        def unpack(arrays: list[Array]) -> Parameters:
            return states.unpack_values(self.network.architecture, arrays)

        self.history = states.unpack_history(state["history"], self.settings)
        self.trainer.n_updates = options.whole("updates", state["updates"], least=0)
        self._first_batch_loss = states.unpack_floats(state["first_batch_loss"], 1).item()
        self._ending = None if state["ending"] is None else str(state["ending"])
        self._best_values = None if state["best"] is None else unpack(state["best"]).values
        self._growth.start.store.values[:] = unpack(state["start"]).values
        self.trainer.set_moments([unpack(arrays).arrays() for arrays in state["moments"]])
        self.network.store.values[:] = unpack(state["parameters"]).values
        self.trainer.refresh()

    def _new_trainer(self) -> "Trainer":
        from strate.engine.trainer import Trainer  # importing Strate need not wait for it

        count, threads = len(self.rows), thread_count(self.settings.threads)
        batch_size = min(self.settings.batch_size or count, count)
        return Trainer(self.network.store, *self.examples, count, batch_size, self.step(), threads)
