"""The engine's property tests again, with guard values on both sides of every buffer.

A stray write changes a guard. The guards are NaN, so a stray read that matters spoils the result.
"""

from types import SimpleNamespace

import numpy as np
import pytest

import strate
from strate.arrays import CACHE_LINE, address, aligned_zeros
from strate.engine import plan, stepping
from tests.engine import test_against_textbook as properties
from tests.engine import test_bfloat16

pytestmark = pytest.mark.usefixtures("many_cores", "any_cpu_has_bfloat16")

GUARD_BYTES = 64 * CACHE_LINE
# Signalling NaNs, which any arithmetic changes; and for integers, bits that mean nothing.
PATTERNS = {"float32": 0x7FA5A5A5_7FA5A5A5, "float64": 0x7FF5A5A5_A5A5A5A5}


class Guards:
    def __init__(self):
        self.margins = []

    def zeros(self, shape, dtype=float):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        whole = aligned_zeros(size + 2 * GUARD_BYTES, np.uint8)
        before, inside, after = np.split(whole, [GUARD_BYTES, GUARD_BYTES + size])
        pattern = PATTERNS.get(np.dtype(dtype).name, 0x5A5A5A5A_5A5A5A5A)
        for margin in (before.view(np.uint64), after.view(np.uint64)):
            margin[:] = pattern
            self.margins.append((margin, pattern))
        return inside.view(dtype).reshape(shape)

    def intact(self):
        return all((margin == pattern).all() for margin, pattern in self.margins)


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
            test_bfloat16.test_training_stays_close_to_float32_on_any_threads,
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
