import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from strate.data.tables.schema import Schema
from strate.data.tables.table import as_table
from strate.errors import DataError, SettingError

NAN = np.nan
ROWS = {
    "size": [1.5, None, 3.0, 4.25],
    "rooms": [1, 2, None, 2],
    "town": ["b", "a", None, "b"],
    "garden": [True, False, True, None],
    "sold": [datetime.date(1970, 1, day) for day in (2, 3, 4, 5)],
    "fee": [Decimal("0.5"), Decimal(1), None, Decimal(2)],
}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).convert_dtypes(),
        pd.DataFrame(ROWS).astype({"town": "category", "sold": "datetime64[ns]"}),
        pd.DataFrame(ROWS).astype({"town": pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))}),
        pd.DataFrame(ROWS).astype(str),
        pl.DataFrame(ROWS),
        pl.DataFrame(ROWS).cast({"town": pl.Categorical}).lazy(),
        pd.DataFrame(ROWS).to_numpy(),
        [list(row) for row in zip(*ROWS.values(), strict=True)],
    ],
)
def test_every_kind_of_frame_gives_the_same_columns(frame):
    schema = Schema.learn(frame)
    numbers, codes = schema.read(frame)
    expected = [[1.5, 1, 1, 1, 0.5], [NAN, 2, 0, 2, 1], [3, NAN, 1, 3, NAN], [4.25, 2, NAN, 4, 2]]
    assert_array_equal(numbers, expected)
    assert schema.levels == [["a", "b", None]]
    assert codes.tolist() == [[1], [0], [2], [1]]
    assert codes.dtype == np.int32


def test_columns_are_matched_by_name():
    schema = Schema.learn(pd.DataFrame({"lot_area": [1, 2], "Town": ["a", "b"]}))
    numbers, codes = schema.read(pl.DataFrame({"more": [0], " TOWN": ["b"], "Lot Area": [7]}))
    assert (numbers.tolist(), codes.tolist()) == ([[7]], [[1]])
    with pytest.raises(DataError, match=r"missing: 'lot_area'\. Is 'lot_areas'"):
        schema.read(pd.DataFrame({"lot_areas": [1], "Town": ["a"]}))


def test_names_that_differ_only_in_case_do_not_stand_in_for_each_other():
    schema = Schema.learn(pd.DataFrame({"x": [1, 2], "X": [3, 4]}))
    assert schema.read(pd.DataFrame({"X": [5], "x": [6]})).numbers.tolist() == [[6, 5]]
    with pytest.raises(DataError, match="missing: 'X'"):
        schema.read(pd.DataFrame({"x": [6]}))


def test_a_column_that_was_left_out_is_not_needed_again():
    schema = Schema.learn(pd.DataFrame({"a": [1, 2], "b": [3, 5]}), drop="A")
    assert schema.read(pd.DataFrame({"b": [9]})).numbers.tolist() == [[9]]


def test_every_column_of_a_plain_array_is_a_number():
    X = np.column_stack([np.arange(50), np.ones(50), 1.6e9 + np.arange(50)])
    schema = Schema.learn(X)
    assert_array_equal(schema.read(X).numbers, X)
    with pytest.raises(DataError, match="X has 2 features"):
        schema.read(X[:, :2])


@pytest.mark.parametrize(
    ("trained", "later", "expected"),
    [
        ([1, 2, 30], ["30", " 1.0", "002", "x"], ["30", "1", "2", -1]),
        (["1", "a", "2.5"], [2.5, 1.0, 7.0], ["2.5", "1", -1]),
        (["red", "blue", "red"], ["RED ", "green", None], ["red", -1, -1]),
        (["red", "n/a", "red"], [None, "", "?"], [None, None, None]),
        (["Aa", "AA", "aa"], ["aa", "AA"], ["aa", "AA"]),
        (["Male", "male", "Male", "x"], ["male", "MALE"], ["Male", "Male"]),
        (["None", "Stone"], [None, "Stone"], ["None", "Stone"]),
        (["caf\u00e9", "x"], ["cafe\u0301"], ["caf\u00e9"]),
    ],
)
def test_levels_are_matched_however_they_are_spelt(trained, later, expected):
    schema = Schema.learn(pd.DataFrame({"c": trained}), categorical=["c"])
    codes = schema.read(pd.DataFrame({"c": later})).codes[:, 0]
    assert [schema.levels[0][code] if code >= 0 else -1 for code in codes] == expected


def test_a_number_column_that_later_holds_words_is_refused():
    schema = Schema.learn(pd.DataFrame({"a": [1.5, 2]}))
    assert_array_equal(
        schema.read(pd.DataFrame({"a": ["3", "oops", "4"]})).numbers.T, [[3, NAN, 4]]
    )
    with pytest.raises(DataError, match=r"'a' held numbers.*'low'"):
        schema.read(pd.DataFrame({"a": ["low", "low", "4"]}))


def test_another_unit_is_not_taken_for_the_trained_one():
    schema = Schema.learn(pd.DataFrame({"a": ["1 kg", "2 kg"]}))
    assert schema.read(pd.DataFrame({"a": ["3 kg"]})).numbers.tolist() == [[3]]
    with pytest.raises(DataError, match="3 lb"):
        schema.read(pd.DataFrame({"a": ["3 lb"]}))


def test_dates_beyond_training_stay_within_its_range():
    days = pd.date_range("2020-01-01", "2021-12-31")
    schema = Schema.learn(pd.DataFrame({"day": days}))
    later = pd.Timestamp("2030-03-15")
    row = schema.read(pd.DataFrame({"day": [later]})).numbers[0]
    assert dict(zip(schema.number_names, row, strict=True)) == {
        "day: time": (days[-1] - pd.Timestamp(0)).days,
        "day: day of year": later.day_of_year,
        "day: day of month": 15,
        "day: weekday": later.weekday(),
    }


def test_one_moment_in_any_form_gives_the_same_features():
    moments = pd.date_range("2021-01-01", periods=400, freq="25h", tz="UTC")
    schema = Schema.learn(pd.DataFrame({"at": moments}))
    expected = schema.read(pd.DataFrame({"at": moments})).numbers
    assert_array_equal(expected[:, -1], moments.hour)
    paris = moments.tz_convert("Europe/Paris")
    for form in (paris, paris.astype(str), moments.as_unit("s").asi8, moments.as_unit("ms").asi8):
        assert_array_equal(schema.read(pd.DataFrame({"at": form})).numbers, expected)


def test_one_row_is_read_as_training_settled_it():
    frame = pd.DataFrame({"day": ["13/01/2024", "01/02/2024"], "n": ["1,5", "1,234"]})
    schema = Schema.learn(frame)
    assert_array_equal(schema.read(frame[1:]).numbers, schema.read(frame).numbers[1:])
    assert schema.read(frame[1:]).numbers[0, -1] == 1.234


@pytest.mark.parametrize(
    ("frame", "options", "error", "message"),
    [
        (pd.DataFrame({"price": [1, 2]}), {"drop": ["prise"]}, DataError, "mean 'price'"),
        (np.eye(2), {"drop": [2]}, SettingError, "names or positions"),
        (np.eye(2), {"drop": [0], "categorical": ["x0"]}, SettingError, "both"),
        (np.eye(2), {"drop": [0, 1]}, DataError, "No column is left"),
        (np.zeros((0, 2)), {}, DataError, "no rows"),
        (np.zeros(3), {}, DataError, "2D"),
        (np.zeros((1, 20_001)), {}, DataError, "limit is 20,000"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, DataError, "same name"),
    ],
)
def test_refusals_name_the_cause(frame, options, error, message):
    with pytest.raises(error, match=message):
        Schema.learn(frame, **options)


@pytest.mark.parametrize(("first", "later"), [([0, 1, 2], [2, 1, 0]), ([2, 0, 1], [0, 1, 2])])
def test_numbered_columns_are_matched_by_their_numbers(first, later):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 3)))
    schema = Schema.learn(frame[first])
    assert_array_equal(schema.read(frame[later]).numbers, frame[first].to_numpy())
    assert_array_equal(schema.read(frame[first].to_numpy()).numbers, frame[first].to_numpy())


def test_a_categorical_type_makes_whole_numbers_codes():
    codes = [75001, 13002, 75001, 69003]
    frame = pd.DataFrame(
        {
            "postcode": pd.Categorical(codes),
            "stars": pd.Categorical([1, 2, 2, 5], ordered=True),
            "area": pd.Categorical(["52,5", "n/a", "80,0", "52,5"]),
        }
    )
    assert [c.kind for c in Schema.learn(frame).columns] == ["category", "number", "number"]
    frame = pl.DataFrame({"postcode": codes}).cast(pl.String).cast(pl.Categorical)
    assert Schema.learn(frame).levels == [["13002", "69003", "75001"]]


@pytest.mark.parametrize("nested", [[1, 2], {"a": 1}])
def test_a_nested_column_does_not_stop_the_others(nested):
    column = pd.arrays.ArrowExtensionArray(pa.array([nested, None, nested]))
    frame = pd.DataFrame({"nested": column, "n": [3, 1, 2]})
    assert_array_equal(Schema.learn(frame, drop="nested").read(frame).numbers[:, 0], [3, 1, 2])


def test_integers_wider_than_those_of_numpy():
    frame = pl.DataFrame({"n": [3, 1, 2]}).cast(pl.Int128)
    assert_array_equal(Schema.learn(frame).read(frame).numbers[:, 0], [3, 1, 2])


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("last", [5, None, 2**53 + 1])
@pytest.mark.parametrize("first", [1, None])
def test_many_columns_of_one_type_keep_their_gaps_and_digits(library, first, last):
    columns = {}
    for place in range(5):
        columns |= {f"n{place}": [place, place, 7], f"x{place}": [place + 0.5, None, 0.25]}
    columns["n4"] = [first, 0, last]
    frame = pl.DataFrame(columns)
    if library == "pandas":
        frame = pd.DataFrame({name: pd.array(values) for name, values in columns.items()})
    found = [cells.written().tolist() for cells in as_table(frame).columns]
    assert found == [["" if x is None else str(x) for x in values] for values in columns.values()]


def test_a_mask_is_not_taken_for_positions():
    assert not Schema.learn(np.eye(3), drop=np.int64(2)).columns[2].used
    with pytest.raises(SettingError, match="not True and False"):
        Schema.learn(np.eye(3), drop=[False, False, True])


def test_names_that_are_the_same_as_text_are_refused():
    with pytest.raises(DataError, match="same name"):
        Schema.learn(pd.DataFrame(np.eye(2), columns=[1, "1"]))
