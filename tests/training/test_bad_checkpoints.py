"""Any checkpoint is refused clearly and left alone, or lets the work end, in little memory."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import strate
from strate import archive
from tests.fuzzing import attempt, damaged, examples, little_memory

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = np.random.default_rng(0).normal(size=(20, 2))
Y = (X[:, 0] > 0).astype(int)
VALUES = [None, True, -1, 0, 1, 7, 10**9, 2**63, 10**400, 0.5, 1e308, "", "x", [], {}, [[]], [1]]
TENSORS = [
    *(np.zeros(0), np.ones(1), np.ones(9), np.arange(2), np.ones((2, 2), np.float32)),
    *(np.full(2, np.nan, np.float32), np.full(2, np.nan), np.full((4, 2), np.nan, np.float32)),
]


def training(path, stop=None):
    net, options = strate.Network([2, 3, 2]), {"validation": (X, Y), "patience": 9, "epochs": 4}
    strate.train(net, X, Y, checkpoint=path, callback=lambda h: h.epochs == stop, **options)
    return net.predict_proba(X)


def sweep(path, stop=None):
    options = {"validation": (X, Y), "seed": [0, 1], "epochs": 2, "n_jobs": 1}
    result = strate.sweep(strate.Network([2, 3, 2]), X, Y, checkpoint=path, **options)
    assert "Sweep of 2 runs" in repr(result)
    return result[0].network.predict_proba(X)


def ensemble(path, stop=None):
    model = strate.TableClassifier(hidden=2, epochs=1, random_state=0, n_jobs=1)
    return model.fit(X, Y, checkpoint=path).predict_proba(X)


@pytest.fixture(scope="module", params=[training, sweep, ensemble])
def saved(request, tmp_path_factory):
    """Some work, its sound checkpoint and its predictions, and a path for a changed copy."""
    work, folder = request.param, tmp_path_factory.mktemp("checkpoints")
    work(folder / "sound", stop=2)
    return work, folder / "sound", work(None), folder / "changed"


def resume(work, path):
    before = path.read_bytes()
    with little_memory():
        result = attempt(work, path)
    if result is None and work is not ensemble:  # which may have trained a member by then
        assert path.read_bytes() == before
    return result


@examples(25)
@given(st.data())
def test_damaged_bytes(saved, data):
    work, sound, predictions, path = saved
    path.write_bytes(data.draw(damaged(sound.read_bytes())))
    if (result := resume(work, path)) is not None:
        np.testing.assert_array_equal(result, predictions)


def places(node):
    if isinstance(node, dict | list) and "$tensor" not in node:
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


@examples(40)
@given(st.randoms(use_true_random=True))
def test_a_right_checksum_on_wrong_content(saved, random):
    work, sound, _, path = saved
    content = archive.read(sound, "checkpoint")
    node, key = random.choice(list(places(content.metadata)))
    if (kind := random.randrange(4)) == 0:
        del node[key]
    elif kind == 1:
        array = content.tensors["lie"] = random.choice(TENSORS)
        node[key] = {"$tensor": "lie", "shape": array.shape, "dtype": array.dtype.name}
    else:
        node[key] = copy.deepcopy(random.choice(VALUES))
    archive.write(content, path)
    if (result := resume(work, path)) is not None:
        np.testing.assert_allclose(result.sum(axis=1), 1, rtol=1e-5)
