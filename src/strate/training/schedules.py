"""Schedules: from the fraction of training that is done, to a multiple of the learning rate."""

import math
from collections.abc import Callable

Schedule = Callable[[float], float]

WARMUP = 0.05


def linear(progress: float) -> float:
    return 1 - progress


def cosine(progress: float) -> float:
    return (1 + math.cos(math.pi * progress)) / 2


def warmup_cosine(progress: float) -> float:
    if progress < WARMUP:
        return 0.1 + 0.9 * progress / WARMUP
    return cosine((progress - WARMUP) / (1 - WARMUP))


def exponential(progress: float) -> float:
    return math.pow(0.01, progress)


SCHEDULES: dict[str, Schedule] = {
    each.__name__: each for each in (linear, cosine, warmup_cosine, exponential)
}
