import json
import os
import signal
from pathlib import Path

import pytest

import strate
from strate.cli import fitting
from strate.ensembles.member import MemberRun
from strate.training.checkpoint import Checkpoint
from tests.tables import orders

TABLE = "orders.csv --target price --hidden 8 --epochs 9"
LINES = [
    "train blobs.npz --epochs 12 --patience 9 --schedule cosine --dropout 0.1",
    "sweep blobs.npz --epochs 3 --learning-rate 0.0001,0.001,0.003,0.1 --jobs 1",
    f"train {TABLE}",
    f"sweep {TABLE} --learning-rate 1e9,0.02,0.001",
]


@pytest.fixture(autouse=True)
def table(run):
    frame, y = orders(150)
    frame.assign(price=y).to_csv("orders.csv", index=False)


def signal_at_save(patch, count, number):
    """A real signal, just after the checkpoint's nth write."""
    saves, save = [], Checkpoint.save

    def counted(checkpoint):
        saves.append(save(checkpoint))
        if len(saves) == count:
            signal.raise_signal(number)

    patch.setattr(Checkpoint, "save", counted)
    patch.setattr(Checkpoint, "due", True)


@pytest.mark.parametrize("line", LINES)
def test_sigterm_saves_a_model_and_the_same_command_ends_on_the_same_file(run, monkeypatch, line):
    assert run(f"{line} --out whole").status == 0
    line += " --out m --checkpoint c"
    before = signal.getsignal(signal.SIGTERM)
    with monkeypatch.context() as patch:
        signal_at_save(patch, 4, signal.SIGTERM)
        stopped = run(line)
    assert (stopped.status, signal.getsignal(signal.SIGTERM)) == (143, before)
    assert "saved in m" in stopped.err
    assert Path("m").read_bytes() != Path("whole").read_bytes()
    assert strate.load("m")
    for _ in range(2):
        assert run(line).status == 0
        assert Path("m").read_bytes() == Path("whole").read_bytes()
    refused = run(f"{line} --batch-size 7")
    assert refused.status == 2
    assert "batch_size was" in refused.err


def test_a_table_s_sweep_resumes_within_its_last_fit(run, monkeypatch):
    line = f"{LINES[3]} --out m --json"
    whole, content = run(line).json, Path("m").read_bytes()
    with monkeypatch.context() as patch:
        signal_at_save(patch, 12, signal.SIGTERM)
        assert run(f"{line} --checkpoint c").status == 143
    assert len(Checkpoint("c").part("best").state) == 7
    assert run(f"{line} --checkpoint c").json["runs"] == whole["runs"]
    assert Path("m").read_bytes() == content


def test_a_resumed_sweep_that_is_stopped_again_saves_its_best_run(run, monkeypatch):
    line, contents = f"{LINES[3]},0.000001,0.0000001 --out m --checkpoint c", []
    for count in (4, 1):
        with monkeypatch.context() as patch:
            signal_at_save(patch, count, signal.SIGTERM)
            assert run(line).status == 143
        contents.append(Path("m").read_bytes())
        Path("m").unlink()
    assert contents[0] == contents[1]


@pytest.mark.parametrize(("rounds", "saved"), [(0, False), (25, True)])
def test_sigterm_before_a_table_s_first_network_is_finished(run, monkeypatch, rounds, saved):
    run_round = MemberRun.run_round

    def stopping(member):
        if member.history.epochs == rounds:
            signal.raise_signal(signal.SIGTERM)
        run_round(member)

    monkeypatch.setattr(MemberRun, "run_round", stopping)
    stopped = run("train orders.csv --target price --threads 1 --out m --json")
    assert (stopped.status, Path("m").exists()) == (143, saved)
    if saved:
        assert json.loads(stopped.out)["metrics"]["r2"] > 0.5
    else:
        assert "before there was a model" in stopped.err


def test_a_resumed_run_says_so(run):
    run("train xor --epochs 5 --checkpoint c")
    assert "5 from the checkpoint" in run("train xor --epochs 8 --checkpoint c").out


@pytest.mark.parametrize("count", [1, 2])
def test_sigterm_between_training_and_saving_costs_nothing(run, monkeypatch, count):
    score = fitting.score

    def disturbed(*arguments):
        for _ in range(count):
            os.kill(os.getpid(), signal.SIGTERM)
        return score(*arguments)

    monkeypatch.setattr(fitting, "score", disturbed)
    assert run("train xor --epochs 2 --out m").status == 0
    assert strate.load("m").provenance.details["stop_reason"] == "completed"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train xor --out new --checkpoint ./new", "--out and --checkpoint are both"),
        ("train blobs.npz --checkpoint blobs.npz", "would overwrite an input"),
        ("train xor --checkpoint prices.npz", "not a Strate checkpoint"),
        ("sweep xor --checkpoint m", "holds a model"),
        ("train xor --checkpoint absent/c", "folder does not exist"),
        ("predict c xor", "is a checkpoint, not a model"),
    ],
)
def test_a_mistake_exits_2_and_changes_no_file(run, line, message):
    def files():
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    run("train xor --epochs 1 --out m --checkpoint c")
    before, result = files(), run(line)
    assert (result.status, files()) == (2, before)
    assert message in result.err
