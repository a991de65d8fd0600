import csv
import io

import numpy as np
import polars as pl
import pytest

from strate.data.tables.files import decoding, read_table
from strate.data.tables.files.cutting import whole_rows
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.reader import Reader
from strate.errors import DataError

ROWS = [[str(n), ["plain", 'a "b"\nc', "d,e", "\n"][n % 4] + f"é{n % 7}"] for n in range(120)]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | options).writerows(rows)
    return text.getvalue()


def rows_of(table):
    return np.transpose([cells.written() for cells in table.columns]).tolist()


def in_pieces(path, size=600):
    reader = Reader(path, Dialect(), size=size)
    pieces = list(reader.pieces())
    assert len(pieces) > 2
    return reader.joined(pieces)


@pytest.mark.parametrize("seed", range(20))
def test_text_is_cut_only_between_rows(seed):
    rng = np.random.default_rng(seed)
    cells = ["x", '5" pipe', '"a\nb"', '"""\n"""', ' "c,\nd"', '""', "", '"e""\n,"']
    lines = [",".join(rng.choice(cells, 3)) + "\n" for _ in range(60)]
    text, step = "".join(lines), rng.integers(1, 90)
    blocks = (text[start : start + step] for start in range(0, len(text), step))
    runs, lasts = zip(*whole_rows(blocks, ",", int(rng.integers(5, 80))), strict=True)
    assert "".join(runs) == text
    assert lasts == (*[False] * (len(runs) - 1), True)
    assert len(runs) > 5
    assert set(np.cumsum([*map(len, runs)])) <= set(np.cumsum([*map(len, lines)]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_in_pieces_is_the_whole_file(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1000)
    names = ["n", "words"]
    text = as_csv([names, *ROWS[:50], names, *ROWS[50:], names, ["Total", ""]]).replace(
        "\n", "\r\n"
    )
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    table = in_pieces(path)
    assert (table.names, rows_of(table)) == (names, ROWS)
    assert sorted(table.notes) == [
        "Left out rows that repeat the column names: 2.",
        "Left out the row 'Total' below the data.",
    ]


def test_a_late_accent_decides_the_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1000)
    plain, late = "a,b\n" + "1,Lyon\n" * 900, "2,Besançon près d'Orléans\n"
    (path := tmp_path / "t.csv").write_bytes((plain + late).encode("cp1252"))
    assert rows_of(read_table(path))[-1] == late.strip().split(",")
    path.write_bytes(plain.replace("y", "é").encode() + late.encode("cp1252"))
    with pytest.raises(DataError, match=r"begins as utf_8.*--encoding"):
        read_table(path)


@pytest.mark.parametrize(
    ("line", "message"),
    [('3,"x\n', "Line 402 .* left open"), ("3,4,5,6\n", "Line 402 .* more cells")],
)
def test_a_late_fault_is_told_by_its_line(tmp_path, line, message):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "1,2\n" * 400 + line + "1,2\n" * 400)
    with pytest.raises(DataError, match=message):
        in_pieces(path)


def test_an_unnamed_column_is_kept_if_any_piece_fills_it(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,c,,\n" + "1,2,3,,\n" * 400 + "1,2,3,4,\n")
    assert in_pieces(path).names == ["a", "b", "c", "column 4"]


@pytest.mark.parametrize("name", ["n", "file_row_number"])
@pytest.mark.parametrize("group", [100, 5000])
def test_parquet_in_pieces(tmp_path, name, group):
    frame = pl.DataFrame({name: np.arange(3000)[::-1], "words": [f"w{n % 9}" for n in range(3000)]})
    frame.write_parquet(path := tmp_path / "t.parquet", row_group_size=group)
    assert rows_of(in_pieces(path, 20_000)) == [[str(n), words] for n, words in frame.rows()]


def test_a_folder_is_one_table(tmp_path):
    files = {
        "part-10.csv": "B;A\n6;x\n",
        "part-2.csv": "a,b\ny,5\n",
        "part-3.csv": "a,b\n",
        "part-4.tsv": "a\tb\t\nz\t7\t\n",
        "_SUCCESS": "",
        ".hidden.csv": "q\n1\n",
        "notes.md": "Words",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    table = read_table(tmp_path)
    assert (table.names, rows_of(table)) == (["a", "b"], [["y", "5"], ["z", "7"], ["x", "6"]])
    assert "Read 4 files" in table.notes[0]


def test_partitions_give_columns(tmp_path):
    frame = pl.DataFrame({"x": [1, 2, 3], "town": ["Le Mans", "a/b", None]})
    frame.write_parquet(tmp_path, partition_by="town")
    for file in tmp_path.rglob("*.parquet"):
        pl.read_parquet(file, hive_partitioning=False).select("x").write_parquet(
            file.with_name("p.pq")
        )
        file.unlink()
    assert sorted(rows_of(read_table(tmp_path))) == [["1", "Le Mans"], ["2", "a/b"], ["3", ""]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.csv", "x,z\n1,5\n", "b.csv lacks 'y'"),
        ("b.csv", "x,y,z\n1,5,2\n", "b.csv adds 'z'"),
        ("b.parquet", "", "several kinds, such as a.csv and b.parquet"),
    ],
)
def test_files_that_do_not_go_together(tmp_path, name, text, message):
    (tmp_path / "a.csv").write_text("x,y\n1,5\n")
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=message):
        read_table(tmp_path)
