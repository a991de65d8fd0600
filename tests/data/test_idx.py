import gzip
import struct
import tracemalloc

import numpy as np
import pytest

from strate import DataError
from strate.data.idx import read_idx
from strate.data.sources import open_dataset
from tests.data.files import idx_bytes, tiny_mnist, write_folder

WHOLE = idx_bytes(np.arange(24, dtype=np.uint8).reshape(2, 3, 4))


@pytest.mark.parametrize(
    ("rename", "pack"),
    [
        (str, bytes),
        ("{}.gz".format, gzip.compress),
        ("{}.gz".format, bytes),
        (lambda name: name.replace("-idx", ".idx"), bytes),
        (lambda name: "emnist-letters-" + name.replace("t10k", "test"), gzip.compress),
    ],
)
def test_folders_as_people_have_them(tmp_path, rename, pack):
    files = {rename(name): pack(content) for name, content in tiny_mnist().items()}
    data = open_dataset(write_folder(tmp_path, files | {"._train-images-idx3-ubyte": b"junk"}))
    train, test = data.read("train"), data.read()
    assert (train.X.shape, test.X.shape, test.pixels) == ((90, 12), (30, 12), True)
    np.testing.assert_array_equal(test.X.argmax(axis=1) // 4, test.y)


def test_wide_types_are_big_endian(tmp_path):
    (tmp_path / "file").write_bytes(b"\0\0\x0c\x01\0\0\0\x02" + b"\0\0\x01\0" + b"\xff" * 4)
    assert read_idx(tmp_path / "file").tolist() == [256, -1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "truncated"),
        (WHOLE[:9], "truncated"),
        (WHOLE[:-1], "truncated"),
        (gzip.compress(WHOLE)[:-9], "truncated"),
        (gzip.compress(WHOLE)[:-8] + bytes(8), "CRC"),
        (WHOLE + b"\0", "has more"),
        (b"<html>Not found</html>", "not an IDX file"),
        (struct.pack(">HBB2I", 0, 8, 2, 2**32 - 1, 0), "no values"),
        (gzip.compress(struct.pack(">HBB2I", 0, 8, 2, 2**15, 2**15)), "truncated"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_in_little_memory(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=message):
            read_idx(tmp_path / "file")
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


def test_bad_folders(tmp_path):
    files = tiny_mnist()
    with pytest.raises(DataError, match="Expected train-images-idx3-ubyte"):
        open_dataset(str(tmp_path))
    files["train-labels-idx1-ubyte"] = files["t10k-labels-idx1-ubyte"]
    with pytest.raises(DataError, match=r"90 rows of inputs.*\(30,\)"):
        open_dataset(write_folder(tmp_path, files)).read("train")
    with pytest.raises(DataError, match="several data sets"):
        open_dataset(write_folder(tmp_path, {"other-train-images-idx3-ubyte": WHOLE}))


def test_mnist(shared_data):
    test = open_dataset(str(shared_data / "mnist")).read()
    assert test.X.shape == (10_000, 784)
    assert test.y[:5].tolist() == [7, 2, 1, 0, 4]
