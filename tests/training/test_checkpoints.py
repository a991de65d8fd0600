import errno
import json
import os
import shutil
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import strate
from strate import archive
from strate.engine.trainer import Trainer
from strate.training import checkpoint, origins
from strate.training.checkpoint import Checkpoint

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
NOISY = X[:100], Y[:100] ^ (np.arange(100) < 30)
FIXTURE = Path(__file__).parent / "fixtures" / "version-1.checkpoint"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "FREE_SECONDS", np.inf)  # a write after every epoch
    return tmp_path / "run.checkpoint"


def network(**options):
    return strate.Network(options.pop("sizes", [4, 16, 16, 2]), **options)


def train(net=None, X=X, y=Y, **options):
    net = net or network()
    history = strate.train(net, X, y, **{"epochs": 8} | options)
    return net.store.values.tobytes(), history


def crash_after(epoch):
    def crash(history):
        if history.epochs > epoch:
            raise RuntimeError("crash")

    return crash


def break_off(path, epoch, net=None, **options):
    with pytest.raises(RuntimeError, match="crash"):
        train(net, checkpoint=path, callback=crash_after(epoch), **options)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ({}, {"optimizer": "sgd", "shuffle": False}),
        ({}, {"optimizer": "sgd", "momentum": 0.9, "nesterov": True, "l2": 0.01}),
        ({}, {"optimizer": "adamw", "dropout": 0.2, "schedule": "warmup_cosine"}),
        ({}, {"schedule": lambda done: 1 - done**2, "batch_size": None}),
        ({}, {"sample_weight": np.arange(300) % 3, "validation": NOISY, "clip_norm": 0.1}),
        ({}, {"X": sparse.csr_array(X * (X > 0.5)), "batch_size": 4}),
        ({}, {"learning_rate": np.float32(0.01), "shuffle": np.True_}),
        ({"layer_norm": True, "residual": True}, {}),
        ({"sizes": [4, 64, 64, 2]}, {"batch_size": 128}),  # each thread has a copy of the network
    ],
)
def test_a_resumed_run_is_the_unbroken_run_on_any_number_of_threads(path, shape, options):
    break_off(path, 3, network(**shape), threads=1, **options)
    break_off(path, 5, network(**shape), threads=2, **options)
    resumed = train(network(**shape), checkpoint=path, **options)
    assert resumed == train(network(**shape), **options)
    assert resumed[1].resumed == 5


def test_patience_keeps_its_count_and_its_best_weights(path):
    options = {"validation": NOISY, "patience": 6, "epochs": 99, "learning_rate": 0.01}
    whole = train(**options)
    assert whole[1].stop_reason == "patience"
    break_off(path, whole[1].best_epoch + 2, **options)
    assert train(checkpoint=path, **options) == whole
    assert train(checkpoint=path, callback=pytest.fail, **options) == whole


def test_growth_is_still_judged_against_the_first_weights(path):
    options = {"y": X[:, 0], "optimizer": "sgd", "learning_rate": 1.3, "batch_size": None}
    options["epochs"] = 99
    linear = {"sizes": [4, 1], "output": "identity"}
    with pytest.raises(strate.DivergenceError, match="grew") as whole:
        train(network(**linear), **options)
    break_off(path, whole.value.epoch - 2, net := network(**linear), **options)
    for _ in range(2):
        with pytest.raises(strate.DivergenceError) as resumed:
            train(net, checkpoint=path, **options)
        assert str(resumed.value) == str(whole.value)


def test_a_run_without_a_seed_goes_on_with_the_one_it_drew(path):
    break_off(path, 3, seed=None)
    resumed = train(checkpoint=path, seed=None)
    assert resumed == train(seed=resumed[1].settings.seed) != train()


def test_ctrl_c_in_mid_epoch_keeps_what_was_learnt_and_the_same_network_resumes(path, monkeypatch):
    run_epoch = Trainer.run_epoch

    def half_an_epoch(trainer):
        if trainer.n_updates < 15:
            return run_epoch(trainer)
        trainer.schedule[2:, 0] = 0
        run_epoch(trainer)
        raise KeyboardInterrupt

    net = network()
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "run_epoch", half_an_epoch)
        with pytest.warns(strate.InterruptedWarning, match="in epoch 4"):
            learnt, _ = train(net, checkpoint=path)
    assert learnt not in (train(epochs=3)[0], train(epochs=4)[0])
    assert train(net, checkpoint=path) == train()


def test_a_callback_s_edits_are_kept_and_its_stop_is_a_pause(path):
    def pruned(stop=None, **options):
        def prune(history):
            net.weights[0][history.epochs] = 0
            return history.epochs == stop

        return train(net := network(), callback=prune, **options)

    assert pruned(3, checkpoint=path)[1].stop_reason == "callback"
    assert pruned(checkpoint=path) == pruned()


def test_a_finished_run_trains_no_more_but_can_be_lengthened(path):
    whole = train(net := network(), checkpoint=path)
    assert train(checkpoint=path, callback=pytest.fail) == whole
    assert train(net, checkpoint=path, epochs=12) == train(epochs=12)
    with pytest.raises(strate.DataError, match="has done 12 epochs, and epochs is now 8"):
        train(checkpoint=path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learning_rate": 0.01}, "learning_rate was 0.001 and is now 0.01"),
        ({"epochs": 9}, "epochs was 8 and is now 9"),
        ({"seed": 1, "batch_size": None}, "batch_size was 64 and is now None; seed was 0"),
        ({"schedule": lambda done: 1 - done / 3}, "schedule was a function"),
        ({"X": X + (np.arange(300) == 299)[:, None]}, "run: X was 300 × 4 float64"),
        ({"y": 1 - Y}, "run: y was"),
        ({"sample_weight": np.arange(300)}, "sample_weight was not given"),
        ({"validation": NOISY}, "validation X was not given"),
        ({"net": network(activation="tanh")}, "activations was .*relu"),
        ({"net": network(seed=1)}, "other starting weights"),
    ],
)
def test_another_run_s_checkpoint_is_refused_and_nothing_changes(path, change, message):
    options = {"schedule": lambda done: 1 - done / 2}
    break_off(path, 3, **options)
    options |= {"net": network()} | change
    before = path.read_bytes(), options["net"].store.values.tobytes()
    with pytest.raises(strate.DataError, match=message):
        train(checkpoint=path, **options)
    assert (path.read_bytes(), options["net"].store.values.tobytes()) == before


def test_an_option_that_the_file_lacks_is_read_as_its_default(path):
    break_off(path, 3)
    content = archive.read(path, "checkpoint")
    del content.metadata["origin"]["dropout"]
    archive.write(content, path)
    with pytest.raises(strate.DataError, match=r"dropout was 0\.0 and is now 0\.5"):
        train(checkpoint=path, dropout=0.5)
    assert train(checkpoint=path) == train()


def test_no_other_file_is_overwritten(path):
    strate.save(network(), path)
    for content, message in ((path.read_bytes(), "holds a model"), (b"a,b\n1,2\n" * 9, "is not a")):
        path.write_bytes(content)
        with pytest.raises(strate.DataError, match=message):
            train(checkpoint=path)
        assert path.read_bytes() == content
    path.write_bytes(b"")  # as tempfile leaves it
    assert train(checkpoint=path) == train()
    with pytest.raises(strate.DataError, match="is a checkpoint, not a model"):
        strate.load(path)
    with pytest.raises(strate.DataError, match="that of one training, and this is a sweep"):
        strate.sweep(network(), X, Y, validation=NOISY, seed=[0, 1], checkpoint=path)


def test_an_unusable_place_is_found_before_training(path):
    for place, error in ((path / "run", OSError), (path.parent, OSError), (True, ValueError)):
        with pytest.raises(error, match=r"Cannot write|path of a file"):
            train(checkpoint=place, callback=pytest.fail)


def test_a_full_disk_costs_neither_the_run_nor_the_last_checkpoint(path, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    break_off(path, 3)
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    assert train(checkpoint=path) == train()
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    assert caplog.text.count("No space left") == 1
    with pytest.raises(OSError, match="No space left"):
        train(checkpoint=path.with_name("new"), callback=pytest.fail)


def test_writes_take_a_fixed_share_of_the_time_however_short_the_epochs(tmp_path, monkeypatch):
    clock, writes, write = [0.0], [], archive.write

    def slow_write(*arguments):
        writes.append(write(*arguments))
        clock[0] += 0.02

    def tick(_):
        clock[0] += 0.001

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(archive, "write", slow_write)
    train(epochs=4000, batch_size=None, callback=tick, checkpoint=tmp_path / "run")
    assert 9 <= len(writes) <= 11  # 0.1 s and 2% of 4 s, and the end
    assert train(epochs=4000, batch_size=None, checkpoint=tmp_path / "run")[1].resumed == 4000


def test_a_digest_goes_by_value_and_copies_little(tmp_path):
    large = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", np.float32, (500_000, 10), True)
    large[-1, -1] = 1
    tracemalloc.start()
    words = origins.of_array(large)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.nbytes / 8
    assert words == origins.of_array(np.ascontiguousarray(large))
    assert words != origins.of_array(np.zeros_like(large))


def test_the_checkpoint_of_the_first_release_resumes(path):
    """It was made by these lines, with a callback that stopped them after the third epoch."""
    shutil.copy(FIXTURE, path)
    rows = np.arange(24, dtype=np.float32).reshape(12, 2) % 5 / 4
    labels = np.arange(12) % 2

    def run(**options):
        weights = [np.float32([[1, -1], [0.5, 0.25], [-0.5, 1]]), np.float32([[1, 0.5, -1]])]
        biases = [np.zeros(3, np.float32), np.zeros(1, np.float32)]
        net = strate.Network.from_parameters(weights, biases, activation="tanh")
        options |= {"learning_rate": 0.05, "batch_size": 4, "schedule": "cosine", "patience": 9}
        return net, train(net, rows, labels, validation=(rows, labels), **options)[1]

    (resumed, history), (whole, unbroken) = run(checkpoint=path), run()
    assert history.resumed == 3
    np.testing.assert_allclose(history.loss, unbroken.loss, rtol=1e-4)  # it may be another CPU
    np.testing.assert_allclose(resumed.store.values, whole.store.values, atol=1e-4)


def test_parts_of_one_file_are_claimed_and_kept_apart(path):
    whole = Checkpoint(path)
    whole.claim("a job", {})
    part = whole.part("first")
    part.claim("a stage", {"rows": 3})
    part.state["values"] = [np.arange(3)]
    part.save()
    assert Checkpoint(path).part("first").state["values"][0].tolist() == [0, 1, 2]
    assert Checkpoint(path).part("second").state == {}
    with pytest.raises(strate.DataError, match="rows was 3 and is now 4"):
        Checkpoint(path).part("first").claim("a stage", {"rows": 4})


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_sigkill_at_twenty_moments(tmp_path):
    script = Path(__file__).with_name("killing.py")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    seen = json.loads(done.stdout)
    assert seen["signals"] == [9] * 20
    assert max(seen["drafts"]) == 1  # some kills fell in a write, and the drafts never piled up
    assert seen["resumed"] >= 190
    assert seen["same"]
    assert [each.name for each in tmp_path.iterdir()] == ["run.checkpoint"]
