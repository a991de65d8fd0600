"""The record of a training."""

from dataclasses import dataclass, field

from strate.display import Table, counted
from strate.training.settings import Settings

#: The lists of a history.
CURVES = ("loss", "validation_loss", "validation_accuracy", "learning_rate")


@dataclass(repr=False)
class History:
    """Each list has one entry per epoch. Epochs are counted from 1."""

    settings: Settings = field(default_factory=Settings)
    #: The mean loss over the epoch's batches, each taken before its update, penalty included.
    loss: list[float] = field(default_factory=list)
    #: Taken after the epoch, without penalty or dropout. Empty without validation data.
    validation_loss: list[float] = field(default_factory=list)
    #: The share of rows that are wholly right. Empty for regression.
    validation_accuracy: list[float] = field(default_factory=list)
    #: The rate of the epoch's first update.
    learning_rate: list[float] = field(default_factory=list)
    #: The epoch with the lowest validation loss.
    best_epoch: int | None = None
    #: "completed", "patience", "callback", "interrupted" or "diverged"; "running" until then.
    stop_reason: str = "running"
    seconds: float = field(default=0.0, compare=False)
    #: The epochs that came from a checkpoint.
    resumed: int = field(default=0, compare=False)

    @property
    def epochs(self) -> int:
        return len(self.loss)

    def __repr__(self) -> str:
        facts = [counted(self.epochs, "epoch"), self.stop_reason]
        if self.loss:
            facts.append(f"loss {self.loss[0]:.4g} to {self.loss[-1]:.4g}")
        if self.best_epoch:
            best = self.validation_loss[self.best_epoch - 1]
            facts.append(f"best validation loss {best:.4g} at epoch {self.best_epoch:,}")
        return f"History({', '.join(facts)})"

    def _repr_html_(self) -> str:
        """Ten epochs or so, evenly spread, with the best in bold."""
        columns = {name.replace("_", " "): x for name in CURVES if (x := getattr(self, name))}
        spread = {-(-self.epochs * tenth // 10) for tenth in range(1, 11)}
        epochs = sorted({min(1, self.epochs), *spread, self.best_epoch or 0} - {0})
        rows = [
            [f"{n:,}", *(f"{x[n - 1]:.4g}" if n <= len(x) else "" for x in columns.values())]
            for n in epochs
        ]
        best = epochs.index(self.best_epoch) if self.best_epoch else None
        return Table(["epoch", *columns], rows, repr(self), best).as_html()
