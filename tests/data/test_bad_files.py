"""Any IDX or NumPy file gives the values that it holds, or a clear error, in little memory."""

import gzip
import io
import math
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from strate.data.idx import read_idx
from strate.data.sources import open_dataset
from strate.data.targets import infer_task
from tests.fuzzing import attempt, damaged, examples, little_memory

LETTERS = {0x08: "B", 0x09: "b", 0x0B: "h", 0x0C: "i", 0x0D: "f", 0x0E: "d"}
SHAPES = st.lists(st.integers(1, 3), min_size=1, max_size=3)
LIES = st.lists(st.sampled_from([0, 1, 2, 3, 2**16, 2**31, 2**32 - 1]), max_size=4) | st.just(
    [1] * 70
)
X, Y = np.arange(12.0).reshape(4, 3), np.array(["a", "é", "a", "bc"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def idx_by_the_book(content):
    """The shape and values, by `struct` alone, or None."""
    try:
        content = gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content
        assert content[:2] == b"\0\0"
        shape = struct.unpack_from(f">{content[3]}I", content, 4)
        assert 0 < len(shape) <= 64
        assert 0 < math.prod(shape) < len(content)
        form = f">{math.prod(shape)}{LETTERS[content[2]]}"
        return shape, struct.unpack(form, content[4 + 4 * len(shape) :])
    except Exception:
        return None


@st.composite
def idx_files(draw):
    code, shape = draw(st.sampled_from(list(LETTERS))), draw(SHAPES)
    size = math.prod(shape) * struct.calcsize(LETTERS[code])
    claim = draw(st.just(shape) | LIES)
    content = struct.pack(f">HBB{len(claim)}I", 0, code, len(claim), *claim)
    content += draw(st.binary(min_size=size, max_size=size))
    content = draw(st.just(content) | damaged(content))
    packed = gzip.compress(content, mtime=0)
    return draw(st.just(content) | st.just(packed) | damaged(packed))


@examples(250)
@given(idx_files())
def test_any_idx_file(folder, content):
    (folder / "file").write_bytes(content)
    with little_memory():
        found = attempt(read_idx, folder / "file")
    expected = idx_by_the_book(content)
    assert (found is None) == (expected is None)
    if found is not None:
        assert found.shape == expected[0]
        np.testing.assert_equal(found.ravel().tolist(), list(expected[1]))


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content, method)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def read_npz(folder, content):
    (folder / "data.npz").write_bytes(content)
    with little_memory():
        return attempt(lambda: open_dataset(str(folder / "data.npz")).read())


@examples(200)
@given(st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]), st.data())
def test_a_damaged_npz(folder, method, data):
    part = read_npz(folder, data.draw(damaged(zipped({"X": npy(X), "y": npy(Y)}, method))))
    if part is not None:  # damage to a member's name hides it
        assert part.X.tolist() == X.tolist()
        assert part.y is None or part.y.tolist() == Y.tolist()


@st.composite
def npy_files(draw):
    """Four rows of any type and any bytes, under a header that may lie."""
    dtype = draw(
        arrays.scalar_dtypes()
        | st.sampled_from(["<U1", ">U2", "S2", "V2", "g", "i1,f4", "(2,)f4"]).map(np.dtype)
    )
    shape = (4, *draw(st.lists(st.integers(1, 2), max_size=2)))
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "shape": shape}
    header["fortran_order"] = draw(st.booleans())
    odd = st.sampled_from([None, "O", "U0", "U999999999", "(9999,9999)f8", (), ("f8",), [()], -1])
    odd |= st.sampled_from([(-4,), (True, 4), (10**30,), ("f4", (2,)), [("a", "O")]])
    keys = st.sampled_from(list(header))
    header |= draw(st.just({}) | st.dictionaries(keys, odd | LIES.map(tuple), max_size=1))
    text, size = repr(header).encode(), math.prod(shape) * dtype.itemsize
    content = b"\x93NUMPY\x01\0" + struct.pack("<H", len(text)) + text
    cells = st.sampled_from(b"\0\0\0\0\1\x31\x7f\xff")
    content += bytes(draw(st.lists(cells, min_size=size, max_size=size)))
    return draw(st.just(content) | st.just(content) | damaged(content))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@examples(250)
@given(st.sampled_from("Xy"), npy_files())
def test_any_array_in_a_sound_npz(folder, role, content):
    part = read_npz(folder, zipped({"X": npy(X), "y": npy(Y), role: content}))
    if part is None:
        return
    found, expected = getattr(part, role), np.load(io.BytesIO(content))
    if role == "y" and expected.dtype.kind == "S":
        expected = np.strings.decode(expected, "utf-8", "backslashreplace")
    assert found.ravel().tolist() == expected.astype(found.dtype).ravel().tolist()
    assert np.isfinite(part.X).all()
    assert infer_task(part.y) in ("classification", "regression", "multilabel")


def test_headers_that_would_exhaust_a_parser_or_a_decompressor(folder):
    nested = b"-" * 9_000 + b"1"
    content = b"\x93NUMPY\x01\0" + struct.pack("<H", len(nested)) + nested
    assert read_npz(folder, zipped({"X": content})) is None
    assert read_npz(folder, zipped({"X": npy(X)}, zipfile.ZIP_LZMA)) is None
