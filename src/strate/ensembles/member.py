"""Training one network of an ensemble."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from strate.arrays import Array
from strate.ensembles.recipe import Style
from strate.errors import DivergenceError
from strate.inputs import Examples
from strate.network import Network
from strate.training.loop import Run
from strate.training.scoring import score
from strate.training.settings import Settings

_ROUNDS, _LONGEST_ROUND = 40, 100
_CHECKS = 20
#: A trial is given up once this many checks in a row are this much worse than its best.
_PATIENCE, _WORSE = 4, 1.15


class Lesson(NamedTuple):
    """What all the networks of a style learn from."""

    style: Style
    examples: Examples
    n_outputs: int
    #: The column that each input comes from.
    sources: Array


class Pace(NamedTuple):
    """How a network's updates are divided into rounds."""

    batch_size: int
    per_round: int
    n_rounds: int
    #: How many different rows it learns from.
    n_rows: int

    @classmethod
    def of(cls, style: Style, n_rows: int, rows_at_once: int | None = None) -> Self:
        """A round visits no more than `rows_at_once`, unless one batch does."""
        batch_size = min(style.batch_size, n_rows)
        per_round = min(math.ceil(style.updates / _ROUNDS), _LONGEST_ROUND)
        if rows_at_once is not None:
            per_round = min(per_round, max(1, rows_at_once // batch_size))
        return cls(batch_size, per_round, round(style.updates / per_round), n_rows)

    @property
    def rows_per_round(self) -> int:
        return self.batch_size * self.per_round

    def checks_after(self, done: int) -> bool:
        """Whether the network is validated after this many rounds. After the last, it is."""
        return (self.n_rounds - done) % math.ceil(self.n_rounds / _CHECKS) == 0


@dataclass
class Switch:
    """Lets the caller stop networks that train in other threads."""

    on: bool = True
    #: For each trial that is under way, by seed: a way to take it as it stands.
    under_way: dict[int, Callable[[], "Trial | None"]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["Switch"], tuple[()]]:
        return Switch, ()  # another process has trials of its own


class Trial(NamedTuple):
    #: As it was when it did best on the rows that it was not trained on.
    network: Network
    #: Its outputs for those rows.
    outputs: Array
    #: Their loss, after each round that was checked.
    losses: dict[int, float]


def train_trial(lesson: Lesson, held_out: Array, seed: int, switch: Switch) -> Trial:
    X, y, weights = lesson.examples
    # Where no class has a row to spare, the same rows serve for both.
    rows = np.delete(np.arange(len(y)), held_out) if len(held_out) < len(y) else held_out
    validation = Examples(X[held_out], y[held_out], None if weights is None else weights[held_out])
    run = MemberRun(lesson, rows, seed)
    n_rounds, losses, lowest = run.pace.n_rounds, dict[int, float](), math.inf
    best = Trial(run.average, np.empty(0), losses)

    def so_far() -> Trial | None:
        if not (n_done := run.history.epochs):
            return None
        loss, _, outputs = score(network := run.average.copy(), validation, threads=1)
        return Trial(network, outputs, {n_done: loss}) if loss < lowest else best

    switch.under_way[seed] = so_far
    for done in range(1, n_rounds + 1):
        if not switch.on:
            return best
        run.run_round()
        if not run.pace.checks_after(done):
            continue
        losses[done], _, outputs = score(run.average, validation, threads=1)
        if losses[done] < lowest:
            best, lowest = Trial(run.average.copy(), outputs, losses), losses[done]
        elif done > n_rounds / 4 and min([*losses.values()][-_PATIENCE:]) > _WORSE * lowest:
            break
    del switch.under_way[seed]
    return best


def train_final(lesson: Lesson, n_rounds: int, seed: int, switch: Switch) -> Network:
    """Train on every row, and stop where the trials did best."""
    run = MemberRun(lesson, np.arange(len(lesson.examples.y)), seed)
    while switch.on and run.history.epochs < n_rounds:
        run.run_round()
    return run.average


def best_round(trials: list[Trial]) -> int:
    """Where the trials' total loss was lowest. One that was given up keeps its last loss."""
    checked = max((trial.losses for trial in trials), key=len)
    curves = [[*trial.losses.values()] for trial in trials]
    total = sum(np.pad(curve, (0, len(checked) - len(curve)), "edge") for curve in curves)
    return [*checked][int(np.argmin(total))]


class MemberRun(Run):
    """Its "epochs" are rounds of a few updates, whatever the length of the table."""

    def __init__(self, lesson: Lesson, rows: Array, seed: int, pace: Pace | None = None) -> None:
        """The `pace` is given if the rows are only a buffer, through which others pass."""
        style = self._style = lesson.style
        pace = self.pace = pace or Pace.of(style, len(rows))
        settings = Settings(
            optimizer=style.optimizer,
            learning_rate=style.learning_rate,
            batch_size=pace.batch_size,
            epochs=pace.n_rounds,
            beta2=Settings.beta2 if style.optimizer == "sgd" else 0.99,
            weight_decay=style.weight_decay if style.optimizer == "adamw" else 0.0,
            dropout=style.dropout,
            schedule="warmup_cosine",
            shuffle=False,
            seed=seed,
            threads=1,
        )
        network = new_network(lesson, seed)
        visits = np.resize(rows, pace.rows_per_round)
        super().__init__(network, lesson.examples, settings, rows=visits)
        if self.examples.weights is not None:
            self.weight_unit = float(self.examples.weights[rows].mean())
        self.average = network.copy()
        self._all_rows, self._queue, self._rng = rows, rows[:0], np.random.default_rng(seed)
        self._sources = lesson.sources
        # Adam moves a useless weight by about √(batch / rows) of the rate. SGD has no such scale.
        self._noise = 0 if style.optimizer == "sgd" else math.sqrt(pace.batch_size / pace.n_rows)

    def arrange(self, epoch: int) -> None:
        super().arrange(epoch)
        self.choose_rows(epoch)

    def choose_rows(self, epoch: int) -> None:
        order = self.trainer.order
        while len(self._queue) < len(order):
            self._queue = np.append(self._queue, self._rng.permutation(self._all_rows))
        order[:], self._queue = self._queue[: len(order)], self._queue[len(order) :]

    def run_round(self) -> None:
        try:
            self.run_epoch()
        except DivergenceError as error:
            rate = self.settings.learning_rate
            message = f"Training diverged with learning rate {rate:g}. Try {rate / 10:g}."
            raise DivergenceError(message, error.history, error.epoch, rate) from None
        self._shrink(self._noise * float(self.rates.sum()))
        self.trainer.refresh()
        average, step = self.average.store.values, 1 - self._style.averaging
        average += (self.network.store.values - average) * max(step, 1 / self.history.epochs)

    def _shrink(self, drift: float) -> None:
        """A lasso on the first layer, so that each unit sees few inputs, as a tree's node does."""
        style, sources, weights = self._style, self._sources, self.network.weights[0].T
        if style.column_shrinkage:
            squares = np.bincount(sources, np.square(weights).mean(axis=1))[sources]
            sizes = np.sqrt(squares / np.bincount(sources)[sources]) + 1e-9
            kept = np.maximum(0, 1 - drift * style.column_shrinkage / sizes)
            weights *= kept.astype(weights.dtype)[:, None]
        sizes = np.abs(weights)
        pull = np.minimum(sizes, drift * style.shrinkage / (1 + sizes / style.spared_from))
        weights -= np.copysign(pull, weights)


def new_network(lesson: Lesson, seed: int) -> Network:
    """It starts close to the best constant, so that stopping early is safe."""
    style, (X, y, weights), n_outputs, _ = lesson
    network = Network(
        [X.shape[1], *style.hidden, n_outputs],
        activation=style.activation,
        output="softmax" if n_outputs > 1 else "identity",
        seed=seed,
    )
    network.weights[0] *= 0.3
    network.weights[-1] *= 0.1
    if n_outputs > 1:
        log_counts = np.log(np.bincount(y, weights, n_outputs) + 0.1)
        network.biases[-1] = log_counts - log_counts.mean()
    return network
