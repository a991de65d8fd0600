"""No class of a text file is merged or lost in silence."""

from pathlib import Path

import pytest

#: The table is held, or streamed.
budgets = pytest.mark.parametrize("budget", ["", "--max-memory 30kB"])


def write(labels):
    rows = (f"{row % 3 + row / 10_000},{labels[row % 3]}\n" for row in range(900))
    Path("t.csv").write_text("size,y\n" + "".join(rows))


@budgets
@pytest.mark.parametrize(
    ("labels", "classes", "note"),
    [
        (["1.1", "1.10", "2b"], ["1.1", "1.10", "2b"], "are two classes"),
        (["NA", "EU", "APAC"], ["APAC", "EU", "NA"], "'NA' is taken as a class"),
        (["NA", "male", "female"], ["female", "male"], "target is 'NA' have no target"),
    ],
)
def test_close_calls_are_named(run, labels, classes, note, budget):
    write(labels)
    result = run(f"train t.csv --epochs 3 {budget} --out m.strate --json").json
    assert result["streamed"] == bool(budget)
    assert result["classes"] == classes
    assert note in " ".join(result["notes"])
    assert run(f"evaluate m.strate t.csv {budget} --json").json["metrics"] == result["metrics"]


@budgets
def test_a_number_spelt_two_ways_needs_a_task(run, budget):
    write(["1.1", "1.10", "1.2"])
    assert "--task" in run(f"train t.csv {budget}").err
    result = run(f"train t.csv --test t.csv --task classification --epochs 10 {budget} --json").json
    assert (len(result["classes"]), result["metrics"]["accuracy"]) == (3, 1)


def test_one_row_is_not_plural(run):
    write("abc")
    run("train t.csv --epochs 1 --out m.strate")
    Path("one.csv").write_text("size,y\n0.5,a\n")
    assert "the 1 row of" in run("predict m.strate one.csv --out p.csv").out
