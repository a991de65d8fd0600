import csv
import io
from pathlib import Path

import numpy as np
import pytest

import strate
from strate.cli.spreadsheet import write_csv


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_row_for_each_row_with_probabilities(run):
    run("train blobs.npz --epochs 5 --out m")
    model, X = strate.load("m"), np.load("blobs.npz")["X"]
    np.save("new.npy", X)
    shown = run("predict m new.npy").out
    rows = table(shown)
    assert list(rows[0]) == ["prediction", "probability_=high", "probability_low"]
    expected = [{"low": "low", "=high": "'=high"}[label] for label in model.predict(X)]
    assert [row["prediction"] for row in rows] == expected
    low = [float(row["probability_low"]) for row in rows]
    np.testing.assert_allclose(low, model.predict_proba(X)[:, 1], rtol=1e-6)
    run("predict m blobs.npz --out p.csv")
    assert Path("p.csv").read_text() == shown
    assert run("predict m new.npy --json").json["prediction"] == model.predict(X).tolist()


def test_values_lose_no_digit(run):
    run("train prices.npz --epochs 1 --out m")
    predicted = [float(row["prediction"]) for row in table(run("predict m prices.npz").out)]
    assert predicted == strate.load("m").predict(np.load("prices.npz")["X"]).tolist()


@pytest.mark.parametrize(
    ("data", "count"),
    [("images", 30), ("images --part train", 90), ("images/train-images-idx3-ubyte", 90)],
)
def test_which_images_are_predicted(run, data, count):
    run("train images --out m")
    rows = table(run(f"predict m {data}").out)
    assert [int(row["prediction"]) for row in rows] == [0, 1, 2] * (count // 3)


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-1+1", "'-1+1"),
        (" +A1", "' +A1"),
        ("\t=A1", "\t'=A1"),
        ("a;=A1", "a;'=A1"),
        ("a\r=A1", "a\n'=A1"),
        ("a,=A1", "a,=A1"),
        ("-1", "-1"),
        (-2.5, "-2.5"),
    ],
)
def test_no_cell_becomes_a_formula(cell, written):
    file = io.BytesIO()
    write_csv([("name", np.array([cell]))], file)
    assert table(file.getvalue().decode()) == [{"name": written}]
