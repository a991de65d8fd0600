import subprocess
import sys

import numpy as np
import pytest

import strate


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "strate", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in report.splitlines()}


def test_help_and_inspect_import_nothing_heavy(tmp_path):
    strate.save(strate.Network([2, 2]), tmp_path / "m")
    for arguments in (["--help"], ["inspect", tmp_path / "m"]):
        modules = imported_by(*arguments)
        assert "typer" in modules
        assert not modules & {"numba", "sklearn", "scipy", "matplotlib", "distributed"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train digit", "Did you mean digits?"),
        ("train m", "not a kind of data"),
        ("train unlabelled.npz", "no labels"),
        ("train same.npz", "nothing to tell apart"),
        ("train xor --hidden 8,x", "--hidden takes"),
        ("train xor --hidden 99999,99999", "too large"),
        ("train xor --hidden none --activation tanh", "needs a hidden layer"),
        ("train xor --activation gelu", "one of"),
        ("train xor --batch-size 0", "--batch-size takes"),
        ("train xor --learning-rate -1", "--learning-rate must"),
        ("train xor --momentum 0.9", "--momentum has no effect with --optimizer adam"),
        ("train xor --patience 3", "too few"),
        ("train xor --task ranking", "one of"),
        ("train xor --epochs many", "Invalid value"),
        ("train blobs.npz --task regression", "needs numbers"),
        ("predict absent xor", "absent: No such file"),
        ("predict m images", "3 inputs"),
        ("predict m blobs.npz --out m", "overwrite an input"),
        ("evaluate m blobs.npz", "No label"),
        ("evaluate m blobs.npz --part test", "no test part"),
        ("inspect blobs.npz", "not a Strate model"),
        ("inspect images", "Is a directory"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(run, line, message):
    strate.save(strate.Network([3, 2]), "m")
    np.savez("unlabelled.npz", X=np.eye(3))
    np.savez("same.npz", X=np.eye(3), y=[1, 1, 1])
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_inspect_tells_the_layers_and_the_training(run):
    trained = run("train blobs.npz --hidden 5 --epochs 2 --out m --json").json
    facts = run("inspect m --json").json
    assert (facts["n_parameters"], facts["classes"]) == (4 * 5 + 6 * 2, ["=high", "low"])
    assert facts["training"]["metrics"] == trained["metrics"]
    assert "3-5-2" in run("inspect m").out


def test_labels_stay_text_on_a_terminal(run):
    strate.save(strate.Model(strate.Network([2, 2]), classes=["[/bold]", "\x1b[2J"]), "m")
    assert r"[/bold], \x1b[2J" in run("inspect m").out
