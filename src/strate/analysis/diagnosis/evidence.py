"""What is known of a run. Costly measures are taken only if a check asks for them."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from strate.analysis.diagnosis.fit import Fit
from strate.analysis.diagnosis.sampling import draw
from strate.analysis.flow import GradientFlow, gradient_flow
from strate.arrays import is_sparse
from strate.network import Network
from strate.training import History
from strate.training.settings import DEFAULT_RATES

_ROWS_FOR_FLOW = 32
STRONG_PENALTY = 0.01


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
        self.sample = draw(network, *examples)
        self.fit = Fit(network, self.sample)
        self.validation = validation and draw(network, *validation, prefix="validation ")

    @cached_property
    def flow(self) -> GradientFlow | None:
        """None where there is no depth for a gradient to change over, or no gradient."""
        if len(self.network.activations) < 2 or "step" in self.network.activations:
            return None
        # Rows that are already right would send back nothing to measure.
        rows = np.argsort(-self.fit.losses)[:_ROWS_FOR_FLOW]
        return gradient_flow(self.network, self.sample.X[rows], self.sample.y[rows])

    @cached_property
    def pull(self) -> float:
        """The squared gradient of the output weights, over what the rows' noise alone would give.

        It is about 1 or less once the rows have nothing more to teach in common.
        """
        below = self.fit.seen.a[-2] if self.network.activations else self.sample.X
        errors = self.sample.shares[:, None] * self.fit.residuals
        below = below.astype(float)
        squares = below.power(2) if is_sparse(below) else below**2
        noise = np.sum(squares.T @ (errors**2).sum(axis=1))
        return float(np.sum((below.T @ errors) ** 2) / noise)

    @property
    def weights_predate_divergence(self) -> bool:
        """An epoch that overflows is not kept, so after a first such epoch the start is intact."""
        history = self.history
        return history is None or (history.epochs == 1 and not math.isfinite(history.loss[0]))

    @property
    def crushed_by_penalty(self) -> bool:
        strong = self.history is not None and self.history.settings.l2 >= STRONG_PENALTY
        return strong and abs(self.fit.skill) < 0.05

    def rate_times(self, factor: float) -> str:
        """Advice on the learning rate, with its value if that is known."""
        if self.history is None:
            return f"a {'larger' if factor > 1 else 'smaller'} learning rate"
        return f"learning_rate={self.history.settings.learning_rate * factor:.2g}"

    def calmer_rate(self) -> str:
        """A tenth of the rate; or less, to come down to one that is usually safe."""
        if self.history is None:
            return self.rate_times(0.1)
        settings = self.history.settings
        ceiling = 0.1 if settings.optimizer == "sgd" else 0.01
        return self.rate_times(min(0.1, ceiling / settings.learning_rate))

    def bolder_rate(self) -> str:
        """Ten times the rate; or more, to reach the optimiser's default."""
        if self.history is None:
            return self.rate_times(10)
        settings = self.history.settings
        return self.rate_times(max(10, DEFAULT_RATES[settings.optimizer] / settings.learning_rate))

    @property
    def rate_is_high(self) -> bool:
        if self.history is None:
            return False
        settings = self.history.settings
        step = settings.learning_rate / (1 - settings.momentum)
        return step > (0.5 if settings.optimizer == "sgd" else 0.02)
