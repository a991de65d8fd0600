"""The networks of an ensemble, as work for a worker and as entries in a checkpoint."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from strate import options
from strate.arrays import Array
from strate.ensembles.member import (
    Lesson,
    Switch,
    Trial,
    new_network,
    train_final,
    train_trial,
)
from strate.inputs import check_finite
from strate.network import Network
from strate.training.checkpoint import State
from strate.training.members import Member
from strate.training.states import unpack_floats, unpack_network

T = TypeVar("T")


class Course(NamedTuple):
    """What every worker is given, once."""

    #: By the name of the style.
    lessons: dict[str, Lesson]
    switch: Switch


def trial_member(lesson: Lesson, held_out: Array, seed: int) -> Member[Trial]:
    def pack(trial: Trial) -> State:
        return {
            "parameters": trial.network.parameters,
            "outputs": trial.outputs,
            "rounds": list(trial.losses),
            "losses": np.array(list(trial.losses.values())),
        }

    def unpack(state: State) -> Trial:
        rounds = [options.whole("a round", each) for each in state["rounds"]]
        if not rounds or max(rounds) > lesson.style.updates:
            raise ValueError("a network's rounds are not those of its style.")
        outputs = unpack_floats(state["outputs"], len(held_out), lesson.n_outputs)
        check_finite(outputs, "a network's output", outputs.dtype)
        return Trial(
            _unpack_network(lesson, state),
            outputs,
            dict(zip(rounds, unpack_floats(state["losses"]).tolist(), strict=True)),
        )

    train = partial(_train, train_trial, lesson.style.name, held_out, seed)
    return Member(f"trial {lesson.style.name} {seed}", train, pack, unpack)


def final_member(lesson: Lesson, n_rounds: int, seed: int) -> Member[Network]:
    return Member(
        f"final {lesson.style.name} {seed}",
        partial(_train, train_final, lesson.style.name, n_rounds, seed),
        lambda network: {"parameters": network.parameters},
        partial(_unpack_network, lesson),
    )


def _train(train: Callable[..., T], style: str, extent: Any, seed: int, course: Course) -> T:
    return train(course.lessons[style], extent, seed, course.switch)


def _unpack_network(lesson: Lesson, state: State) -> Network:
    return unpack_network(new_network(lesson, 0), state["parameters"])
