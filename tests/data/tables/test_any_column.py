"""Any column is read as what was written in it, or refused clearly."""

import datetime
import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from strate.data.tables.cells import from_objects
from strate.data.tables.column import Column
from strate.data.tables.notation import Notation
from strate.data.tables.schema import Schema
from strate.data.tables.table import Table
from strate.data.tables.target import learn_target
from strate.storage.values import Codec
from tests.fuzzing import attempt, examples, little_memory

NAMES = st.sampled_from(["c", "id", "date", "created_at", "label", ""])
ODD_TEXTS = [
    *("NA", "None", "Nat", "NAT", "-", "inf", "yes", "no", "1", "1.0", "01", "1.10", "1.1", "²"),
    *("1,234", "1.234", "1e999", "9" * 400, "9" * 5000, "1.5e99", "٣", "1\0", "7%", "$5", "5 kg"),
    *("01/02/2024", "31/12/9999", "0001-01-01", "2024-01-01 99:59 +99", "1 Jan " + "9" * 20),
]
CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(),
    st.integers(),
    st.sampled_from([1e308, -1e308, 2**53 + 1, 10**400, 45_000, 20240230, 1.7e9, 5e18]),
    st.decimals(),
    st.datetimes(),
    st.timedeltas(),
    st.binary(max_size=2),
    st.text(max_size=4),
    st.text("0123456789.,-/: e%$()T", max_size=12),
    *[st.sampled_from(ODD_TEXTS)] * 3,
)
# Repeats take a column past the number of rows at which its role is judged.
COLUMNS = st.builds(list.__mul__, st.lists(CELLS, min_size=1, max_size=5), st.sampled_from([1, 20]))
TASKS = st.sampled_from([None, "classification", "regression"])


def table(name, values, **notation):
    columns = [from_objects(values), from_objects(np.linspace(0.1, 0.2, len(values)).tolist())]
    return Table([name, "other"], columns, Notation(columns, **notation))


@examples(200)
@given(NAMES, COLUMNS, COLUMNS, st.sampled_from([None, None, "numeric", "categorical"]))
def test_any_cells_in_training_and_later(name, values, later, order):
    with little_memory():
        training = table(name, values)
        schema = attempt(lambda: Schema.learn(training, **{order: [0]} if order else {}))
    if schema is None:
        return
    codec = Codec([Schema, Column], {})
    stored = json.dumps(codec.encode(schema, "schema"), allow_nan=False)
    assert codec.decode(json.loads(stored)) == schema
    own = schema.read(training)
    assert (own.codes >= 0).all()
    for columns in filter(None, [own, attempt(schema.read, table(name, later))]):
        assert not np.isinf(columns.numbers).any()
        assert (columns.codes < [len(levels) for levels in schema.levels]).all()
    if schema.columns[0].kind == "number":
        for value, number in zip(values, own.numbers[:, 0], strict=True):
            assert type(value) is not float or not np.isfinite(value) or number == value


@examples(200)
@given(NAMES, COLUMNS, TASKS)
def test_any_cells_as_the_target(name, values, task):
    data = table(name, values)
    if (target := attempt(learn_target, data, 0, task)) is None:
        return
    _, y = target.read(data)
    if target.classes is None:
        assert np.isfinite(y).all()
    else:
        assert set(y.tolist()) == set(range(len(set(target.classes.tolist()))))


@examples(100)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=2, max_size=6, unique=True),
    st.integers(0, 4),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["{}", " {} ", "${}", "{} €", "{} kg"]),
)
def test_numbers_are_read_as_written_or_refused(wholes, decimals, marks, form):
    numbers = [whole / 10**decimals for whole in wholes]
    texts = [
        form.format(f"{x:,.{decimals}f}".translate(str.maketrans(",.", marks))) for x in numbers
    ]
    data = table("c", texts)
    data.notation.points_are_usual = False
    if (schema := attempt(Schema.learn, data)) is None:
        data = table("c", texts, decimal="point" if marks[1] == "." else "comma")
        schema = Schema.learn(data)
    assert schema.read(data).numbers[:, 0].tolist() == numbers


@examples(100)
@given(
    st.lists(
        st.dates(datetime.date(1969, 1, 1), datetime.date(2068, 12, 31)),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%a, %B %d %Y"]),
)
def test_dates_are_read_as_written_or_refused(dates, form):
    texts = [date.strftime(form) for date in dates]
    if (schema := attempt(Schema.learn, data := table("c", texts))) is None:
        data = table("c", texts, date_order="day-first" if form[1] == "d" else "month-first")
        schema = Schema.learn(data)
    days = [(date - datetime.date(1970, 1, 1)).days for date in dates]
    assert schema.read(data).numbers[:, 0].tolist() == days
