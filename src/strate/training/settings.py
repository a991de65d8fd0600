"""The options of a training, checked."""

import secrets
from dataclasses import dataclass
from typing import Any, Self

from strate import options
from strate.errors import SettingError
from strate.training.schedules import SCHEDULES, Schedule

DEFAULT_RATES = {"sgd": 0.1, "adam": 0.001, "adamw": 0.001}
DEFAULT_DECAY = 0.01


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`strate.train` describes each option."""

    optimizer: str = "adam"
    learning_rate: float = DEFAULT_RATES["adam"]
    batch_size: int | None = 64
    epochs: int = 20
    momentum: float = 0.0
    nesterov: bool = False
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0.0
    schedule: str | Schedule | None = None
    l2: float = 0.0
    clip_norm: float | None = None
    dropout: float = 0.0
    patience: int | None = None
    shuffle: bool = True
    seed: int = 0
    precision: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        options.choice("optimizer", self.optimizer, DEFAULT_RATES)
        for name in ("learning_rate", "epsilon"):
            options.positive(name, getattr(self, name))
        for name in ("weight_decay", "l2"):
            options.non_negative(name, getattr(self, name))
        for name in ("momentum", "beta1", "beta2", "dropout"):
            options.non_negative(name, getattr(self, name), below=1)
        for name in ("nesterov", "shuffle"):
            options.flag(name, getattr(self, name))
        for name in ("batch_size", "patience", "threads", "epochs", "seed"):
            if (value := getattr(self, name)) is not None or name in ("epochs", "seed"):
                # Kept as Python's integers: NumPy's small ones would overflow in products.
                value = options.whole(name, value, least=0 if name == "seed" else 1)
                object.__setattr__(self, name, value)
        if self.clip_norm is not None:
            options.positive("clip_norm", self.clip_norm)
        if self.schedule is not None and not callable(self.schedule):
            options.choice("schedule", self.schedule, SCHEDULES)
        if self.precision is not None:
            options.choice("precision", self.precision, ["bfloat16"])
        self._refuse_idle_options()

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From options as `train` takes them, where None may ask for a default."""
        optimizer = options.choice(
            "optimizer", given.get("optimizer", cls.optimizer), DEFAULT_RATES
        )
        if given.get("learning_rate") is None:
            given["learning_rate"] = DEFAULT_RATES[optimizer]
        if given.get("weight_decay") is None:
            given["weight_decay"] = DEFAULT_DECAY if optimizer == "adamw" else 0.0
        if given.get("seed", cls.seed) is None:
            given["seed"] = fresh_seed()
        return cls(**given)

    @property
    def schedule_function(self) -> Schedule | None:
        return SCHEDULES[self.schedule] if isinstance(self.schedule, str) else self.schedule

    def _refuse_idle_options(self) -> None:
        foreign = {
            "sgd": ("beta1", "beta2", "epsilon", "weight_decay"),
            "adam": ("momentum", "nesterov", "weight_decay"),
            "adamw": ("momentum", "nesterov"),
        }
        for name in foreign[self.optimizer]:
            if getattr(self, name) != getattr(Settings, name):
                users = " or ".join(repr(each) for each in foreign if name not in foreign[each])
                raise SettingError(
                    f"{name} has no effect with optimizer={self.optimizer!r}; it is for {users}."
                )
        if self.nesterov and not self.momentum:
            raise SettingError("nesterov=True needs a momentum, such as momentum=0.9.")


def fresh_seed() -> int:
    return secrets.randbits(63)
