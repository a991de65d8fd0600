import json
import os
import pickle
import stat

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from strate import DataError, archive
from strate.atomic import check_writable

SAMPLE = archive.Archive("sample", {"name": "é"}, {"a": np.arange(24.0).reshape(4, 6)[:, :3].T})


@pytest.fixture
def path(tmp_path):
    archive.write(SAMPLE, tmp_path / "file")
    return tmp_path / "file"


def test_a_strided_view_comes_back_here_and_in_plain_safetensors(path):
    kind, metadata, tensors = archive.read(path)
    assert (kind, metadata) == SAMPLE[:2]
    np.testing.assert_array_equal(tensors["a"], SAMPLE.tensors["a"])
    np.testing.assert_array_equal(load_file(path)["a"], SAMPLE.tensors["a"])


def test_a_cut_at_any_byte_is_called_truncated(path):
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(DataError, match="is truncated"):
            archive.read(path)


def test_a_changed_value_is_noticed(path):
    path.write_bytes(path.read_bytes()[:-1] + b"\x41")
    with pytest.raises(DataError, match="checksum"):
        archive.read(path)


@pytest.mark.parametrize(
    "content", [b"hello", b"a,b\n1,2\n3,4\n" * 9, pickle.dumps({"weights": [1.0]}), b"\xff" * 64]
)
def test_other_files_are_called_foreign(path, content):
    path.write_bytes(content)
    with pytest.raises(DataError, match="not a Strate model"):
        archive.read(path)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (None, "not a Strate model"),
        ({"format": "pt"}, "not a Strate model"),
        ({"strate": json.dumps({"version": 2})}, "newer Strate.*version 2"),
        ({"strate": json.dumps({"version": "one"})}, "damaged"),
        ({"strate": json.dumps({"version": 1})}, "damaged: it lacks"),
        ({"strate": "{"}, "damaged"),
        ({"strate": "[" * 100_000}, "damaged"),
    ],
)
def test_safetensors_with_other_metadata(path, metadata, message):
    save_file({"a": np.zeros(2)}, path, metadata)
    with pytest.raises(DataError, match=message):
        archive.read(path)


def test_a_failed_write_leaves_the_old_file_and_no_other(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"Cannot write .*file: No space"):
        archive.write(SAMPLE._replace(kind="other"), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(tmp_path):
    path = tmp_path / "file"
    before = os.umask(0o027)
    try:
        archive.write(SAMPLE, path)
    finally:
        os.umask(before)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.chmod(0o600)
    archive.write(SAMPLE, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_link_is_followed(path):
    link = path.with_name("link")
    link.symlink_to(path)
    archive.write(SAMPLE._replace(kind="other"), link)
    assert link.is_symlink()
    assert archive.read(path).kind == "other"


def test_only_regular_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(OSError, match="not a file"):
            archive.write(SAMPLE, path)
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        check_writable(tmp_path / "absent" / "file")
