import pandas as pd
import pytest

from strate.data.tables.table import as_table
from strate.data.tables.target import find_target, learn_target
from strate.errors import DataError


def table(values):
    return as_table(pd.DataFrame({"y": pd.Series(values, dtype=object)}))


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (["b", "a", "n/a", "None"], None, ["None", "a", "b"]),
        ([True, False], None, ["False", "True"]),
        ([0, "1.0", "-"], None, [0, 1]),
        ([10, 2, 3] * 5, None, [2, 3, 10]),
        (["01", "02"], None, ["01", "02"]),
        ([1, 2] * 9 + ["other"], None, ["1", "2", "other"]),
        ([10, 2, 3] * 5, "regression", None),
        ([10, 2, 3] * 2, None, None),
        (list(range(30)) * 10, None, None),
        (["$1", "$2", "$3"] * 9, None, None),
        ([0.5, 1.5], "classification", ["0.5", "1.5"]),
    ],
)
def test_the_task_follows_from_the_values(values, task, classes):
    found = learn_target(table(values), 0, task).classes
    assert (found if found is None else found.tolist()) == classes


def test_rows_with_no_target_are_left_out():
    rows, y = learn_target(table(["a", "b"]), 0).read(table(["B", None, "c", "?", "a"]))
    assert (rows.tolist(), y.tolist()) == ([0, 2, 4], [1, -1, 0])
    prices = table(["1,5", "n/a", None, "2,25"])
    rows, y = learn_target(prices, 0).read(prices)
    assert (rows.tolist(), y.tolist()) == ([0, 3], [1.5, 2.25])


@pytest.mark.parametrize(
    ("values", "task", "message"),
    [
        (["a", "a", None], None, "nothing to learn"),
        ([2.5, 2.5], None, "nothing to learn"),
        (["a", "b"], "regression", "needs numbers"),
        (["2024-01-01", "2024-01-02"], None, "dates"),
        ([f"name{i}" for i in range(50)], None, "--task classification"),
        (list(range(5_001)), "classification", "limit for classes is 5,000"),
    ],
)
def test_refusals_name_the_cause(values, task, message):
    with pytest.raises(DataError, match=message):
        learn_target(table(values), 0, task)


def test_finding_the_target():
    data = as_table(pd.DataFrame({"Sale Price": [1], "Label": [2]}))
    assert find_target(data, "sale_price") == 0
    assert find_target(data, None) == 1
    with pytest.raises(DataError, match="Did you mean 'Sale Price'"):
        find_target(data, "saleprise")
    with pytest.raises(DataError, match="--target: 'Sale Price'"):
        find_target(data.select([0]), None)
