"""A run's learning rate beside the usual ones, and advice on it."""

from strate.maths.outputs import CLASSIFYING
from strate.training.settings import Settings


class Rate:
    def __init__(self, settings: Settings | None, output: str) -> None:
        self._used = settings.learning_rate if settings else None
        self._usual = 0.003
        if settings and settings.optimizer == "sgd":
            # Cross-entropy has a bounded gradient, and bears a longer step.
            plain = 0.1 if output in CLASSIFYING else 0.02
            self._usual = plain * (1 - settings.momentum)
        #: The rate over the usual one; 1 if it is not known.
        self.excess = self._used / self._usual if self._used else 1.0
        self.low, self.high, self.reckless = self.excess < 0.1, self.excess > 7, self.excess > 100

    @property
    def smaller(self) -> str:
        if self._used is None:
            return "a smaller learning rate"
        return f"learning_rate={min(self._used / 10, 2 * self._usual):.1g}"

    @property
    def larger(self) -> str:
        if self._used is None:
            return "a larger learning rate"
        return f"learning_rate={max(3 * self._used, self._usual):.1g}"
