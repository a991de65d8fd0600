from pathlib import Path

import numpy as np
import pytest

import strate
from strate import DataError, Model, Network, archive
from strate.data.scaling import Pixels, Standardisation

FIXTURES = Path(__file__).parent / "fixtures"


def scrambled(*sizes, **options):
    network = Network(sizes, **options)
    rng = np.random.default_rng(0)
    for array in network.parameters:
        array[...] = rng.normal(size=array.shape)
    return network


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.strate"


@pytest.mark.parametrize(
    "network",
    [
        scrambled(3, 1, output="exp"),
        scrambled(3, 5, 4, 2, activation=["step", "silu"], dtype="float64"),
        scrambled(3, 5, 5, 2, layer_norm=True, residual=True, output="sigmoid"),
    ],
)
def test_a_network_comes_back_bit_for_bit(network, path):
    strate.save(network, path)
    first = path.read_bytes()
    loaded = strate.load(str(path))
    assert type(loaded) is Network
    assert loaded.architecture == network.architecture
    assert loaded.store.values.tobytes() == network.store.values.tobytes()
    strate.save(loaded, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    "model",
    [
        Model(scrambled(3, 2), scaling=Pixels(), classes=np.array(["é", "=1"])),
        Model(scrambled(3, 2), classes=np.array([True, False])),
        Model(
            scrambled(3, 2, output="identity"),
            scaling=Standardisation(np.arange(3.0), np.arange(3.0)),
            target_scaling=Standardisation(np.array([1e6, 0]), np.array([10, 0.1])),
        ),
    ],
)
def test_a_model_predicts_the_same(model, path):
    X = np.random.default_rng(1).integers(0, 256, (20, 3))
    strate.save(model, path)
    np.testing.assert_array_equal(strate.load(path).predict(X), model.predict(X), strict=True)


def test_the_version_1_network_still_loads():
    network = strate.load(FIXTURES / "network-v1.strate")
    assert (network.layer_norm, network.residual, network.dtype) == (True, True, np.float64)
    assert (network.sizes, network.activations) == ((1, 2, 2, 1), ("tanh", "relu"))
    # Its parameters count up from 0: weights, biases, gains, shifts.
    assert np.concatenate([p.ravel() for p in network.parameters]).tolist() == list(range(21))


def test_the_version_1_model_still_predicts():
    model = strate.load(FIXTURES / "xor-v1.strate")
    assert model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    "edit",
    [
        lambda meta, _: meta["network"].update(sizes=[3, 10**8, 2]),
        lambda meta, _: meta["network"].update(sizes=[3, 4]),
        lambda meta, _: meta["network"].update(sizes=None),
        lambda meta, _: meta["network"].update(layer_norm=False),
        lambda meta, _: meta["network"].update(activations=["gelu"]),
        lambda meta, _: meta["network"].update(dtype="float64"),
        lambda meta, _: meta.update(classes=["a", "b", "c"]),
        lambda meta, _: meta.update(inputs="whitened"),
        lambda meta, _: meta.update(provenance=3),
        lambda meta, _: meta.clear(),
        lambda _, tensors: tensors.pop("biases.1"),
        lambda _, tensors: tensors["weights.0"].fill(np.nan),
        lambda _, tensors: tensors["inputs.spread"].fill(-1),
    ],
)
def test_a_file_at_odds_with_itself_is_refused(edit, path):
    scaling = Standardisation(np.zeros(3), np.ones(3))
    strate.save(Model(scrambled(3, 4, 2, layer_norm=True), scaling=scaling), path)
    content = archive.read(path)
    edit(content.metadata, content.tensors)
    archive.write(content, path)
    with pytest.raises(DataError, match="is damaged"):
        strate.load(path)


def test_an_unknown_kind_is_named(path):
    archive.write(archive.Archive("forest", {}, {}), path)
    with pytest.raises(DataError, match="'forest'"):
        strate.load(path)


def test_what_could_not_be_loaded_is_not_saved(path):
    network = Network([2, 2])
    network.biases[0] = [0, np.inf]
    with pytest.raises(DataError, match="infinity"):
        strate.save(network, path)
    with pytest.raises(TypeError, match="Network or a Model"):
        strate.save(path, network)
    assert not path.exists()
