"""Telling a run that is lost from one that has had a bad moment."""

import math
from functools import cached_property

from strate.errors import DivergenceError
from strate.inputs import Examples
from strate.network import Network
from strate.training.history import History
from strate.training.scoring import blank_loss, score

#: Growth is lasting when the loss is this many times its start for three epochs, and not falling.
FAR, FAR_EPOCHS = 100, 3
#: No run comes back from this many times its start.
HOPELESS = 1e9


class GrowthWatch:
    def __init__(self, network: Network, examples: Examples) -> None:
        self.start, self._examples = network.copy(), examples

    def evidence(self, losses: list[float], first_batch: float) -> str | None:
        """What shows that the loss has grown for good, if anything does."""
        if losses[-1] <= FAR * first_batch:
            return None
        start, recent = max(first_batch, self._starting_loss), losses[-FAR_EPOCHS:]
        lasting = (
            len(recent) == FAR_EPOCHS and min(recent) > FAR * start and recent[-1] >= recent[0]
        )
        if lasting or losses[-1] > HOPELESS * start:
            return f"the loss grew from {first_batch:.3g} to {losses[-1]:.3g}"
        return None

    @cached_property
    def _starting_loss(self) -> float:
        # The first batch may have been an easy one, or the network trained already.
        return max(score(self.start, self._examples).loss, blank_loss(self.start, self._examples))


def non_finite(loss: float) -> str:
    if math.isfinite(loss):
        return "the weights or their gradients overflowed"
    return f"the loss became {'NaN' if math.isnan(loss) else 'infinite'}"


def divergence_error(history: History, evidence: str, advice: str) -> DivergenceError:
    rate = history.learning_rate[-1]
    return DivergenceError(
        f"Training diverged in epoch {history.epochs} with learning rate {rate:g}: {evidence}. "
        + advice,
        history,
        history.epochs,
        rate,
    )
