import pandas as pd
import pytest

from strate.data.tables.table import as_table
from strate.data.tables.target import find_target, learn_target, spelling_matters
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


@pytest.mark.parametrize(
    ("values", "rows", "note"),
    [
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"], "'1.1', '1.10' are two classes"),
        (["01", "1", "2"], ["01", "1", "2"], "'01', '1' are two classes"),
        (["1", "1.0", "+1", "1,0", "2.000e+00"], [1, 1, 1, 1, 2], ""),
        (["NA", "EU", "APAC", None], ["NA", "EU", "APAC"], "'NA' is taken as a class"),
        (["Na", "K", "NA"], ["Na", "K"], "target is 'NA' have no target"),
        (["None", "Mild", None, "NA", "Severe"], ["None", "Mild", "Severe"], "is 'NA' have no"),
        (["MALE", "NA", "FEMALE"], ["MALE", "FEMALE"], "is 'NA' have no target"),
        (["YES", "NA", "NO"], ["YES", "NO"], "is 'NA' have no target"),
        (["Na", 1, 2], [1, 2], "is 'Na' have no target"),
        (["None", 1, 2], [1, 2], "is 'None' have no target"),
        (["Low", "Low", "LOW", "Low."], ["Low", "Low", "Low", "Low."], ""),
    ],
)
def test_no_class_is_merged_or_lost_in_silence(values, rows, note):
    target = learn_target(table(values), 0, "classification")
    assert target.classes[target.read(table(values))[1]].tolist() == rows
    assert note in " ".join(target.notes) if note else not target.notes


def test_a_later_file_may_spell_a_class_differently():
    target = learn_target(table(["007", "0.50", "None", "yes"]), 0)
    rows, y = target.read(table([7, 0.5, "NONE", "unknown", "TRUE"]))
    assert (rows.tolist(), y.tolist()) == ([0, 1, 2, 4], [1, 0, 2, 3])


def test_a_number_spelt_two_ways_is_not_guessed():
    versions = table(["1.1", "1.10", "1.2"] * 5)
    with pytest.raises(DataError, match=r"both '1\.1' and '1\.10'.*--task"):
        learn_target(versions, 0)
    assert learn_target(versions, 0, "regression").classes is None
    for values, matters in (([1.1, 1.2], True), ([1, 2], False), ([*range(30), 0.5], False)):
        data = table(values)
        assert spelling_matters(learn_target(data, 0), data.columns[0]) == matters


def test_long_codes_are_classes_with_all_their_digits():
    codes = [2**56 + 9 * step for step in range(60)]
    target = learn_target(table(codes * 3), 0)
    assert target.classes[target.read(table(codes))[1]].tolist() == codes
