"""Training one network of a table estimator."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from strate.arrays import Array
from strate.errors import DivergenceError
from strate.estimators.table_recipe import Style
from strate.inputs import Examples
from strate.network import Network
from strate.training.history import History
from strate.training.loop import Run
from strate.training.scoring import score
from strate.training.settings import Settings

_ROUNDS, _LONGEST_ROUND = 40, 50
_CHECKS = 20


@dataclass
class Switch:
    """Lets the caller stop members that run in other threads."""

    on: bool = True


class Trained(NamedTuple):
    network: Network
    history: History
    #: The rows that it was not trained on, and its outputs for them.
    held_out: Array
    outputs: Array


class MemberRun(Run):
    """Goes by rounds of a few updates in place of epochs, whatever the length of the table."""

    def __init__(
        self, network: Network, examples: Examples, rows: Array, style: Style, seed: int
    ) -> None:
        batch_size = min(style.batch_size, len(rows))
        per_round = min(math.ceil(style.updates / _ROUNDS), _LONGEST_ROUND)
        settings = Settings(
            optimizer=style.optimizer,
            learning_rate=style.learning_rate,
            batch_size=batch_size,
            epochs=round(style.updates / per_round),
            beta2=Settings.beta2 if style.optimizer == "sgd" else 0.99,
            weight_decay=style.weight_decay if style.optimizer == "adamw" else 0.0,
            dropout=style.dropout,
            schedule="warmup_cosine",
            shuffle=False,
            seed=seed,
            threads=1,
        )
        super().__init__(network, examples, settings, rows=np.resize(rows, batch_size * per_round))
        self.weight_unit = (
            1.0 if self.examples.weights is None else self.examples.weights[rows].mean()
        )
        self._all_rows, self._queue, self._rng = rows, rows[:0], np.random.default_rng(seed)
        # Adam moves a useless weight by about √(batch / rows) of the rate. SGD has no such scale.
        noise = 0 if style.optimizer == "sgd" else math.sqrt(batch_size / len(rows))
        self._shrinkage = style.shrinkage * noise

    def arrange(self, epoch: int) -> None:
        super().arrange(epoch)
        order = self.trainer.order
        while len(self._queue) < len(order):
            self._queue = np.append(self._queue, self._rng.permutation(self._all_rows))
        order[:], self._queue = np.split(self._queue, [len(order)])

    def train_to_best(self, validation: Examples, switch: Switch) -> None:
        """Leave the network as it was when it did best on the validation rows."""
        values, n_rounds = self.network.store.values, self.settings.epochs
        best, lowest = values.copy(), math.inf
        for remaining in reversed(range(n_rounds)):
            if not switch.on:
                return
            self.run_epoch()
            self._shrink()
            if remaining % math.ceil(n_rounds / _CHECKS) == 0:
                loss = score(self.network, validation, threads=1).loss
                if loss < lowest:
                    best, lowest = values.copy(), loss
        values[:] = best
        self.history.stop_reason = "completed"

    def _shrink(self) -> None:
        """Pull the first layer's small weights to zero, so that each unit sees few inputs."""
        weights = self.network.weights[0].T
        pull = self._shrinkage * float(self.rates.sum()) / (1 + 10 * np.abs(weights))
        weights -= np.clip(weights, -pull, pull)
        self.trainer.refresh()


def train_member(
    examples: Examples, n_outputs: int, held_out: Array, style: Style, seed: int, switch: Switch
) -> Trained:
    X, y, weights = examples
    rows = np.delete(np.arange(len(y)), held_out)
    if not len(held_out):  # no class has a row to spare
        held_out = rows
    network = Network(
        [X.shape[1], *style.hidden, n_outputs],
        activation=style.activation,
        output="softmax" if n_outputs > 1 else "identity",
        seed=seed,
    )
    # It starts close to the best constant, so that stopping early is safe.
    network.weights[0] *= 0.3
    network.weights[-1] *= 0.1
    if n_outputs > 1:
        log_counts = np.log(np.bincount(y, weights, n_outputs) + 0.1)
        network.biases[-1] = log_counts - log_counts.mean()
    validation = Examples(X[held_out], y[held_out], None if weights is None else weights[held_out])
    run = MemberRun(network, examples, rows, style, seed)
    try:
        run.train_to_best(validation, switch)
    except DivergenceError as error:
        rate = style.learning_rate
        message = f"Training diverged with learning rate {rate:g}. Try {rate / 10:g}."
        raise DivergenceError(message, error.history, error.epoch, rate) from None
    return Trained(network, run.history, held_out, score(network, validation, threads=1).outputs)
