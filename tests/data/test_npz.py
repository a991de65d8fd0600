import io
import zipfile

import numpy as np
import pytest

from strate import DataError
from strate.data.sources import open_dataset

X, Y = np.arange(12.0).reshape(4, 3), np.array([0, 1, 1, 0])


@pytest.fixture
def opened(tmp_path):
    def save_and_open(**arrays):
        np.savez_compressed(tmp_path / "data.npz", **arrays)
        return open_dataset(str(tmp_path / "data.npz"))

    return save_and_open


@pytest.mark.parametrize(
    "keys",
    ["X y", "x Y", "data target", "features labels", "arr_0 arr_1", "x_train y_train"],
)
def test_spellings(opened, keys):
    part = opened(**dict(zip(keys.split(), (X, Y), strict=True)), feature_names=["a"]).read()
    assert (part.X.tolist(), part.y.tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize(
    "keys",
    [
        "X_train y_train X_test y_test",
        "train_images train_labels test_images test_labels",
        "trainX trainY valX valY",
    ],
)
def test_a_second_pair_is_the_test_part(opened, keys):
    data = opened(**dict(zip(keys.split(), (X, Y, X[:2], Y[:2]), strict=True)))
    assert (len(data.read("train").X), len(data.read("test").X)) == (4, 2)


def test_forms_of_arrays(opened):
    part = opened(X=np.asfortranarray(X.astype(">f4")), y=np.array([[b"a"], [b"b"]] * 2)).read()
    assert (part.X.tolist(), part.y.tolist()) == (X.tolist(), ["a", "b", "a", "b"])
    assert opened(anything=Y).read().X.shape == (4, 1)
    assert opened(X=np.ones((4, 2, 2), np.uint8)).read().pixels
    assert not opened(X=np.ones((4, 4), np.uint8)).read().pixels


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": X, "b": Y}, "it holds a, b"),
        ({"X": X, "data": X}, "X and data"),
        ({"X": X, "y": Y[:3]}, "4 rows of inputs"),
        ({"X": X, "y": Y.astype(object)}, "pickle"),
        ({"X": X[:0]}, "no values"),
        ({"X": X * 1j}, "real numbers"),
        ({"X": np.where(X == 7, np.nan, X)}, "NaN at row 2, column 1"),
        ({"X": X, "y": np.where(Y, np.inf, 0)}, "infinity at row 1"),
    ],
)
def test_bad_arrays(opened, arrays, message):
    with pytest.raises(DataError, match=message):
        opened(**arrays).read()


def test_a_lying_header_allocates_nothing(tmp_path):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**6)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile(tmp_path / "data.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue() + bytes(80))
    with pytest.raises(DataError, match="truncated at 80"):
        open_dataset(str(tmp_path / "data.npz")).read()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_damage_to_any_byte_gives_the_same_inputs_or_an_error(tmp_path, save):
    path = tmp_path / "data.npz"
    save(path, X=X)
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            part = open_dataset(str(path)).read()
        except DataError:
            continue
        np.testing.assert_array_equal(part.X, X)
