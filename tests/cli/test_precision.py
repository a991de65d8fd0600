from pathlib import Path

import numpy as np
import pytest

import strate

COMMANDS = ["train blobs.npz --epochs 2", "sweep blobs.npz --epochs 2 --learning-rate 0.01,0.001"]


def weights_of(path):
    return strate.load(path).network.weights[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_bfloat16_is_used_and_recorded_only_if_asked_for(run, monkeypatch, command):
    monkeypatch.setattr("strate.engine.trainer.has_bfloat16", lambda: True)  # emulated if need be
    assert "precision" not in run(f"{command} --out exact --json").json["settings"]
    result = run(f"{command} --precision bfloat16 --out rounded --json")
    assert result.json["settings"]["precision"] == "bfloat16"
    assert "Note" not in result.err
    assert 0 < np.abs(weights_of("rounded") - weights_of("exact")).mean() < 1e-3


@pytest.mark.filterwarnings("always:This CPU")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_cpu_without_bfloat16_gets_one_note_and_float32(run, monkeypatch, command):
    monkeypatch.setattr("strate.engine.trainer.has_bfloat16", lambda: False)
    run(f"{command} --out exact")
    result = run(f"{command} --precision bfloat16 --out asked")
    assert result.status == 0
    assert result.err == "Note: This CPU has no bfloat16 products: training in float32.\n"
    np.testing.assert_array_equal(weights_of("asked"), weights_of("exact"))


@pytest.mark.parametrize("command", ["train", "sweep"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("blobs.npz --precision half", "--precision must be one of bfloat16; got 'half'"),
        ("table.csv --precision bfloat16", "--precision has no effect on a table"),
    ],
)
def test_refusals(run, command, arguments, message):
    Path("table.csv").write_text("x,y\n1,a\n2,b\n")
    result = run(f"{command} {arguments}")
    assert result.status == 2
    assert message in result.err
