"""What a training step is asked to do."""

from typing import NamedTuple


class Step(NamedTuple):
    """How a batch changes the parameters."""

    #: "descent", "momentum", "nesterov" or "adam"; or "none", which only keeps the gradient.
    method: str
    #: The momentum, or Adam's β₁.
    beta1: float = 0.0
    beta2: float = 0.0
    epsilon: float = 0.0
    #: Whether epsilon is added after the second moment's correction of bias, or before.
    corrects_epsilon: bool = True
    weight_decay: float = 0.0
    penalised: bool = False
    clip_norm: float | None = None
    dropout: float = 0.0
    seed: int = 0
    #: Whether large products should round their operands to bfloat16, if the CPU gains by it.
    bfloat16: bool = False

    @property
    def n_moments(self) -> int:
        return {"momentum": 1, "nesterov": 1, "adam": 2}.get(self.method, 0)
