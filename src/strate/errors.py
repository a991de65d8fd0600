"""Errors and warnings."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strate.training import History


class StrateError(Exception):
    """Base of every error that Strate raises on purpose."""


class DataError(StrateError, ValueError):
    """Data or a file cannot be used; the message names the cause."""


class SettingError(StrateError, ValueError):
    """An option has a value that cannot be used, alone or with the others."""


class DivergenceError(StrateError, ValueError):
    """Training produced non-finite values or a loss that kept growing."""

    def __init__(self, message: str, history: "History", epoch: int, learning_rate: float) -> None:
        super().__init__(message)
        self.history = history
        self.epoch = epoch
        self.learning_rate = learning_rate

    def __reduce__(self) -> tuple[Any, ...]:
        # The error crosses from joblib workers to their parent by pickle.
        return type(self), (str(self), self.history, self.epoch, self.learning_rate)


class ClusterError(StrateError):
    """A cluster could not do the work that it was sent."""


class InterruptedWarning(UserWarning):
    """Ctrl-C ended a training early. The model keeps what it had learnt."""
