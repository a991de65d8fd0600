import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, root_mean_squared_error

import strate
from strate.cli.tables import sweeping

QUICK = "--hidden 16 --epochs 30"


@pytest.fixture
def houses(run):
    """houses.csv is sorted by `band`, so that its row numbers would give the answer away."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "area": rng.uniform(-1, 1, 300).round(2),
            "town": rng.choice(["north", "south"], 300),
            "noise": rng.normal(size=300).round(2),
        }
    )
    frame["price"] = (900 * frame.area**2 + 100 * (frame.town == "north")).round(1)
    frame["band"] = np.where(frame.price > 300, "=high", "low")
    frame = frame.sort_values("band", ignore_index=True)
    frame.insert(0, "id", [f"{row:04}" for row in range(300)])
    frame.to_csv("houses.csv", index=False)
    return frame


@pytest.fixture
def trained(run, houses):
    return run(f"train houses.csv --target band --drop price {QUICK} --out m.strate --json").json


def test_the_columns_are_shown_before_the_result(run, houses):
    houses.loc[[3, 7], "band"] = None
    houses.to_csv("houses.csv", index=False)
    out = run(f"train houses.csv --target BAND --drop price --categorical noise {QUICK}").out
    lines = ["classification into 2", "id +left out +an identifier", "area +number"]
    lines += ["noise +category", "price +left out +as asked", "2 rows with no target", "Result"]
    assert re.search(".*".join(lines), out, re.DOTALL), out


def test_the_figures_are_those_of_rows_held_out(run, houses, trained):
    model = strate.load("m.strate")
    held_out = houses.iloc[model.provenance_["held_out"]]
    assert (len(held_out), trained["training_rows"]) == (60, 240)
    expected = log_loss(held_out.band, model.predict_proba(held_out))
    assert trained["metrics"]["log_loss"] == pytest.approx(expected)
    assert trained["metrics"]["accuracy"] > 0.9
    commonest = held_out.band.value_counts(normalize=True).max()
    assert trained["baselines"]["constant"]["accuracy"] == pytest.approx(commonest)
    assert trained["baselines"]["linear"]["accuracy"] < 0.75  # the rule is a parabola

    houses[houses.columns[::-1]].to_csv("houses.txt", sep=";", decimal=",", index=False)
    for file in ("houses.csv", "houses.txt"):
        assert run(f"evaluate m.strate {file} --json").json["metrics"] == trained["metrics"]


def test_training_rows_are_recognised_in_another_order(run, houses, trained):
    houses[::-1].to_csv("reversed.csv", index=False)
    scored_on = run("evaluate m.strate reversed.csv --json").json["scored_on"]
    assert "80% of them repeat a training row" in scored_on["source"]
    assert scored_on["held_out"] is None


def test_gaps_are_counted_in_the_whole_file(run, houses):
    houses.assign(noise=["n/a"] * 50 + list(houses.noise[50:])).to_csv("houses.csv", index=False)
    columns = run(f"train houses.csv --target band {QUICK} --json").json["columns"]
    assert (columns[3]["kind"], columns[3]["gaps"]) == ("number", 50)


def test_regression_with_a_test_file(run, houses):
    training, test = houses[::2], houses[1::2]
    training.to_csv("a.csv", index=False)
    test.to_csv("b.tsv.gz", sep="\t", index=False)
    result = run(f"train a.csv --test b.tsv.gz --target price --drop band {QUICK} --json").json

    def inputs(frame):
        return np.column_stack([frame.area, frame.noise, frame.town == "north", np.ones(150)])

    line = np.linalg.lstsq(inputs(training), training.price)[0]
    linear = root_mean_squared_error(test.price, inputs(test) @ line)
    constant = root_mean_squared_error(test.price, np.full(150, training.price.mean()))
    assert (result["task"], result["scored_on"]["rows"]) == ("regression", 150)
    assert result["baselines"]["linear"]["rmse"] == pytest.approx(linear, rel=0.01)
    assert result["baselines"]["constant"]["rmse"] == pytest.approx(constant)
    assert result["metrics"]["rmse"] < linear / 2


def test_predictions_keep_order_and_identifiers_and_hold_no_formula(run, houses, trained):
    later = houses.sample(20, random_state=0).drop(columns=["band", "price"])
    later.iloc[0, [0, 2]] = "=1+1", "west"
    later.rename(columns=str.upper).to_csv("later.csv", sep=";", decimal=",", index=False)
    result = run("predict m.strate later.csv --id id")
    header, *rows = csv.reader(io.StringIO(result.out))
    assert header == ["ID", "prediction", "probability_=high", "probability_low"]
    assert [row[0] for row in rows] == ["'=1+1", *later.id[1:]]
    model = strate.load("m.strate")
    assert [row[1] for row in rows] == [x.replace("=", "'=") for x in model.predict(later)]
    assert_allclose(np.array(rows)[:, 2:].astype(float), model.predict_proba(later), atol=1e-6)
    assert "'town' has 1 value that training never saw, such as 'west'" in result.err


def test_a_refusal_says_what_was_assumed_about_the_file(run, houses):
    Path("titled.csv").write_text("Houses\n" + Path("houses.csv").read_text())
    assert "Took row 2 for the column names" in run("train titled.csv --target absent").err


def test_an_empty_column_is_pointed_out(run, houses, trained):
    houses.assign(area=None).to_csv("later.csv", index=False)
    assert "'area' is empty in every row" in run("predict m.strate later.csv").err


def test_network_flags_reach_every_network(run, houses, trained):
    networks = [net for team in strate.load("m.strate").teams_ for net in team.networks]
    assert {tuple(net.sizes[1:]) for net in networks} == {(16, 2)}


def test_one_command_writes_one_file(run, houses, trained):
    run(f"train houses.csv --target band --drop price {QUICK} --out n.strate --threads 1")
    assert Path("n.strate").read_bytes() == Path("m.strate").read_bytes()


def test_inspect(run, trained):
    shown = run("inspect m.strate --json").json
    assert (shown["target"], shown["columns"]) == ("band", trained["columns"])
    assert re.search(r"town +category.*Training rows +240", run("inspect m.strate").out, re.DOTALL)


def test_a_model_fitted_in_python(run, houses):
    X = houses[["area", "town"]]
    model = strate.TableRegressor(hidden=8, epochs=20, random_state=0).fit(X, houses.price)
    strate.save(model, "p.strate")
    assert "--target" in run("evaluate p.strate houses.csv").err
    result = run("evaluate p.strate houses.csv --target price --json --report r.html").json
    expected = root_mean_squared_error(houses.price, model.predict(X))
    assert result["metrics"]["rmse"] == pytest.approx(expected)
    assert result["scored_on"]["held_out"] is None


def test_a_model_fitted_again_forgets_its_first_training(run, houses, trained):
    strate.save(strate.load("m.strate").fit(houses[["area", "price"]], houses.band), "m.strate")
    assert run("inspect m.strate --json").json["training"] is None


def test_the_report_ranks_columns_and_keeps_text_as_text(run, houses, monkeypatch):
    drawn, draw = {}, strate.plots.importances
    monkeypatch.setattr(
        strate.plots, "importances", lambda x, **more: (drawn.update(x), draw(x, **more))
    )
    houses.rename(columns={"town": "<b>town"}).to_csv("houses.csv", index=False)
    result = run(f"train houses.csv --target price --drop band {QUICK} --report r.html")
    assert result.status == 0, result.err
    assert list(drawn) == ["area", "<b>town", "noise"]
    page = Path("r.html").read_text()
    assert "&lt;b&gt;town" in page
    assert "<b>" not in page
    assert "the networks add something" in page


def test_a_sweep_keeps_the_best_on_validation_rows(run, houses):
    line = f"houses.csv --target price --drop band {QUICK} --json"
    result = run(f"sweep {line} --learning-rate 1e-7,0.02 --report r.html").json
    assert [each["settings"]["learning_rate"] for each in result["runs"]] == [1e-7, 0.02]
    assert result["best"] == min(result["runs"], key=lambda each: each["validation_rmse"])
    assert result["metrics"] == run(f"train {line} --learning-rate 0.02").json["metrics"]


def test_an_interrupted_sweep_saves_its_best_so_far(run, houses, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(sweeping, "fit", interrupt)
    result = run(f"sweep houses.csv --target price {QUICK} --dropout 0,0.1 --out m.strate")
    assert result.status == 130
    assert strate.load("m.strate").provenance_["details"]["training_rows"] == 192


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train houses.csv --target prise", "Did you mean 'price'"),
        ("train houses.csv", "--target: 'id', 'area'"),
        ("train houses.csv --target band --drop area,twon", "'twon' for --drop"),
        ("train houses.csv --target band --drop band", "names the target"),
        ("train houses.csv --target band --task regression", "needs numbers"),
        ("train houses.csv --target band --residual", "--residual has no effect on a table"),
        ("train houses.csv --target band --sheet x", "--sheet has no effect"),
        ("train houses.csv --target band --decimal x", "--decimal must be one of"),
        ("train houses.csv --target band --test digits", "not a table"),
        ("train houses.csv --target band --out houses.csv", "would overwrite"),
        ("train absent.csv --target band", "absent.csv: No such file"),
        ("train blobs.npz --target band", "--target has no effect"),
        ("predict m.strate narrow.csv", "missing: 'town'"),
        ("predict m.strate houses.csv --id ids", "Did you mean 'id'"),
        ("predict m.strate blobs.npz", "trained on a table"),
        ("evaluate m.strate narrow.csv", "no column 'band'"),
    ],
)
def test_refusals_name_the_cause(run, houses, request, line, message):
    if "m.strate" in line:
        request.getfixturevalue("trained")
    houses[["area", "noise"]].to_csv("narrow.csv", index=False)
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_the_command_needs_neither_frames_nor_unicode(houses, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    houses.rename(columns={"area": "größe"}).to_csv("houses.csv", index=False)
    code = """
import sys

class Absent:
    def find_spec(self, name, *_):
        if name in ("pandas", "polars", "pyarrow"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
from strate.cli import main
main()
"""
    arguments = f"train houses.csv --target band {QUICK}".split()
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "accuracy" in done.stdout


def test_penguins(run, shared_data):
    result = run(f"train {shared_data / 'penguins.csv'} --target species --json").json
    assert result["metrics"]["accuracy"] > 0.95
    assert [column["kind"] for column in result["columns"]].count("number") == 5


@pytest.mark.parametrize("target", ["price", "band"])
def test_a_copy_of_the_target_is_pointed_out(run, houses, target):
    houses[["area", "town", target, target]].to_csv("twice.csv", index=False)
    (note,) = run(f"train twice.csv --target {target} --epochs 1 --json").json["notes"]
    assert f"'{target} (2)': it is a copy of the target" in note


def test_csv_is_not_written_under_the_name_of_another_format(run, trained):
    for name in ("out.xlsx", "out.parquet", "out.csv.gz"):
        result = run(f"predict m.strate houses.csv --out {name}")
        assert (result.status, Path(name).exists()) == (2, False)
        assert "plain CSV" in result.err


def test_a_row_number_that_is_kept_is_pointed_out(run, houses):
    houses.rename(columns={"id": "x"}).to_csv("numbered.csv", index=False)
    (note,) = run("train numbered.csv --target band --epochs 1 --json").json["notes"]
    assert "'x': it rises with every row" in note


def test_predicting_does_not_import_what_trains():
    code = "import sys, strate.cli.tables.predicting; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"strate.cli.tables.reading" in loaded
    assert not re.findall(rb"cli\.tables\.(?:summary|problem|stocking|baselines)", loaded)


def test_training_and_scoring_import_neither_scikit_learn_nor_numba(trained):
    code = "import sys, strate.cli\ntry: strate.cli.main()\nfinally: print(*sys.modules)"
    for line in (f"train houses.csv --target band {QUICK}", "evaluate m.strate houses.csv"):
        command = [sys.executable, "-c", code, *line.split()]
        loaded = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()
        assert "strate.cli.tables.scoring" in loaded
        assert not {"sklearn", "numba"} & set(loaded)


@pytest.mark.parametrize("labels", ["pqr", "pqq"])
def test_the_linear_baseline_of_classes_is_a_logistic_regression(run, labels):
    rng = np.random.default_rng(0)
    X, town = rng.normal(size=(600, 3)).round(2), rng.integers(0, 12, 600)
    y = (X * [1, 2, 3] + np.eye(3)[town % 3] * 2 + rng.normal(size=(600, 3))).argmax(axis=1)
    frame = pd.DataFrame(X, columns=list("abc")).assign(town=np.char.add("t", town.astype(str)))
    frame = frame.assign(y=(y := np.array(list(labels))[y]))
    frame[:300].to_csv("a.csv", index=False)
    frame[300:].to_csv("b.csv", index=False)
    result = run(f"train a.csv --test b.csv --target y {QUICK} --json").json

    inputs = np.hstack([(X - X[:300].mean(axis=0)) / X[:300].std(axis=0), np.eye(12)[town]])
    chances = LogisticRegression(tol=1e-8).fit(inputs[:300], y[:300]).predict_proba(inputs[300:])
    expected = log_loss(y[300:], chances)
    assert result["baselines"]["linear"]["log_loss"] == pytest.approx(expected, rel=0.002)


def test_a_damaged_record_of_the_training_is_refused(run):
    rows = (f"{row % 3 + row / 1000},{'abc'[row % 3]}\n" for row in range(90))
    Path("t.csv").write_text("size,y\n" + "".join(rows))
    run("train t.csv --epochs 1 --out m.strate")
    for name in ("held_out", "seen", "constant"):
        for wrong in (np.zeros((2, 5)), np.full(3, np.nan), np.ones(2), None):
            model = strate.load("m.strate")
            model.provenance_[name] = wrong
            strate.save(model, "bad.strate")
            result = run("evaluate bad.strate t.csv")
            assert result.status == 2
            assert "bad.strate is damaged" in result.err
