"""A table is typed from a small sample here, and must come out as it does when held whole."""

import errno
import tempfile

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from strate.data.tables.files import read_table
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.reader import Reader
from strate.data.tables.schema import Schema
from strate.data.tables.scratch import Scratch
from strate.data.tables.streams import survey
from strate.data.tables.streams.budget import Budget
from strate.data.tables.streams.settling import Settler
from strate.data.tables.streams.source import open_source
from strate.data.tables.target import learn_target
from strate.errors import DataError, SettingError

N = 12_000
ROW, RNG = np.arange(N), np.random.default_rng(0)
NORMAL = RNG.normal(size=N).round(5)


def late(values, *last):
    return [*map(str, values[: N - len(last)]), *last]


DAYS = np.datetime64("2020-01-01") + np.sort(RNG.integers(12, size=N)) * 31
COLUMNS = {
    "label": late(np.where(ROW < N / 2, "no", "yes"), "seldom"),
    "measure": late(NORMAL, "1e9", "-1e9", "broken"),
    "stray run": late(NORMAL, *["pending"] * 1000),
    "many strays": late(NORMAL, *(f"error {n}" for n in range(600))),
    "rare level": late(RNG.choice(["a", "b"], N), "c", ""),
    "sorted levels": [f"shop {n}" for n in ROW // 20],
    "nearly constant": late(ROW * 0, "1"),
    "nearly empty": late([""] * N, "4", "7"),
    "constant": late(ROW * 0),
    "nearly boolean": late(RNG.choice(["yes", "no"], N), "maybe"),
    "boolean": late(RNG.choice(["yes", "no"], N), ""),
    "n": late(ROW),
    "tens": late(RNG.permutation(N) * 10),
    "padded": [f"{n:07}" for n in ROW],
    "amount": late(RNG.choice(10**7, N, replace=False)),
    "customer id": late(RNG.integers(N // 3, size=N)),
    "code": [f"k{n:x}z" for n in RNG.permutation(N)],
    "day": late([f"{day:%d/%m/%Y}" for day in DAYS.tolist()], "25/12/2021"),
    "us day": late([f"{day:%m/%d/%Y}" for day in DAYS.tolist()], "12/25/2021"),
    "seconds": late(1_700_000_000 + 60 * ROW),
    "thousands": late([f"{n % 9 + 1},250" for n in ROW], "1,000,000"),
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    path = tmp_path_factory.mktemp("streams") / "t.csv"
    pl.DataFrame(COLUMNS).write_csv(path)
    with pytest.MonkeyPatch.context() as patch:
        return read_table(path), streamed(path, patch, 100_000)


def streamed(path, patch, tally_bytes, **focus):
    patch.setattr(survey, "_MOST_SAMPLED", 500)
    patch.setattr(survey, "_LEAST_TALLY_BYTES", tally_bytes)
    reader = Reader(path, Dialect(), size=200_000)
    source = open_source(reader, Budget(1000), lambda first: survey.Focus(0, **focus))
    assert source.survey
    return source


@pytest.fixture(scope="module")
def schemas(both):
    whole, source = both
    settler = Settler(source.survey.schema(source.table), source.table)
    pieces = [settler.schema.read(settler.settle(piece)) for piece in source.pieces()]
    assert len(pieces) > 10
    return Schema.learn(whole), settler.recounted(), pieces


@pytest.mark.parametrize("name", COLUMNS)
def test_each_column_is_understood_as_in_memory(schemas, name):
    expected, found = (schema.columns[list(COLUMNS).index(name)] for schema in schemas[:2])
    assert (found.kind, found.levels) == (expected.kind, expected.levels)
    if expected.used:
        assert (found.gaps, found.ranges) == (expected.gaps, expected.ranges)
        assert found.warning.split(" (")[0] == expected.warning.split(" (")[0]
    if expected.kind in ("number", "date"):
        assert found.note == expected.note


def test_each_piece_is_read_as_part_of_the_whole(both, schemas):
    numbers, codes = map(np.vstack, zip(*schemas[2], strict=True))
    expected = schemas[0].read(both[0])
    assert_array_equal(numbers, expected.numbers)
    assert_array_equal(codes, expected.codes)


def test_a_class_of_one_row_is_found(both):
    assert learn_target(both[1].table, 0).classes.tolist() == ["no", "seldom", "yes"]


def test_levels_that_do_not_fit_are_owned_up_to(tmp_path, monkeypatch):
    codes = RNG.permutation(N) % 4000
    frame = pl.DataFrame({"y": ROW % 2, "shop": [f"s{n}x" for n in codes], "zip": codes})
    frame.write_parquet(path := tmp_path / "t.parquet")
    source = streamed(path, monkeypatch, 40_000, categorical=[2])
    for column in source.survey.schema(source.table, categorical="zip").columns[1:]:
        assert (column.kind, "--max-memory" in column.warning) == ("category", True)
        assert int(column.warning.split()[3].replace(",", "")) == pytest.approx(4000, rel=0.2)


def test_too_many_classes_are_refused_though_few_were_sampled(tmp_path, monkeypatch):
    frame = pl.DataFrame({"y": [f"c{n}x" for n in ROW // 2], "x": NORMAL})
    frame.write_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(DataError, match="6,000 different values"):
        learn_target(streamed(path, monkeypatch, 2_000_000).table, 0)


@pytest.mark.parametrize(
    ("text", "n_bytes"), [("500MB", 5e8), ("1.5 gb", 1.5e9), ("2GiB", 2**31), ("64k", 64e3)]
)
def test_sizes(text, n_bytes):
    assert Budget.parse(text).n_bytes == n_bytes


@pytest.mark.parametrize("text", ["500", "", "0MB", "-1GB", "lots", "1,5GB"])
def test_what_is_no_size(text):
    with pytest.raises(SettingError, match="such as 500MB"):
        Budget.parse(text)


def test_scratch_leaves_no_name_and_explains_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    scratch = Scratch(4)
    assert [scratch.append(x) for x in (b"abc", b"defg")] == [0, 3]
    assert (scratch.read(2, 3), list(tmp_path.iterdir())) == (b"cde", [])

    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(OSError, match=f"{tmp_path}: No space left.*TMPDIR"):
        Scratch(4).append(b"abcde")
