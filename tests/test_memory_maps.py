import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import strate

ROWS, COLUMNS = 40_000, 256


def trained(X, y, **options):
    network = strate.Network([COLUMNS, 8, 2], output="softmax", seed=0)
    strate.train(network, X, y, epochs=1, validation=(X[::2], y[::2]), **options)
    return network


@pytest.mark.parametrize(
    ("dtype", "order"), [("float32", "C"), ("float64", "C"), ("uint8", "C"), ("float32", "F")]
)
def test_a_read_only_map_is_trained_on_where_it_lies(tmp_path, dtype, order):
    X = np.random.default_rng(0).integers(3, size=(ROWS, COLUMNS), dtype=np.uint8)
    X, y = X.astype(dtype, order), (X[:, 0] > 0).astype(np.int64)
    expected = trained(X, y)
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "y.npy", y)
    maps = [np.load(tmp_path / name, mmap_mode="r") for name in ("X.npy", "y.npy")]
    tracemalloc.start()
    try:
        network = trained(*maps, checkpoint=tmp_path / "run.ckpt")
        network.predict(maps[0])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_array_equal(network.weights[0], expected.weights[0])
