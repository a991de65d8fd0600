"""Compiling the kernels, and keeping their code."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import strate
from strate.engine.kernels import batches, optimisers
from strate.engine.language.target import FEATURES, SIMD, SIMDS
from strate.engine.lowering.translation import linked

HERE = Path(__file__).parent
FIRST = "strate.train(strate.Network([2, 3, 2]), [[0, 1]], [1])"
OTHERS = """
import sys, numpy, scipy.sparse
X = scipy.sparse.csr_array(numpy.eye(70))
network = strate.Network([70, 9, 9, 1], activation="silu", output="exp", layer_norm=True)
strate.train(network, X, numpy.ones(70), optimizer="sgd", clip_norm=1, dropout=0.1)
network.predict(numpy.eye(70, dtype="uint8"))
assert "numba" not in sys.modules
"""


def stderr_of(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", f"import strate\n{code}"],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_it_compiles_once_and_says_so(tmp_path):
    (notice,) = stderr_of(FIRST, NUMBA_CACHE_DIR=tmp_path).splitlines()
    assert "compiling" in notice
    cached = sorted(tmp_path.rglob("*"))
    assert stderr_of(OTHERS, NUMBA_CACHE_DIR=tmp_path) == ""
    assert sorted(tmp_path.rglob("*")) == cached

    (file,) = cached
    file.write_bytes(file.read_bytes()[:-100])
    assert "compiling" in stderr_of(FIRST, NUMBA_CACHE_DIR=tmp_path)


def test_kept_code_needs_nothing_but_python_and_the_c_library():
    module = linked([batches.gather, optimisers.add_squares], np.dtype("float64"))
    needed = [x.name for x in (*module.functions, *module.global_variables) if x.is_declaration]
    assert needed
    assert all(x.startswith("llvm.") or hasattr(ctypes.CDLL(None), x) for x in needed)


def test_it_works_with_nowhere_to_keep_a_cache(tmp_path):
    # Permissions would not stop root; a file in the place of each folder stops anyone.
    package = shutil.copytree(
        Path(strate.__file__).parent, tmp_path / "strate", ignore=lambda *_: ["__pycache__"]
    )
    for source in package.rglob("__init__.py"):
        source.with_name("__pycache__").touch()
    blocked = package / "__pycache__"
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    code = f"assert strate.__file__.startswith({str(tmp_path)!r})\n{FIRST}"
    assert "compiling" in stderr_of(code, PYTHONPATH=tmp_path, **homes)
    assert not list(tmp_path.rglob("*.kernels"))


def test_kept_code_is_found_without_a_home_or_the_chosen_folder(tmp_path):
    stderr_of(FIRST, NUMBA_CACHE_DIR="")
    (blocked := tmp_path / "file").touch()
    homeless = "import os, pwd; os.environ.pop('HOME', ''); pwd.getpwuid = {}.__getitem__"
    assert stderr_of(f"{homeless}\n{FIRST}", NUMBA_CACHE_DIR=blocked / "cache") == ""


@pytest.mark.parametrize("name", ["avx512", "avx2", "neon"])
def test_other_vector_widths(name):
    if SIMDS[name] == SIMD:
        pytest.skip("this is the native width, which all the other tests use")
    environment = {"STRATE_SIMD": name}
    if name == "avx2" and "+avx2" in FEATURES:  # the real thing, with its sixteen registers
        environment = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
    suites = [HERE / "test_against_textbook.py", HERE / "test_functions.py"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *suites],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
