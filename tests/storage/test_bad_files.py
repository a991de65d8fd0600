"""Any model file is refused clearly, in little memory, or gives a model that works."""

import copy
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax

import strate
from strate import DataError, Model, Network, archive
from strate.data.scaling import Standardisation
from strate.model import Provenance
from strate.storage import as_model
from tests.fuzzing import attempt, damaged, examples, little_memory
from tests.storage.test_storage import scrambled
from tests.tables import orders

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = np.random.default_rng(0).normal(size=(12, 3)) * [1, 1, 1e4]
WORDS = np.array(["cat", "dog", "emu"] * 4)
FRAME, PRICES = orders(60)
FRAME = FRAME.assign(size=FRAME["size"].map("{:.3f}".format))
SCALING = Standardisation.fit(X)
SMALL = {"hidden": 2, "epochs": 1, "random_state": 0, "n_jobs": 1}
MAKERS = {
    "network": lambda: scrambled(3, 4, 4, 3, layer_norm=True, residual=True),
    "classes": lambda: Model(
        scrambled(3, 4, 3),
        scaling=SCALING,
        classes=WORDS[:3],
        provenance=Provenance("digest", np.arange(3), {"epochs": 1}),
    ),
    "values": lambda: Model(scrambled(3, 3, output="identity"), target_scaling=SCALING),
    "MLPClassifier": lambda: strate.MLPClassifier(4, random_state=0).partial_fit(
        X, WORDS, classes=WORDS[:3]
    ),
    "MLPRegressor": lambda: strate.MLPRegressor(random_state=0).partial_fit(X, X[:, 2]),
    "Perceptron": lambda: strate.Perceptron(max_iter=2).fit(X, WORDS),
    "TableClassifier": lambda: strate.TableClassifier(**SMALL).fit(FRAME, PRICES > 1),
    "TableRegressor": lambda: strate.TableRegressor(**SMALL).fit(FRAME, PRICES),
}
VALUES = [
    *(None, True, False, -1, 0, 1, 2, 5, 10**9, 2**63, 10**400, 0.5, 1e308, [], {}, [1], [[]]),
    *("", "x", "float32", "float64", "<U1", ">U3", "O", "V12", "<M8[D]", "softmax", "exp"),
    *("logistic", "identity", "step", "tanh", "pixels", "date", "category", "number", "boolean"),
    *({"float": "nan"}, {"float": "inf"}, {"tuple": []}, {"objects": [[], 1]}, {"objects": []}),
    {"dict": [["1.234", "x"]]},
]
TENSOR_EDITS = [
    *(lambda a, t=t: a.astype(t) for t in ("f2", "f4", "f8", "i1", "i8", "u8", "?")),
    *(lambda a, v=v: np.full(a.shape, v).astype(a.dtype) for v in (0, -1, 255, 2**31 - 1, np.nan)),
    *(lambda a: a[:0], lambda a: a[1:], lambda a: a[..., 1:], lambda a: a[::-1], np.transpose),
    *(lambda a: a[None], np.ravel, np.sum, lambda a: np.concatenate([a, a])),
]


@pytest.fixture(scope="module", params=list(MAKERS))
def saved(request, tmp_path_factory):
    """A sound file, its predictions, and a path for a changed copy."""
    folder, model = tmp_path_factory.mktemp("models"), MAKERS[request.param]()
    if hasattr(model, "teams_"):  # one network shows as much as all of them
        team = model.teams_[0]
        model.teams_ = [type(team)(team.style, team.encoding, team.networks[:1], np.ones(1))]
    strate.save(model, folder / "sound")
    return folder / "sound", model.predict(rows_for(model)), folder / "changed"


def rows_for(model):
    return FRAME if hasattr(model, "teams_") else X


def load(path):
    with little_memory():
        return attempt(strate.load, path)


@examples(20)
@given(st.data())
def test_damaged_bytes(saved, data):
    sound, predictions, path = saved
    path.write_bytes(data.draw(damaged(sound.read_bytes())))
    if (model := load(path)) is not None:
        np.testing.assert_array_equal(model.predict(rows_for(model)), predictions)


def places(node):
    """Every (container, key) in a JSON value."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


def lie(content, random):
    """Change one tensor, or replace, remove, repeat or rename one entry of the metadata."""
    if random.random() < 0.3:
        name = random.choice(sorted(content.tensors))
        with np.errstate(all="ignore"):
            content.tensors[name] = random.choice(TENSOR_EDITS)(
                np.atleast_1d(content.tensors[name])
            )
        return
    everywhere = list(places(content.metadata))
    (node, key), (other, other_key) = random.choice(everywhere), random.choice(everywhere)
    match random.randrange(6):
        case 0:
            del node[key]
        case 1 if isinstance(node, list):
            node.append(copy.deepcopy(node[key]))
        case 1:
            node[random.choice(["predict", "_link", "classes_", "__class__"])] = node.pop(key)
        case 2:
            node[key] = copy.deepcopy(other[other_key])
        case _:
            node[key] = copy.deepcopy(random.choice(VALUES))


def check_against_the_textbook(network):
    """The engine, which tests no bounds, must agree with NumPy, which does."""
    rows = np.random.default_rng(0).normal(size=(5, network.sizes[0]))
    z = network.forward(rows).z[-1]
    if np.abs(z).max() < 50 and max(np.abs(each).max() for each in network.parameters) < 50:
        output = {"softmax": lambda z: softmax(z, axis=1), "sigmoid": expit, "exp": np.exp}
        expected = output.get(network.output, np.asarray)(z)
        np.testing.assert_allclose(network.outputs(rows), expected, rtol=1e-3, atol=1e-3)


def check_works(model, folder):
    rows = rows_for(model)
    if (predicted := attempt(model.predict, rows)) is not None:
        assert predicted.shape[0] == len(rows)
    if hasattr(model, "teams_"):
        networks = [network for team in model.teams_ for network in team.networks]
    else:
        networks = [model if isinstance(model, Network) else getattr(model, "network", None)]
        networks = [networks[0] or model.network_]
        attempt(as_model, model)
    for network in networks:
        check_against_the_textbook(network)
    attempt(strate.to_onnx, model, folder / "model.onnx")
    if hasattr(model, "partial_fit"):
        model.random_state = 0  # scikit-learn refuses a bad one, with its own error
        attempt(model.partial_fit, X, WORDS if hasattr(model, "classes_") else X[:, 2])


@examples(100)
@given(st.randoms(use_true_random=True), st.integers(1, 2))
def test_a_right_checksum_on_wrong_content(saved, random, n_lies):
    sound, _, path = saved
    content = archive.read(sound)
    for _ in range(n_lies):
        if content.metadata:
            lie(content, random)
    archive.write(content, path)
    if (model := load(path)) is not None:
        with warnings.catch_warnings(action="ignore"):  # sound but absurd numbers may overflow
            check_works(model, path.parent)


def test_one_tensor_cannot_stand_for_many(tmp_path):
    path = tmp_path / "model"
    strate.save(strate.MLPRegressor(hidden_layer_sizes=(200, 200), max_iter=1).fit(X, X), path)
    content = archive.read(path)
    for layers in map(content.metadata["state"].get, ("coefs_", "intercepts_")):
        layers[1:2] = layers[1:2] * 900
    archive.write(content, path)
    with little_memory(), pytest.raises(DataError, match="is damaged"):
        strate.load(path)
