import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import strate
from strate.engine.blas import single_threaded_blas
from strate.engine.threads import thread_count

X = np.random.default_rng(0).normal(size=(2000, 40)).astype("float32")
Y = (X[:, 0] > X[:, 1]).astype(int)


def weights_from(seed):
    network = strate.Network([40, 96, 96, 2], seed=seed)
    strate.train(network, X, Y, epochs=2, seed=seed)
    return network.store.values.tobytes()


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_trainings_side_by_side(backend):
    found = joblib.Parallel(2, backend=backend)(map(joblib.delayed(weights_from), range(6)))
    assert found == [weights_from(seed) for seed in range(6)]


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe on Linux only")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_fork():
    expected = weights_from(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(weights_from, [0]).get(timeout=60) == expected


def test_threads_predict_with_one_network():
    network = strate.Network([40, 96, 2])
    batches = [X[start : start + 300] for start in range(64)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(network.predict_proba, batches))
    np.testing.assert_array_equal(found, [network.predict_proba(batch) for batch in batches])


def test_a_joblib_worker_keeps_to_its_share():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(thread_count)(None)]) == [1]
    assert thread_count(10**6) <= os.cpu_count()


def test_a_thread_can_outlive_the_main_one():
    script = """
import threading, numpy, strate
def work():
    X, y = numpy.ones((999, 99)), numpy.zeros(999)
    strate.train(strate.Network([99, 200, 2]), X, y, epochs=1)
    ready.set()
    threading.main_thread().join()
    print(strate.train(strate.Network([99, 200, 2]), X, y, epochs=2).stop_reason)
ready = threading.Event()
threading.Thread(target=work).start()
ready.wait()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "completed\n", result.stderr


def test_blas_gets_its_threads_back_whoever_leaves_last():
    def counts():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    before, first, second = counts(), single_threaded_blas(), single_threaded_blas()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert counts() <= {1}
    assert counts() == before
