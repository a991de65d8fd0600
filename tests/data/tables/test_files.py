import csv
import datetime
import gzip
import io

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from strate.data.tables.files import read_table
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.schema import Schema
from strate.errors import DataError

NAMES = ["town", "area", "price", "sold"]
ROWS = [
    ["Orléans", 1.5, 1200, datetime.date(2024, 1, 31)],
    ['Sète, "sud"', 2.125, 950, datetime.date(2024, 2, 1)],
    ["Besançon", None, 30500, datetime.date(2024, 3, 2)],
    ["Orléans", -4.0, 7, datetime.date(2024, 4, 3)],
]
FRAME = pl.DataFrame(ROWS, NAMES, orient="row")


def written(separator=",", rows=(NAMES, *ROWS), **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


CLEAN = written()
LINES = CLEAN.splitlines(keepends=True)
FORMS = {
    "clean.csv": CLEAN,
    "tabs.tsv": written("\t"),
    "bars.txt": written("|"),
    "decimal commas.CSV": written(";").replace(".", ","),
    "thousands.csv": written(";").replace(".", ",").replace("1200", "1.200"),
    "spaced.csv": CLEAN.replace(",", ", "),
    "quoted.csv": written(quoting=csv.QUOTE_ALL),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": written("\t").replace("\n", "\r\n").encode("utf-16"),
    "windows.csv": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "title.csv": f"Sales, by town\n\n{CLEAN}",
    "padded title.csv": f"Sales,,,\n,,,\n{CLEAN}",
    "declared.csv": f"sep=;\n{written(';')}",
    "empty rows.csv": "".join([*LINES[:2], "\n,,,\n  \n", *LINES[2:], "\n,,,\n"]),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "trailing rows.csv": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "units.csv": "".join([LINES[0], ",m2,EUR,\n", *LINES[1:]]),
    "groups.csv": f"what,what,sale,sale\n{CLEAN}",
    "total.csv": f"{CLEAN}Total,-0.375,32657,\nSource: our own\n",
    "joined.csv": "".join([*LINES[:3], LINES[0], *LINES[3:]]),
    "it's [a] file*?.csv": CLEAN,
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", verbatim=(), **dialect):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Dialect(**dialect), verbatim=verbatim)

    return read


def assert_is_the_frame(table):
    assert list(table.names) == NAMES
    schema, expected = Schema.learn(table), Schema.learn(FRAME)
    assert schema.levels == expected.levels == [["Besançon", "Orléans", 'Sète, "sud"']]
    for found, wanted in zip(schema.read(table), expected.read(FRAME), strict=True):
        assert_array_equal(found, wanted)


def numbers(table):
    return Schema.learn(table).read(table).numbers.tolist()


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_table(read, name):
    assert_is_the_frame(read(FORMS[name], name))


def test_parquet_names_are_not_patterns(tmp_path):
    folder = tmp_path / "town=x"
    folder.mkdir()
    FRAME.head(1).write_parquet(folder / "it's a.parquet")
    with (folder / "it's [a].parquet").open("wb") as file:
        FRAME.write_parquet(file)
    assert_is_the_frame(read_table(folder / "it's [a].parquet"))


def test_parquet_types(tmp_path):
    noon = datetime.datetime(2024, 1, 1, 12, tzinfo=datetime.UTC)
    columns = {
        "at": pl.Series([noon, None]).dt.convert_time_zone("Asia/Tokyo"),
        "big": [2**60 + 1, None],
        "flag": [True, None],
        "fee": pl.Series(["1.25", None]).cast(pl.Decimal(9, 2)),
        "wait": [datetime.timedelta(minutes=90), None],
        "tags": [[1, 2], None],
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
    found = [cells.written().tolist() for cells in read_table(tmp_path / "t.parquet").columns]
    assert found[:4] == [[x, ""] for x in ("2024-01-01 12:00:00", str(2**60 + 1), "True", "1.25")]
    assert found[5] == ["[1, 2]", ""]


@pytest.mark.parametrize("scale", [0, 2])
def test_long_parquet_decimals_keep_their_digits(tmp_path, scale):
    codes = [str(2**53), str(2**53 + 1), str(-(2**53) - 1), "7", None]
    column = pl.Series(codes).cast(pl.Decimal(20, scale))
    pl.DataFrame({"code": column}).write_parquet(tmp_path / "t.parquet")
    (cells,) = read_table(tmp_path / "t.parquet").columns
    assert [text.removesuffix(".00") or None for text in cells.written()] == codes
    assert cells.numbers[3] == 7


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Cover page"
    sales = book.create_sheet("Sales")
    for row in [["Sales"], [], NAMES, *ROWS]:
        sales.append([None, *row])
    sales["C6"] = "#DIV/0!"
    other = book.create_sheet("Other")
    for row in (["a", "b"], [1, True], [2, False]):
        other.append(row)
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    assert_is_the_frame(table)
    assert "--sheet" in table.notes[0]
    assert "row 3" in table.notes[1]
    assert numbers(read_table(path, Dialect(sheet="Other"))) == [[1, 1], [2, 0]]
    with pytest.raises(DataError, match="no sheet 'x', only"):
        read_table(path, Dialect(sheet="x"))


def test_options_settle_what_the_file_does_not(read):
    content = "a;b\n1.234;7\n2.500;8\n"
    with pytest.raises(DataError, match="--decimal"):
        numbers(read(content))
    assert numbers(read(content, decimal="comma")) == [[1234, 7], [2500, 8]]
    assert numbers(read(content, decimal="point")) == [[1.234, 7], [2.5, 8]]
    dates = "d,b\n01/02/1970,1\n01/03/1970,2\n"
    assert numbers(read(dates, date_order="month-first")) == [[1, 1], [2, 2]]
    assert read("лид,b\n1,1\n".encode("cp1251"), encoding="cp1251").names[0] == "лид"
    assert numbers(read("a b\n1 2\n3 5\n", separator=" ")) == [[1, 2], [3, 5]]
    assert numbers(read("5.1,3\n4.9,2\n", header_row=0)) == [[5.1, 3], [4.9, 2]]
    assert read("p,q\na,b\nc,d\n", header_row=2).names == ["a", "b"]


def test_thousands_commas_follow_the_other_columns(read):
    assert numbers(read('a,b\n"1,234",0.5\n"5,678",1.5\n')) == [[1234, 0.5], [5678, 1.5]]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",a\n0,x\n1,y\n", ["row", "a"]),
        ("a,a,,a\n1,2,3,4\n", ["a", "a (2)", "column 3", "a (3)"]),
        ("country,2020,2021\nx,5,3\ny,1,9\n", ["country", "2020", "2021"]),
        ("0,1,2\n5,3,1\n1,9,4\n", ["0", "1", "2"]),
        ('"a\nb",c\n1,2\n', ["a b", "c"]),
        ("a\n1,5\n2,5\n", ["a"]),
    ],
)
def test_column_names(read, content, names):
    assert read(content).names == names


def test_verbatim_columns_keep_their_spelling(read):
    table = read("ID,b\n1.50,1\n007,2\n1e5,3\n,4\n", verbatim=["id"])
    assert table.columns[0].written().tolist() == ["1.50", "007", "1e5", ""]


def test_a_late_surprise_does_not_change_a_column(read):
    rows = [["a", "b"], *([i / 4, "x\ny"] for i in range(30_000)), ["n/a", "z"]]
    values = np.array(numbers(read(written(rows=rows))))[:, 0]
    assert_array_equal(values, [*np.arange(30_000) / 4, np.nan])


def test_short_rows_are_reported(read):
    assert "fewer cells" in read("a,b,c\n1,2,3\n4,5\n6,7,8\n").notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "5.1,3.5,x\n4.9,3,y\n4.7,3.2,x\n", "--header-row 0"),
        ("t.csv", "a,b\n1,2\n1,2\n3,4,5\n6,7\n", "starts '3, 4, 5' has more cells"),
        ("t.csv", "a,b\n" + "1,2\n" * 300 + "3,4,5,6\n", "Line 302 .* more cells"),
        ("t.csv", 'a,b\n1,2\n3,"x\n5,6\n', "Line 3 .* left open"),
        ("t.csv", "a,b\n1,2\n3," + "x" * 2_100_000 + "\n", "longer than the limit"),
        ("t.csv", ",".join(["a"] * 20_001), "limit is 20,000"),
        ("t.csv", bytes(range(256)) * 9, "--encoding"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "cannot be unzipped"),
        ("t.parquet", "a,b\n1,2\n", "as Parquet"),
        ("t.xlsx", "a,b\n1,2\n", "as a spreadsheet"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_refusals_name_the_cause(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(content, name)
