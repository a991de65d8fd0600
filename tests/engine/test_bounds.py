"""The engine's property tests again, with guard values on both sides of every buffer.

A stray write changes a guard. The guards are NaN, so a stray read that matters spoils the result.
"""

from types import SimpleNamespace

import numpy as np
import pytest

import strate
from strate.arrays import CACHE_LINE, aligned_zeros
from strate.engine import plan, stepping
from strate.engine.layout import address
from tests.engine import test_against_textbook as properties

pytestmark = pytest.mark.usefixtures("many_cores")

GUARD, GUARD_BYTES = 0xFF, 64 * CACHE_LINE


class Guards:
    def __init__(self):
        self.margins = []

    def zeros(self, shape, dtype=float):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        whole = aligned_zeros(size + 2 * GUARD_BYTES, np.uint8)
        before, inside, after = np.split(whole, [GUARD_BYTES, GUARD_BYTES + size])
        before[:] = after[:] = GUARD
        self.margins += [before, after]
        return inside.view(dtype).reshape(shape)

    def intact(self):
        return all((margin == GUARD).all() for margin in self.margins)


@pytest.fixture
def guards(monkeypatch):
    guards = Guards()
    for module in ("parameters", "engine.plan", "engine.workspace"):
        monkeypatch.setattr(f"strate.{module}.aligned_zeros", guards.zeros)
    numpy = SimpleNamespace(**vars(np) | {"zeros": guards.zeros, "empty": guards.zeros})
    for module in ("engine.trainer", "engine.inference", "engine.prediction", "training.scoring"):
        monkeypatch.setattr(f"strate.{module}.np", numpy)
    # Each buffer on its own, with no slack, and none left over from another test.
    monkeypatch.setattr(
        plan.Plan, "allocate", lambda *arguments: address(plan.Plan.zeros(*arguments))
    )
    monkeypatch.setattr(stepping, "_shelf", lambda design: [])
    return guards


@pytest.mark.parametrize(
    ("test", "seed"),
    [
        (test, seed)
        for test in (
            properties.test_training,
            properties.test_prediction,
            properties.test_wide_relu_layers_whose_zeros_are_skipped,
            properties.test_shuffling_and_dropout_do_not_depend_on_threads,
        )
        for seed in test.pytestmark[0].args[1]
    ],
)
def test_no_kernel_leaves_its_buffers(guards, test, seed):
    test(seed)
    assert guards.margins
    assert guards.intact()


def test_the_guards_notice_a_stray_write(guards, monkeypatch):
    allocate = plan.Plan.allocate

    def one_short(self, count, dtype=None):
        return (
            allocate(self, count - 1, dtype) if dtype is np.int64 else allocate(self, count, dtype)
        )

    monkeypatch.setattr(plan.Plan, "allocate", one_short)
    strate.Network([128, 3]).outputs(np.ones((1, 128)))
    assert not guards.intact()
