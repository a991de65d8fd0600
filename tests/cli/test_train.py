import io
import sys
from pathlib import Path

import numpy as np
import pytest

import strate
from strate.cli import fitting
from strate.data.idx import read_idx


def test_digits_with_no_flags(run):
    result = run("train digits --json").json
    assert result["metrics"]["accuracy"] >= 0.97
    assert result["training_rows"] + result["validation_rows"] + result["scored_on"]["rows"] == 1797
    assert result["findings"] == []


def test_xor_is_solved_and_its_rows_are_called_training_rows(run):
    shown = run("train xor").out
    assert "accuracy 1," in shown
    assert "4 training rows" in shown
    assert run("train xor --json").json["scored_on"]["held_out"] is False


def test_badly_scaled_inputs_and_text_labels(run):
    assert run("train blobs.npz --json").json["metrics"]["accuracy"] >= 0.93


def test_regression_is_scored_in_the_users_units(run):
    metrics = run("train prices.npz --out m --json").json["metrics"]
    model, data = strate.load("m"), np.load("prices.npz")
    rows = model.provenance.held_out
    rmse = np.sqrt(np.mean((model.predict(data["X"][rows]) - data["y"][rows]) ** 2))
    assert metrics["rmse"] == pytest.approx(rmse)
    assert 3_500 < rmse < 8_000  # the noise is 5,000


@pytest.mark.parametrize(
    ("targets", "flags", "task", "outputs"),
    [
        (lambda X: X > 0, "", "multilabel", 3),
        (lambda X: np.eye(3)[X.argmax(axis=1)], "", "classification", 3),
        (lambda X: X[:, :2] * [1e-4, 1e4], "", "regression", 2),
        (lambda X: np.round(2 * X[:, 0]), "--task regression", "regression", 1),
    ],
)
def test_kinds_of_target(run, targets, flags, task, outputs):
    X = np.random.default_rng(0).normal(size=(500, 3))
    np.savez("data.npz", X=X, y=targets(X))
    result = run(f"train data.npz {flags} --json").json
    assert (result["task"], result["network"]["sizes"][-1]) == (task, outputs)
    assert result["metrics"]["r2" if task == "regression" else "accuracy"] > 0.9


@pytest.mark.parametrize("flags", ["", "--epochs 3"])
def test_held_out_rows_leave_no_trace_in_the_model(run, flags):
    run(f"train prices.npz --out first {flags}")
    first, data = strate.load("first"), dict(np.load("prices.npz"))
    data["X"][first.provenance.held_out] *= 50
    data["y"][first.provenance.held_out] = 0.5
    np.savez("changed.npz", **data)
    run(f"train changed.npz --out second {flags}")
    np.testing.assert_array_equal(
        strate.load("second").predict(data["X"]), first.predict(data["X"])
    )


def test_given_epochs_mean_exactly_the_library_call(run):
    run(
        "train images --hidden 8,8 --activation tanh,relu --layer-norm --residual --optimizer sgd "
        "--learning-rate 0.05 --momentum 0.9 --nesterov --batch-size 16 --epochs 4 --seed 3 --out m"
    )
    X = read_idx(Path("images/train-images-idx3-ubyte")).reshape(90, 12) / np.float32(255)
    network = strate.Network(
        [12, 8, 8, 3], activation=["tanh", "relu"], layer_norm=True, residual=True, seed=3
    )
    settings = {"learning_rate": 0.05, "momentum": 0.9, "nesterov": True, "batch_size": 16}
    strate.train(network, X, np.arange(90) % 3, optimizer="sgd", epochs=4, seed=3, **settings)
    np.testing.assert_array_equal(strate.load("m").network.store.values, network.store.values)


def test_one_command_gives_one_file(run):
    for flags in ("--out a --threads 1", "--out b", "--out c --seed 1"):
        run(f"train blobs.npz {flags}")
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_a_test_set_frees_every_row_for_training(run):
    data = np.load("blobs.npz")
    np.savez("test.npz", X=data["X"][:7] + 1e-3, y=[*data["y"][:6], "new"])
    result = run("train blobs.npz --test test.npz --hidden none --epochs 1 --json").json
    assert (result["training_rows"], result["network"]["sizes"]) == (300, [3, 2])
    assert (result["scored_on"]["rows"], result["scored_on"]["unknown_labels"]) == (7, 1)


def test_validation_rows_are_taken_when_asked_for_or_given(run):
    assert run("train blobs.npz --epochs 3 --patience 1 --json").json["validation_rows"] == 24
    data = np.load("blobs.npz")
    parts = {"train": slice(200), "val": slice(200, 230), "test": slice(230, None)}
    np.savez(
        "3.npz", **{f"{a}_{part}": data[a][rows] for a in "Xy" for part, rows in parts.items()}
    )
    result = run("train 3.npz --json").json
    counts = result["training_rows"], result["validation_rows"], result["scored_on"]["rows"]
    assert counts == (200, 30, 70)


def test_divergence_exits_1_and_keeps_the_earlier_model(run):
    Path("m").write_text("earlier")
    result = run("train prices.npz --optimizer sgd --learning-rate 1000 --out m")
    assert (result.status, result.out, Path("m").read_text()) == (1, "", "earlier")
    assert "diverged" in result.err


def test_ctrl_c_saves_the_model_and_exits_130(run, monkeypatch):
    def press(history):
        if history.epochs == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(
        fitting, "train", lambda *data, **more: strate.train(*data, **more | {"callback": press})
    )
    result = run("train images --epochs 50 --out m")
    assert result.status == 130
    assert "saved in m" in result.err
    assert strate.load("m").provenance.details["epochs"] == 3


def test_progress_goes_to_a_terminal_only(run, monkeypatch):
    assert "Epoch" not in run("train images --epochs 7").err
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", screen)
        assert run("train images --epochs 7 --json").json["epochs"] == 7
    assert "7/7" in screen.getvalue()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("images --out absent/m", "folder does not exist"),
        ("images --out images", "not a file"),
        ("blobs.npz --out blobs.npz", "overwrite an input"),
        ("images --out images/t10k-labels-idx1-ubyte", "overwrite an input"),
        ("images --test blobs.npz", "12 inputs"),
        ("prices.npz --test blobs.npz", "needs numbers"),
    ],
)
def test_what_would_fail_after_training_fails_before(run, monkeypatch, flags, message):
    monkeypatch.setattr(fitting, "train", lambda *_, **__: pytest.fail("training started"))
    result = run(f"train {flags}")
    assert result.status == 2
    assert message in result.err


def test_mnist_reaches_its_published_accuracy(shared_data, run):
    data = shared_data / "mnist"
    trained = run(
        f"train '{data}' --hidden 128 --activation relu --optimizer sgd --learning-rate 0.5 "
        "--batch-size 64 --epochs 15 --out mnist.strate --json"
    ).json
    assert (trained["training_rows"], trained["scored_on"]["rows"]) == (60_000, 10_000)
    assert trained["metrics"]["accuracy"] >= 0.978
    assert run(f"evaluate mnist.strate '{data}' --json").json["metrics"] == trained["metrics"]
