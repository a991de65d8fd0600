"""What is known of a run. Costly measures are taken only if a check asks for them."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from strate.analysis.diagnosis.fit import Fit
from strate.analysis.diagnosis.rates import Rate
from strate.analysis.diagnosis.sampling import draw
from strate.analysis.flow import GradientFlow, gradient_flow
from strate.arrays import Rows, is_sparse
from strate.network import Network
from strate.training import History

_ROWS_FOR_FLOW = 32
_LARGE = 300_000
STRONG_PENALTY = 0.01


class HeldOut(NamedTuple):
    """Figures on rows that were not trained on, with their standard errors where known."""

    loss: float
    error: float
    loss_noise: float = 0.0
    error_noise: float = 0.0


class Evidence:
    def __init__(
        self,
        network: Network,
        examples: tuple[Any, ...],
        validation: tuple[Any, ...] | None,
        history: History | None,
    ) -> None:
        self.network = network
        self.history = history if history is not None and history.epochs else None
        self.rate = Rate(self.history.settings if self.history else None, network.output)
        self.sample = draw(network, *examples)
        self.fit = Fit(network, self.sample)
        self.validation = draw(network, *validation, prefix="validation ") if validation else None

    @cached_property
    def flow(self) -> GradientFlow | None:
        """None where there is no depth for a gradient to change over, or no gradient."""
        if len(self.network.activations) < 2 or "step" in self.network.activations:
            return None
        if self.network.n_parameters > _LARGE and self._signal_keeps_its_size():
            return None
        X, y, z = (each[:_ROWS_FOR_FLOW] for each in (*self.sample[:2], self.fit.seen.z[-1]))
        if self.fit.classifies:  # a right answer would send back nothing to measure
            y = z.argmin(axis=1) if self.network.output == "softmax" else z < 0
        return gradient_flow(self.network, X, y)

    def _signal_keeps_its_size(self) -> bool:
        """The same weights carry the gradient back, so this can spare a costly pass."""
        first, last = (self.fit.seen.z[layer].std(axis=0).mean() for layer in (0, -1))
        return bool(first / 30 < last < first * 10)

    @cached_property
    def pull(self) -> float:
        """The squared gradient of the output layer, over what the rows' noise alone would give.

        It is about 1 or less once the rows have nothing more to teach in common.
        """
        below: Rows = self.fit.seen.a[-2] if self.network.activations else self.sample.X
        errors = self.sample.shares[:, None] * self.fit.residuals
        below = below.astype(float)
        squares = below.power(2) if is_sparse(below) else below**2
        row_noise = (errors**2).sum(axis=1)
        gradient = np.sum((below.T @ errors) ** 2) + np.sum(errors.sum(axis=0) ** 2)
        return float(gradient / (np.sum(squares.T @ row_noise) + row_noise.sum()))

    @cached_property
    def held_out(self) -> HeldOut | None:
        if self.validation:
            fit, noise = Fit(self.network, self.validation), self.validation.noise
            return HeldOut(fit.loss, fit.error, noise(fit.losses), noise(fit.mistakes))
        history = self.history
        if history is None or not history.validation_loss:
            return None
        restored = history.settings.patience is not None or history.stop_reason == "patience"
        kept = history.best_epoch - 1 if restored and history.best_epoch else -1
        accuracy = history.validation_accuracy[kept] if history.validation_accuracy else math.nan
        return HeldOut(history.validation_loss[kept], 1 - accuracy)

    @property
    def crushed_by_penalty(self) -> bool:
        strong = self.history is not None and self.history.settings.l2 >= STRONG_PENALTY
        return strong and abs(self.fit.skill) < 0.15
