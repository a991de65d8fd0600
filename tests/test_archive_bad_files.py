"""Any archive is read rightly or refused clearly, in little memory."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from strate import archive
from tests.fuzzing import attempt, damaged, examples, little_memory

SAMPLE = archive.Archive(
    "sample", {"name": "é", "sizes": [2, 3]}, {"a": np.arange(6.0).reshape(2, 3), "b": np.arange(3)}
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.floats(-1e300, 1e300),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
TENSORS = arrays.arrays(
    st.sampled_from(["<f4", "<f8", "<i4", "<i8", "u1", "?", ">f8"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=4),
)
SIZES = st.lists(st.sampled_from([0, 1, 2, 3, 24, 48, 72, -1, 2**31, 2**40, 2**63, 2**64]))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("archives") / "file"


def sound_bytes(path):
    archive.write(SAMPLE, path)
    return path.read_bytes()


def check_right_or_refused(path):
    """The checksum covers content. Whoever asks for a tensor says what form it must have."""
    with little_memory():
        found = attempt(archive.read, path)
    if found is not None:
        assert found.metadata == SAMPLE.metadata
        assert b"".join(found.tensors[name].tobytes() for name in sorted(found.tensors)) == (
            SAMPLE.tensors["a"].tobytes() + SAMPLE.tensors["b"].tobytes()
        )


@examples(60)
@given(JSON, st.dictionaries(st.text("ab.é0", max_size=3), TENSORS.map(np.transpose), max_size=3))
def test_whatever_is_written_comes_back(path, value, tensors):
    archive.write(archive.Archive("sample", {"value": value}, tensors), path)
    found = archive.read(path)
    assert found.metadata == {"value": value}
    assert found.tensors.keys() == tensors.keys()
    for name, array in tensors.items():
        np.testing.assert_array_equal(found.tensor(name, array.shape, array.dtype.name), array)


@examples(100)
@given(st.data())
def test_damaged_bytes(path, data):
    path.write_bytes(data.draw(damaged(sound_bytes(path))))
    check_right_or_refused(path)


@examples(100)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "shape": SIZES | JSON,
            "data_offsets": SIZES,
            "dtype": st.sampled_from(["F64", "I64", "BF16", "F8_E4M3", "F4", "C64", "BOOL", ""]),
        },
    ),
    st.dictionaries(st.sampled_from(["version", "kind", "metadata", "crc32"]), JSON, max_size=1),
    st.sampled_from([None] * 9 + [0, 10**8 - 1, 2**40, 2**64 - 1]),
)
def test_a_header_that_lies(path, of_a_tensor, of_ours, length):
    content = sound_bytes(path)
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:end])
    header["a"] |= of_a_tensor
    entries = header["__metadata__"]
    entries["strate"] = json.dumps(json.loads(entries["strate"]) | of_ours)
    text = json.dumps(header).encode()
    length = len(text) if length is None else length
    path.write_bytes(length.to_bytes(8, "little") + text + content[end:])
    check_right_or_refused(path)
