import json
import re
from pathlib import Path

import numpy as np
import pytest

DIVERGES = "train prices.npz --optimizer sgd --learning-rate 1000"


@pytest.mark.parametrize("data", ["xor", "digits", "images", "blobs.npz", "prices.npz"])
def test_the_defaults_have_no_findings(run, data):
    assert run(f"train {data} --out m --json").json["findings"] == []
    assert run(f"evaluate m {data} --json").json["findings"] == []


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--init zeros --epochs 30", "symmetric_units"),
        (
            "--hidden 32,32,32,32,32,32 --activation sigmoid --optimizer sgd --epochs 30",
            "vanishing_gradient",
        ),
        ("--hidden 16 --learning-rate 3 --epochs 30", "dead_units"),
        ("--l2 5 --epochs 30", "no_better_than_constant"),
    ],
)
def test_the_advice_is_flags_that_mend_the_run(run, flags, code):
    finding = run(f"train digits {flags} --json").json["findings"][0]
    assert (finding["code"], "=" in finding["advice"]) == (code, False)
    cure = re.search(r"--\S+ [\w.-]*\w", finding["advice"])[0]
    mended = run(f"train digits {flags} {cure} --json").json
    assert mended["metrics"]["accuracy"] > 0.9


def test_train_and_evaluate_print_findings(run):
    assert "affine_collapse: " in run("train blobs.npz --activation identity --out m").out
    assert "--activation relu" in run("evaluate m blobs.npz").out


def test_the_held_out_rows_reveal_overfitting(run):
    rng = np.random.default_rng(0)
    np.savez("noise.npz", X=rng.normal(size=(300, 20)), y=rng.integers(2, size=300))
    findings = run("train noise.npz --epochs 100 --json").json["findings"]
    assert [finding["code"] for finding in findings] == ["overfitting"]


def test_a_diverged_run_has_findings_and_a_report(run):
    assert "Try --learning-rate 0.04" in run(DIVERGES).err
    result = run(f"{DIVERGES} --json --out m --report r.html")
    facts = json.loads(result.out)
    assert (result.status, facts["metrics"], facts["out"]) == (1, None, None)
    assert facts["findings"][0]["code"] == "diverged"
    assert "Training diverged" in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("line", "n_plots"),
    [
        ("images", 4),
        ("squares.npz", 5),
        ("xor", 5),
        ("prices.npz --hidden none", 2),
        ("tags.npz", 4),
        ("xor --init zeros", 5),
    ],
)
def test_a_report_has_the_verdict_first_and_the_plots_that_suit(run, line, n_plots):
    np.savez("squares.npz", X=np.arange(64, dtype=np.uint8).reshape(4, 4, 4), y=[0, 1, 0, 1])
    np.savez("tags.npz", X=np.eye(20), y=np.random.default_rng(0).integers(2, size=(20, 2)))
    assert run(f"train {line} --epochs 3 --report r.html").status == 0
    html = Path("r.html").read_text()
    assert html.index("found</strong>") < html.index("<h2>")
    assert html.count("<img") == n_plots


def test_names_stay_text_in_a_report(run):
    np.savez("<i>.npz", X=np.eye(4), y=["<b>$x^$", "_"] * 2)
    run("train <i>.npz --epochs 1 --out '<u>'")
    assert run("evaluate '<u>' <i>.npz --report r.html").status == 0
    assert "<title>&lt;u&gt; on &lt;i&gt;.npz</title>" in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--report blobs.npz", "--report blobs.npz would overwrite"),
        ("--report absent/r.html", "folder does not exist"),
        ("--report same --out same", "its own name"),
    ],
)
def test_an_unusable_report_is_refused_before_training(run, flags, message):
    result = run(f"train blobs.npz --epochs 1000000000 {flags}")
    assert result.status == 2
    assert message in result.err
