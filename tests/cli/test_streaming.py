import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, r2_score

import strate
from strate.ensembles.ensemble import Ensemble
from strate.ensembles.streaming import fitting

N = 4000
QUICK = "--hidden 16 --epochs 8"
#: Too little for the cells; and enough for them, but not for the networks' inputs.
SMALL, MEDIUM = "--max-memory 300kB", "--max-memory 1.5MB"
TRAIN = f"train rows.parquet --target band --drop price {QUICK}"


@pytest.fixture
def frame(run):
    """Sorted by `band`, in one row group."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=N).round(3), "b": rng.normal(size=N).round(3)})
    frame["town"] = rng.choice([f"town {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], N)
    frame["price"] = (frame.a * frame.b + (frame.town < "town k")).round(3)
    frame["band"] = np.where(frame.price > 0.3, "high", "low")
    frame = frame.sort_values("band", ignore_index=True)
    frame.insert(0, "n", range(N))
    frame.loc[N - 1, "band"] = "odd"
    frame.loc[100:199, "band"] = None
    frame.to_parquet("rows.parquet")
    return frame


@pytest.fixture
def trained(run, frame):
    return run(f"{TRAIN} {SMALL} --out m.strate --json").json


def test_a_sorted_file_trains_as_well_as_in_memory(run, frame, trained):
    whole, held = (run(f"{TRAIN} {budget} --json").json for budget in ("", MEDIUM))
    assert [each["streamed"] for each in (trained, held, whole)] == [True, True, False]
    assert whole["metrics"]["accuracy"] > 0.9
    for each in (trained, held):
        assert each["metrics"]["accuracy"] == pytest.approx(whole["metrics"]["accuracy"], abs=0.03)
        for name in ("classes", "training_rows", "rows_without_target", "notes", "findings"):
            assert each[name] == whole[name]
        assert [x["kind"] for x in each["columns"]] == [x["kind"] for x in whole["columns"]]


def test_the_result_is_an_ordinary_model(run, frame, trained):
    model = strate.load("m.strate")
    held_out = frame.dropna().iloc[model.provenance_["held_out"]]
    expected = log_loss(held_out.band, model.predict_proba(held_out), labels=model.classes_)
    assert trained["metrics"]["log_loss"] == pytest.approx(expected)
    for budget in ("", SMALL):
        scored = run(f"evaluate m.strate rows.parquet {budget} --json").json
        assert scored["metrics"] == pytest.approx(trained["metrics"])
        assert scored["scored_on"] == trained["scored_on"]
    assert run("inspect m.strate --json").json["columns"] == trained["columns"]
    assert run("export m.strate --onnx m.onnx").status == 0


def test_the_model_depends_on_no_thread_count(run, trained):
    run(f"{TRAIN} {SMALL} --out n.strate --threads 1")
    assert Path("n.strate").read_bytes() == Path("m.strate").read_bytes()


def test_regression_from_a_folder_with_a_streamed_test_file(run, frame):
    Path("parts").mkdir()
    for place in range(3):
        frame[place::4].assign(copy=lambda x: x.price).to_csv(f"parts/{place}.csv", index=False)
    (test := frame[3::4].assign(copy=0.0)).to_csv("test.csv", index=False)
    line = f"train parts --test test.csv --target price --drop band {QUICK} --max-memory 100kB"
    result = run(f"{line} --out m.strate --report r.html --json").json
    assert (result["streamed"], result["training_rows"]) == (True, 3000)
    assert any("'copy': it is a copy of the target" in note for note in result["notes"])
    expected = r2_score(test.price, strate.load("m.strate").predict(test))
    assert result["metrics"]["r2"] == pytest.approx(expected)
    assert "3,000 rows" in Path("r.html").read_text()
    assert "part of the table in parts" in run("predict m.strate parts --out parts/new.csv").err


def test_predict_and_evaluate_give_what_they_give_in_memory(run, frame, trained):
    later = frame.assign(a=frame.a.astype(str), b=-frame.b)
    later.loc[3000:3350, ["a", "town"]] = "pending", "elsewhere"
    later.to_csv("later.csv", index=False, sep=";", decimal=",")
    whole, streamed = (run(f"predict m.strate later.csv --id n {x}") for x in ("", SMALL))
    assert whole == streamed
    assert [line.split(",")[0] for line in whole.out.split()] == ["n", *map(str, range(N))]
    assert "'a' has 351 values read as gaps" in whole.err
    whole, streamed = (run(f"evaluate m.strate later.csv {x} --json").json for x in ("", SMALL))
    for name in ("metrics", "baselines"):
        assert pd.json_normalize(streamed.pop(name)).to_numpy() == pytest.approx(
            pd.json_normalize(whole.pop(name)).to_numpy()
        )
    assert whole == streamed


def test_a_late_failure_leaves_no_part_of_the_output(run, frame, trained, monkeypatch):
    Path("broken.csv").write_text(frame.to_csv(index=False) + '1,2,3,"x\n')
    assert run(f"predict m.strate broken.csv {SMALL}")[:2] == (2, "")
    calls, answer = [], Ensemble.answers

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return answer(*arguments)

    monkeypatch.setattr(Ensemble, "answers", interrupted)
    Path("out.csv").write_text("earlier")
    before = set(Path().iterdir())
    assert run(f"predict m.strate rows.parquet {SMALL} --out out.csv").status == 130
    assert (Path("out.csv").read_text(), set(Path().iterdir())) == ("earlier", before)


def test_an_interrupted_run_resumes_to_the_same_bits(run, frame, trained, monkeypatch):
    line, stops = f"{TRAIN} {SMALL} --checkpoint c.ckpt --out n.strate", iter([0.1, 0.5, 0.8, 2])
    fit = fitting.fit_streamed

    def stopping(stock, orders):
        def progress(done, limit=next(stops)):  # noqa: B008
            if done > limit:
                raise KeyboardInterrupt

        return fit(stock, orders._replace(progress=progress))

    monkeypatch.setattr(fitting, "_LEG_SECONDS", 0)
    monkeypatch.setattr("strate.cli.tables.fitting.fit_streamed", stopping)
    for _ in range(3):
        assert run(line).status == 130
        assert (strate.load("n.strate").predict(frame) == frame.band).mean() > 0.6
    assert run(line).status == 0
    assert Path("n.strate").read_bytes() == Path("m.strate").read_bytes()

    monkeypatch.setattr("strate.cli.tables.fitting.fit_streamed", fit)
    assert "dropout was not given" in run(f"{line} --dropout 0.2").err
    frame.assign(a=frame.a + 1).to_parquet("rows.parquet")
    assert "checksum was" in run(line).err


def test_labels_keep_their_spelling(run):
    labels = np.repeat(["1.1", "1.10", "2"], 2000)
    pd.DataFrame({"x": np.arange(6000) / 7, "y": labels}).to_csv("t.csv", index=False)
    for budget in ("", "--max-memory 100kB"):
        line = f"train t.csv --task classification --epochs 1 {budget} --out m.strate --json"
        assert run(line).json["classes"] == ["1.1", "1.10", "2"]
        assert run(f"evaluate m.strate t.csv {budget} --json").json["metrics"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{TRAIN} --max-memory lots", "--max-memory must be a size"),
        (f"train rows.parquet --target bnad {SMALL}", "Did you mean 'band'"),
        (f"predict m.strate rows.parquet {SMALL} --json", "give --out FILE"),
        (f"predict m.strate blobs.npz {SMALL}", "--max-memory has no effect"),
    ],
)
def test_refusals_name_the_cause(run, frame, request, line, message):
    if "m.strate" in line:
        request.getfixturevalue("trained")
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("budget", ["", SMALL])
def test_a_diverged_run_still_gives_its_json_and_report(run, frame, budget):
    line = f"train rows.parquet --target price {budget} --optimizer sgd --learning-rate 50"
    result = run(f"{line} --json --report r.html --out m.strate")
    said = json.loads(result.out)
    assert (result.status, said["metrics"], Path("m.strate").exists()) == (1, None, False)
    assert [(x["code"], x["advice"]) for x in said["findings"]] == [("diverged", "Try 5.")]
    assert "Training diverged" in Path("r.html").read_text()
    assert "learning rate 50" in result.err


def test_a_sweep_refuses_a_table_that_it_cannot_hold(run, frame):
    refused = run(f"sweep rows.parquet --target band {SMALL}")
    assert (refused.status, "Raise --max-memory" in refused.err) == (2, True)


def test_rare_classes_have_their_share_of_the_held_out_rows(run):
    """Only the common class, which is half the rows, can be told apart."""
    rng = np.random.default_rng(0)
    labels = np.where(rng.random(6000) < 0.5, 0, rng.integers(1, 300, 6000))
    frame = pd.DataFrame(rng.normal(size=(6000, 6)), columns=list("abcdef"))
    frame.assign(a=frame.a + 9 * (labels == 0), y=[f"c{x}" for x in labels]).to_parquet("t.parquet")
    found = run("train t.parquet --target y --hidden 8 --epochs 3 --max-memory 100kB --json").json
    assert found["streamed"]
    assert found["metrics"]["accuracy"] == pytest.approx(0.5, abs=0.03)
