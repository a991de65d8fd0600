from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from strate.data.tables.schema import Schema
from strate.errors import DataError

NAN = np.nan
RNG = np.random.default_rng(0)


def learnt(values, name="c", **options):
    frame = pd.DataFrame({name: values, "other": np.linspace(0.1, 0.9, len(values))})
    schema = Schema.learn(frame, **options)
    return schema.columns[0], schema.read(frame).numbers[:, 0]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1.5", "n/a", "?", "#DIV/0!", "-", "inf", " 2 "], [1.5, NAN, NAN, NAN, NAN, NAN, 2]),
        (["1,5", "1,234", "1.000,25"], [1.5, 1.234, 1000.25]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["$1,200.50", "-$3", "($4)", "7"], [1200.5, -3, -4, 7]),
        (["−2", "3-", "+4", ".5", "1e3", "1.5E-1"], [-2, -3, 4, 0.5, 1000, 0.15]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["36 months", "60 months"], [36, 60]),
        (["13:30", "1:15 pm", "12:00 AM"], [13.5, 13.25, 0]),
        (["yes", "No", "TRUE", "n/a"], [1, 0, 1, NAN]),
        (["5", None, "5"], [5, NAN, 5]),
    ],
)
def test_numbers_as_people_write_them(texts, expected):
    column, values = learnt(texts)
    assert column.kind in ("number", "boolean")
    assert column.gaps == np.isnan(expected).sum()
    assert not column.warning
    assert_allclose(values, expected)


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-01-02", "2024-01-31"],
        ["02/01/2024", "31/01/2024"],
        ["1/2/24", "1/31/24"],
        ["02.01.2024", "31.01.2024"],
        ["2 Jan 2024", "31-JAN-24"],
        ["January 2nd, 2024", "Wed, Jan 31 2024"],
        ["2024-01-02T01:30:00+01:30", "2024-01-30 7:00 PM -0500"],
        [20240102, 20240131],
        [45293, 45322],
        [1704153600, 1706659200],
    ],
)
def test_dates_as_people_write_them(texts):
    column, days = learnt(texts, "order_date")
    assert column.kind == "date"
    assert_allclose(days, np.array(["2024-01-02", "2024-01-31"], "M8[D]").astype(int))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,234", "5,678"], r"'1,234' could be 1234 or 1\.234.*--decimal"),
        (["01/02/2024", "03/04/2024"], "2024-02-01 or 2024-01-02.*--date-order"),
        (["13/02/2024", "02/13/2024", "03/04/2024"], "--date-order"),
    ],
)
def test_a_form_with_two_readings_is_not_guessed(texts, message):
    with pytest.raises(DataError, match=message):
        learnt(texts)


def test_another_column_can_settle_a_form():
    frame = pd.DataFrame({"a": ["1,234", "5,678"], "b": ["0,5", "1,25"]})
    assert Schema.learn(frame).read(frame).numbers[:, 0].tolist() == [1.234, 5.678]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("id", range(8), "identifier"),
        ("Unnamed: 0", range(8), "identifier"),
        ("sample", RNG.permutation(100)[:75] + 1001, "identifier"),
        ("CustomerId", RNG.choice(10**9, 50, replace=False) + 10**9, "identifier"),
        ("ref", [f"A-{i}" for i in range(30)], "identifier"),
        ("year", range(1950, 2020), "number"),
        ("price", RNG.choice(10**6, 50, replace=False), "number"),
        ("body_mass_index", RNG.normal(25, 3, 50), "number"),
        ("store_id", [1, 2, 3] * 10, "number"),
        ("population", RNG.integers(10**8, 2 * 10**9, 50), "number"),
        ("seen", RNG.integers(1.6e9, 1.7e9, 50), "date"),
        ("c", [None] * 5, "left out"),
        ("c", ["n/a", "?", None], "left out"),
        ("c", [7] * 5, "left out"),
        ("c", ["x"] * 5, "left out"),
        ("c", ["x", None, "x"], "category"),
        ("c", ["None", "Unknown", "None"], "category"),
        ("c", ["1st", "2nd", "3rd"] * 3, "category"),
        ("c", ["1-5", "6-10"] * 3, "category"),
        ("c", ["Jan", "May"] * 3, "category"),
        ("c", ["yes", "no", "maybe"], "category"),
    ],
)
def test_kinds(name, values, kind):
    assert learnt(list(values), name)[0].kind == kind


def test_words_among_numbers_never_pass_in_silence():
    numbers = [str(number / 2) for number in range(40)]
    for texts in (["pending", *numbers], ["<0.1"] * 60 + numbers):
        column, values = learnt(texts)
        assert column.kind == "number"
        assert repr(texts[0]) in column.warning
        assert_allclose(values[-40:], np.arange(40) / 2)
    doors = ["2", "3", "4", "5more"] * 5
    column = learnt(doors)[0]
    assert column.kind == "category"
    assert "--numeric" in column.warning
    assert_allclose(learnt(doors, numeric=["c"])[1][:4], [2, 3, 4, NAN])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.none() | st.floats() | st.integers() | st.text("0123456789.,-/: e%$()TnaJ", max_size=12),
        min_size=2,
        max_size=8,
    ),
    st.sampled_from(["c", "id", "date"]),
)
def test_any_cells_give_usable_values_or_a_clear_error(cells, name):
    try:
        _, values = learnt(pd.Series(cells, dtype=object), name)
    except DataError as error:
        message = str(error)
    else:
        assert not np.isinf(values).any()
        return
    assert "could be" in message


@pytest.mark.parametrize("form", ["{} m2", "{} sq ft", "{} kr.", "Rs. {}", "USD{}"])
def test_a_unit_does_not_make_a_number_a_category(form):
    column, values = learnt([form.format(size) for size in (43, 7.5, 43)])
    assert column.kind == "number"
    assert_allclose(values, [43, 7.5, 43])


def test_mixed_units_are_not_silently_a_category():
    column, _ = learnt([f"{size} {unit}" for size in range(1, 9) for unit in ("kg", "g")] * 2)
    assert column.kind == "category"
    assert "several units" in column.warning
    assert not learnt(["1st", "2nd", "3rd"] * 10)[0].warning


def test_a_month_and_a_year_are_a_date():
    column, days = learnt(["01/1970", "2/1970", "03/1970"])
    assert column.kind == "date"
    assert_allclose(days, [0, 31, 59])


@pytest.mark.parametrize(
    ("name", "values", "kind", "warning"),
    [
        ("customer_number", np.arange(40) * 977, "identifier", ""),
        ("customerid", np.arange(40) * 977, "identifier", ""),
        ("X", np.arange(40), "identifier", ""),
        ("x", np.arange(40), "number", "rises with every row"),
        ("record", np.arange(40)[::-1] * 10, "identifier", "--numeric keeps it"),
        ("entry", np.delete(np.arange(50), [3, 4, 20]) * 7 + 1002, "identifier", "--numeric"),
        ("entry", RNG.permutation(150)[:120] * 5, "identifier", "--numeric keeps it"),
        ("entry", np.arange(40) ** 2, "number", "rises with every row"),
        ("entry", np.arange(200) // 2 * 10, "number", ""),
        ("wavelength_nm", np.arange(400, 1000, 5), "number", ""),
        ("elapsed seconds", np.arange(200) * 30, "number", ""),
        ("patient_id", np.arange(40) // 2, "number", "suggests codes"),
        ("year", np.arange(1980, 2020), "number", ""),
        ("Reynolds number", np.arange(40)[::-1] * 977, "number", ""),
    ],
)
def test_a_possible_identifier_is_left_out_or_pointed_out(name, values, kind, warning):
    column, _ = learnt(values, name)
    assert column.kind == kind
    assert warning in column.warning if warning else not column.warning


@pytest.mark.parametrize("form", [int, str, np.int64, Decimal])
@pytest.mark.parametrize("first", [2**53, 1_234_567_890_123_456_789])
def test_codes_too_long_for_a_float_stay_apart(form, first):
    codes = [first + step for step in range(3)]
    column, _ = learnt(pd.Series([form(code) for code in codes] * 10, dtype=object))
    assert (column.kind, column.levels) == ("category", list(map(str, codes)))
    assert "--numeric" in column.warning


def test_long_times_and_quantities_are_not_codes():
    nanoseconds = 1_700_000_000_000_000_001 + np.arange(30) // 3 * 10**12
    assert learnt(nanoseconds, "created_at")[0].kind == "date"
    assert learnt(3**35 + 7 ** np.arange(5, 20), "amount")[0].kind == "number"
