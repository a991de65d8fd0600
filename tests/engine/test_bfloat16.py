"""bfloat16 products. On a CPU that has no instruction for them, the same sums are emulated."""

import os
import subprocess
import sys

import numpy as np
import pytest

import strate
from strate.engine.language.target import X86
from tests.engine.test_against_textbook import random_inputs, random_options
from tests.reference import random_network, random_targets

pytestmark = pytest.mark.usefixtures("many_cores", "any_cpu_has_bfloat16")


def rounded(values):
    """To eight significant bits, with ties away from zero."""
    fractions, exponents = np.frexp(np.float32(values).astype(float))
    return np.ldexp(np.trunc(256 * fractions + np.copysign(0.5, fractions)) / 256, exponents)


@pytest.mark.parametrize(("n_rows", "n_in", "n_out"), [(64, 32, 32), (77, 45, 51), (201, 131, 40)])
def test_a_step_is_that_of_rounded_operands(n_rows, n_in, n_out):
    rng = np.random.default_rng(0)
    network = strate.Network([n_in, n_out], output="identity")
    X, y = rng.normal(size=(n_rows, n_in)), rng.normal(size=(n_rows, n_out))
    start = network.weights[0].astype(float)
    deltas = 2 * (rounded(X) @ rounded(start).T - y) / n_rows
    step = {"optimizer": "sgd", "learning_rate": 1, "batch_size": None, "epochs": 1}
    strate.train(network, X, y, precision="bfloat16", **step)
    error = np.abs(start - network.weights[0] - rounded(deltas).T @ rounded(X))
    assert np.median(error) < 1e-6  # a δ on the edge of two roundings may fall either way
    assert error.max() < 2e-3


@pytest.mark.parametrize("seed", range(30))
def test_training_stays_close_to_float32_on_any_threads(seed):
    rng = np.random.default_rng(seed)
    start = random_network(rng, "float32", [5, 33, 64, 67, 150, 300])
    X, y = random_inputs(rng, 333, start.sizes[0]), random_targets(rng, start, 333)
    options = random_options(rng, 333)

    def moved(**more):
        network = start.copy()
        strate.train(network, X, y, **options, **more)
        return network.store.values - start.store.values

    exact, alone = moved(), moved(precision="bfloat16", threads=1)
    assert np.linalg.norm(alone - exact) < 0.05 * np.linalg.norm(exact)
    np.testing.assert_array_equal(moved(precision="bfloat16", threads=int(seed % 4 + 2)), alone)


def test_a_cpu_without_it_trains_in_float32_and_says_so(monkeypatch):
    monkeypatch.setattr("strate.engine.trainer.has_bfloat16", lambda: False)
    X, y, network = np.eye(64), np.arange(64), strate.Network([64, 64, 64])
    expected = strate.train(network.copy(), X, y)
    with pytest.warns(UserWarning, match="no bfloat16"):
        assert strate.train(network, X, y, precision="bfloat16").loss == expected.loss


def test_float64_is_refused():
    with pytest.raises(strate.SettingError, match="float32"):
        strate.train(strate.Network([1, 1], dtype="float64"), [[0]], [0], precision="bfloat16")


@pytest.mark.skipif(not X86, reason="it compiles for another x86 CPU")
def test_its_tile_is_the_cpu_s_dot_product_and_keeps_to_the_registers():
    code = """
import numpy
from strate.engine.kernels.tiles import PAIRED_TILES
from strate.engine.language.target import target_machine
from strate.engine.lowering.translation import linked
print(target_machine().emit_assembly(linked([PAIRED_TILES[-1][0][0]], numpy.dtype("float32"))))
"""
    zen4 = {
        "NUMBA_CPU_NAME": "znver4",
        "NUMBA_CPU_FEATURES": "+avx512f,+avx512bw,+avx512vl,+avx512bf16",
        "STRATE_SIMD": "",
    }
    assembly = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | zen4, text=True
    )
    dots = [line for line in assembly.splitlines() if "vdpbf16ps" in line]
    assert len(dots) >= 24
    assert not any("%zmm" in line and "(%rsp)" in line for line in assembly.splitlines())
