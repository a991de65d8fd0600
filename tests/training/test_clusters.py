"""On a real cluster: two worker processes on loopback."""

import os
import signal
import socket
import sys
import threading
import time
from functools import partial
from pathlib import Path
from unittest import mock

import joblib
import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

import strate
from strate.engine.threads import thread_count
from strate.training.workers import Workers
from tests.cli.conftest import run  # noqa: F401
from tests.tables import orders

distributed = pytest.importorskip("distributed")
clusters = pytest.importorskip("strate.training.clusters")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = np.random.default_rng(0).normal(size=(4000, 32)).astype(np.float32)
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
FRAME, PRICES = orders(150)
SMALL = {"hidden": 8, "epochs": 9, "random_state": 0}


@pytest.fixture(scope="module")
def client():
    class Log(distributed.WorkerPlugin):
        def setup(self, worker):
            self.keys = []

        def transition(self, key, start, finish, **details):
            if finish == "memory":
                self.keys.append(key)

    strate.train(strate.Network([32, 2]), X, Y, epochs=1)  # or each worker would compile
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS in this process too
        distributed.LocalCluster(host="127.0.0.1", scheduler_port=0, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        client.register_plugin(Log(), name="log")
        client.amm.stop()  # at moments of its own, it would free an idle worker's copy
        yield client


def sweep(**options):
    options = {"seed": range(4), "learning_rate": [0.01, 1e30], "epochs": 2} | options
    net = strate.Network([32, 16, 2])
    result = strate.sweep(net, X, Y, validation=(X[:99], Y[:99]), baseline=True, **options)
    return [(x.network.store.values.tobytes(), repr(x.loss)) for x in (*result, result.baseline)]


def arrivals(client):
    """For each worker, the keys that it has made or fetched since the last call."""

    def drain(dask_worker):
        log = dask_worker.plugins["log"]
        keys, log.keys = log.keys, []
        return keys

    return list(client.run(drain).values())


def watched(client, work):
    """Its result on the cluster, the tasks that it took, and the copies of data on each worker."""
    arrivals(client)
    with joblib.parallel_config("dask"):
        result = work()
    logs = arrivals(client)
    return result, count(logs, "batch"), [count([keys], "Parcel") for keys in logs]


def count(logs, word):
    return sum(word in key for keys in logs for key in keys)


def test_a_sweep_has_the_same_bits_and_its_data_reaches_each_worker_once(client, monkeypatch):
    sizes, dumps = [], clusters.cloudpickle.dumps

    def measured(task, **options):
        content = dumps(task, **options)
        sizes.append(len(content))
        return content

    monkeypatch.setattr(clusters, "cloudpickle", mock.Mock(dumps=measured))
    assert watched(client, sweep) == (sweep(), 9, [1, 1])
    assert len(sizes) == 9
    assert max(sizes) < X.nbytes / 20


def test_an_ensemble_has_the_same_bits_and_its_data_reaches_each_worker_once(client):
    def predictions():
        return strate.TableRegressor(**SMALL).fit(FRAME, PRICES).predict(FRAME).tolist()

    result, n_tasks, copies = watched(client, predictions)
    assert (result, copies) == (predictions(), [1, 1])
    assert n_tasks > 20


def test_cross_validation_and_grid_search_run_one_fit_to_a_task(client):
    def scores():
        return cross_val_score(strate.TableRegressor(**SMALL), FRAME, PRICES, cv=3).tolist()

    def search():
        mlp = strate.MLPClassifier(8, max_iter=3, random_state=0)
        found = GridSearchCV(mlp, {"alpha": [0.001, 1]}, cv=2, scoring="neg_log_loss").fit(X, Y)
        return found.cv_results_["mean_test_score"].tolist()

    for work, n_fits in ((scores, 3), (search, 4)):
        result, n_tasks, copies = watched(client, work)
        assert (result, copies) == (work(), [0, 0])
        assert 1 <= n_tasks <= n_fits  # joblib may put several in a batch


def test_a_task_keeps_to_its_worker_s_one_thread(client):
    with joblib.parallel_config("dask"):
        result = strate.sweep(strate.Network([32, 2]), X, Y, validation=(X, Y), epochs=[1])
        assert joblib.Parallel()([joblib.delayed(thread_count)(None)]) == [1]
    assert result[0].history.settings.threads == 1


@pytest.mark.parametrize(
    "line",
    [
        "sweep blobs.npz --epochs 3 --learning-rate 0.1,0.01,0.001",
        "train orders.csv --target price --hidden 8 --epochs 9",
        "sweep orders.csv --target price --hidden 8 --epochs 9 --learning-rate 1e9,0.02,0.01",
    ],
)
def test_the_command_writes_the_same_file_on_a_cluster(client, run, line):  # noqa: F811
    FRAME.assign(price=PRICES).to_csv("orders.csv", index=False)
    assert run(f"{line} --out here").status == 0
    line += f" --out there --checkpoint c --cluster {client.scheduler.address}"
    for least in (3, 0):  # the second time, all is in the checkpoint
        arrivals(client)
        assert run(line).status == 0
        n_tasks = count(arrivals(client), "batch")
        assert n_tasks >= least if least else n_tasks == 0
        assert Path("there").read_bytes() == Path("here").read_bytes()


def test_errors_come_back_and_none_hangs(client):
    class Unloadable:
        def __reduce__(self):
            return __import__, ("a_module_that_workers_lack",)

    def raises(data):
        raise KeyError(data)

    def on_cluster(task, data=1):
        with joblib.parallel_config("dask"), Workers(data, None) as workers:
            return list(workers.run([task]))

    with pytest.raises(KeyError):
        on_cluster(raises)
    with pytest.raises(TypeError, match="pickle"):
        on_cluster(partial(print, threading.Lock()))
    with pytest.raises(clusters.ClusterError, match="need this release of Strate"):
        on_cluster(repr, Unloadable())


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never came")


def test_ctrl_c_drops_the_tasks_that_are_left(client, tmp_path):
    def hold_all_but_one(history):
        try:
            (tmp_path / "first").touch(exist_ok=False)
        except FileExistsError:
            while not (tmp_path / "go").exists():
                time.sleep(0.01)

    def press(_):
        raise KeyboardInterrupt

    options = {"seed": range(20), "epochs": 1, "callback": hold_all_but_one, "on_trial": press}
    try:
        with joblib.parallel_config("dask"):
            result = strate.sweep(strate.Network([32, 2]), X, Y, validation=(X, Y), **options)
        wait_until(
            lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    finally:
        (tmp_path / "go").touch()
    assert (result.interrupted, len(result)) == (True, 1)


def killing_once(folder):
    def die_once(history):
        try:
            (folder / "killed").touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)

    return die_once


def test_killing_a_worker_in_mid_sweep_loses_nothing(client, tmp_path):
    before = set(client.run(os.getpid).values())
    with joblib.parallel_config("dask"):
        result = sweep(callback=killing_once(tmp_path))
    assert result == sweep()
    client.wait_for_workers(2)
    assert len(before & set(client.run(os.getpid).values())) == 1


def test_a_lone_worker_does_the_work_even_if_it_dies_with_the_only_copy(client, tmp_path):
    client.cluster.scale(1)
    wait_until(lambda: len(client.ncores()) == 1)
    assert watched(client, sweep) == (sweep(), 9, [1])
    with joblib.parallel_config("dask"):
        result = sweep(callback=killing_once(tmp_path))
    assert result == sweep()


def test_when_every_worker_goes_it_says_so_and_waits(client, monkeypatch, caplog):
    def go_and_come_back():
        client.cluster.scale(0)
        wait_until(lambda: "no worker left" in caplog.text)
        client.cluster.scale(1)

    monkeypatch.setattr(clusters, "WAIT_SECONDS", 0.2)
    outage, finished = threading.Thread(target=go_and_come_back), []
    with joblib.parallel_config("dask"), Workers(0.3, None) as workers:
        for place, _ in workers.run([time.sleep] * 6):
            finished.append(place)
            if len(finished) == 1:
                outage.start()
    outage.join()
    assert (sorted(finished), "no worker left" in caplog.text) == ([*range(6)], True)


def test_a_cluster_without_workers_exits_1(client, run, monkeypatch):  # noqa: F811
    client.cluster.scale(0)
    wait_until(lambda: not client.ncores())
    monkeypatch.setattr(clusters, "WAIT_SECONDS", 2)
    result = run(f"sweep xor --cluster {client.scheduler.address}")
    assert (result.status, "has had no worker" in result.err) == (1, True)


def test_mistakes_with_the_flag_exit_2(run, monkeypatch):  # noqa: F811
    monkeypatch.setattr(clusters, "WAIT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        flag = f"--cluster 127.0.0.1:{closed.getsockname()[1]}"
        for line, message in (
            (f"sweep xor {flag}", "No Dask scheduler answers at 127.0.0.1"),
            (f"sweep xor {flag} --jobs 2", "--jobs has no effect with --cluster"),
            (f"train xor {flag}", "a single network trains on one machine"),
            ("sweep xor --cluster tcp://127.0.0.1:port", "No Dask scheduler"),
            ("sweep xor --cluster ''", "--cluster must be"),
        ):
            result = run(line)
            assert (result.status, message in result.err) == (2, True), result.err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install 'strate[dask]'" in run(f"sweep xor {flag}").err
