import json
from pathlib import Path

import pytest

import strate
from strate.cli import sweeping

RATES = "sweep prices.npz --optimizer sgd --epochs 10 --learning-rate"


def test_the_best_is_kept_and_scored_on_other_rows(run):
    result = run(f"{RATES} 1000,0.01,1e-6 --out m --report r.html --json").json
    assert [each["diverged"] for each in result["runs"]] == [True, False, False]
    assert result["best"] == result["runs"][1]
    assert result["settings"]["learning_rate"] == 0.01
    assert (result["training_rows"], result["validation_rows"]) == (216, 24)
    assert run("evaluate m prices.npz --json").json["metrics"] == result["metrics"]
    assert "one-layer model" in Path("r.html").read_text()


def test_the_table_does_not_depend_on_the_jobs(run):
    line = "sweep blobs.npz --epochs 5 --hidden none --hidden 8,4 --seed 0,1 --l2 0,0.1 --jobs"
    one, two = (run(f"{line} {jobs}").out.split("\n\n")[0] for jobs in (1, 2))
    assert one == two
    assert (one.count("8-4"), one.count("best")) == (4, 1)


def test_with_no_list_it_tries_rates_around_the_default(run):
    runs = run("sweep xor --epochs 2 --json").json["runs"]
    assert [each["settings"]["learning_rate"] for each in runs] == [0.01, 0.003, 1e-3, 3e-4, 1e-4]


def test_it_exits_1_when_every_run_diverges(run):
    result = run(f"{RATES} 1000,2000 --out m --json")
    assert (result.status, json.loads(result.out)["best"], Path("m").exists()) == (1, None, False)


def test_ctrl_c_keeps_the_best_so_far(run, monkeypatch):
    def press(history):
        if history.settings.learning_rate == 0.001:
            raise KeyboardInterrupt

    monkeypatch.setattr(
        sweeping, "sweep", lambda *data, **more: strate.sweep(*data, callback=press, **more)
    )
    result = run(f"{RATES} 0.01,0.001,0.02 --jobs 1 --out m --json")
    assert (result.status, len(json.loads(result.out)["runs"]), Path("m").exists()) == (
        130,
        1,
        True,
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--learning-rate 0.1,x", "--learning-rate must list"),
        ("--learning-rate 0.1,0", "--learning-rate must be"),
        ("--seed 0,1.5", "--seed must list whole"),
        ("--seed=-1,1", "none below 0"),
        ("--hidden 8 --hidden x", "--hidden takes"),
    ],
)
def test_a_bad_list_exits_2(run, flags, message):
    result = run(f"sweep xor {flags}")
    assert result.status == 2
    assert message in result.err
