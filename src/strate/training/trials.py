"""The result of a sweep."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from strate.display import Table, counted, shown
from strate.network import Network
from strate.training.history import History


@dataclass(frozen=True)
class Trial:
    """One training of a sweep. Its figures are on the validation data, and NaN if it diverged."""

    #: The values of the settings that the sweep varies.
    settings: dict[str, Any]
    network: Network
    history: History
    loss: float
    #: None for regression.
    accuracy: float | None

    @property
    def diverged(self) -> bool:
        return self.history.stop_reason == "diverged"

    @property
    def labels(self) -> list[str]:
        """Each of `settings`, as text."""
        return [label(value) for value in self.settings.values()]


@dataclass(frozen=True, repr=False)
class Sweep:
    """Trials, in the order of the values given. The last setting varies fastest."""

    #: The names of the settings that vary.
    varied: tuple[str, ...]
    trials: list[Trial]
    #: What `best` goes by: "accuracy" or "loss".
    metric: str
    #: A network with no hidden layer, trained like the best, if one was asked for.
    baseline: Trial | None = None
    #: Whether Ctrl-C ended the sweep. `trials` then has those that had finished.
    interrupted: bool = False

    @property
    def best(self) -> Trial | None:
        """The best on the validation data, with ties settled by the loss. None if all diverged."""

        def rank(trial: Trial) -> tuple[float, float]:
            return -(trial.accuracy or 0) if self.metric == "accuracy" else 0, trial.loss

        return min((x for x in self.trials if math.isfinite(x.loss)), key=rank, default=None)

    def table(self) -> Table:
        best, accurate = self.best, any(trial.accuracy is not None for trial in self.trials)

        def row(trial: Trial, labels: list[str], note: str) -> list[str]:
            figures = [f"{trial.accuracy or 0:.4f}"] * accurate + [f"{trial.loss:#.4g}"]
            if trial.diverged:
                figures, note = ["–"] * len(figures), f"{note} diverged".strip()
            return [*labels, *figures, f"{trial.history.epochs:,}", note]

        rows = [row(trial, trial.labels, "best" * (trial is best)) for trial in self.trials]
        if self.baseline:
            rows.append(row(self.baseline, [""] * len(self.varied), "one-layer model"))
        names = [name.replace("_", " ") for name in self.varied]
        title = "Interrupted sweep" if self.interrupted else "Sweep"
        return Table(
            [*names, *["accuracy"] * accurate, "loss", "epochs", ""],
            rows,
            f"{title} of {counted(len(self), 'run')}, scored on the validation data",
            next((index for index, trial in enumerate(self.trials) if trial is best), None),
        )

    def __len__(self) -> int:
        return len(self.trials)

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, index: int) -> Trial:
        return self.trials[index]

    def __repr__(self) -> str:
        return self.table().as_text()

    def _repr_html_(self) -> str:
        return self.table().as_html()


def label(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "-".join(map(shown, value)) or "none"
    return "none" if value is None else shown(value)
