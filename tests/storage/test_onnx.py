import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import strate
from strate import MLPClassifier, MLPRegressor, Model, Perceptron
from strate.data.scaling import Pixels, Standardisation
from strate.maths.activations import ACTIVATIONS
from strate.maths.outputs import OUTPUTS
from tests.storage.test_storage import scrambled

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)

Z = np.random.default_rng(0).normal(size=(60, 3))
RAW = (Z * [1, 1e-4, 1e5] + [2024, 0, 0]).astype(np.float32)


@pytest.fixture
def run(tmp_path):
    """Exports a model, and gives ONNX Runtime's outputs and the metadata in one dict."""

    def run(model, X, **options):
        path = tmp_path / "model.onnx"
        strate.to_onnx(model, path, **options)
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        assert all(each.type.startswith("tensor(") for each in session.get_outputs())
        assert all(len(output) == 1 for output in session.run(None, {"X": X[:1]}))
        names = [each.name for each in session.get_outputs()]
        outputs = dict(zip(names, session.run(None, {"X": X}), strict=True))
        return outputs | session.get_modelmeta().custom_metadata_map

    return run


def labels(result):
    return np.array(json.loads(result["classes"]))[result["class_index"]]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-4), ("float64", 1e-9)])
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("layer_norm", [False, True])
@pytest.mark.parametrize("residual", [False, True])
def test_every_kind_of_network(run, activation, output, layer_norm, residual, dtype, tolerance):
    options = {"layer_norm": layer_norm, "residual": residual, "dtype": dtype}
    network = scrambled(3, 5, 5, 2, activation=activation, output=output, **options)
    network.weights[-1] /= 10
    result = run(network, Z.astype(dtype), dtype=dtype)
    got = result["probabilities" if output in ("softmax", "sigmoid") else "prediction"]
    np.testing.assert_allclose(got, network.forward(Z).a[-1], tolerance, tolerance, strict=True)


def test_a_model_takes_raw_rows(run):
    scaling = Standardisation.fit(np.c_[RAW[:, :2], np.ones(60)])
    targets = Standardisation(np.array([3e5, 0]), np.array([5e4, 1e-3]))
    model = Model(scrambled(3, 4, 2, output="identity"), scaling=scaling, target_scaling=targets)
    np.testing.assert_allclose(run(model, RAW)["prediction"], model.predict(RAW), rtol=1e-4)


def test_pixels_are_bytes_or_floats_as_for_the_model(run):
    model = Model(scrambled(3, 4, 3), scaling=Pixels(), classes=["é", "b", "c"])
    X = np.random.default_rng(0).integers(0, 256, (20, 3), np.uint8)
    for result in run(model, X), run(model, X / np.float32(255), dtype=np.float32):
        np.testing.assert_allclose(result["probabilities"], model.predict_proba(X), atol=1e-5)
        np.testing.assert_array_equal(labels(result), model.predict(X))


@pytest.mark.parametrize(
    "y", [np.where(Z[:, 0] > 0, "yes", "no"), Z.argmax(axis=1) * 10, Z[:, 1] > 0, 1 * (Z > 0)]
)
def test_a_classifier(run, y):
    X = pd.DataFrame(RAW, columns=["year", "dose", "price"])
    mlp = MLPClassifier(random_state=0).fit(X, y)
    result = run(mlp, RAW)
    np.testing.assert_allclose(result["probabilities"], mlp.predict_proba(X), atol=1e-5)
    assert json.loads(result["feature_names"]) == ["year", "dose", "price"]
    if y.ndim == 1:
        np.testing.assert_array_equal(labels(result), mlp.predict(X))


@pytest.mark.parametrize("loss", ["squared_error", "poisson"])
def test_a_regressor(run, loss):
    mlp = MLPRegressor(loss, random_state=0).fit(RAW, 3e5 + 5e4 * Z[:, :2])
    np.testing.assert_allclose(run(mlp, RAW)["prediction"], mlp.predict(RAW), rtol=1e-5)


def test_a_column_that_float32_would_blur_is_taken_in_float64(run):
    X = Z * [60, 1, 1] + [1.7e9, 0, 0]
    mlp = MLPRegressor(random_state=0).fit(X, Z[:, 0])
    np.testing.assert_allclose(run(mlp, X)["prediction"][:, 0], mlp.predict(X), atol=1e-6)


@pytest.mark.parametrize("y", [["no", "yes", "yes", "yes"], [5, 6, 7, 7]])
def test_a_perceptron_gives_scores_and_breaks_ties_alike(run, y):
    perceptron = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], y)
    grid = np.mgrid[-2:3, -2:3].reshape(2, -1).T.astype(np.float32)
    result, scores = run(perceptron, grid), perceptron.decision_function(grid)
    assert (scores == 0).any()
    np.testing.assert_array_equal(result["scores"].squeeze(), scores)
    np.testing.assert_array_equal(labels(result), perceptron.predict(grid))


def test_what_cannot_be_exported_leaves_no_file(tmp_path):
    huge = scrambled(3, 2, dtype="float64")
    huge.weights[0] *= 1e100
    for model, options, message in [
        (huge, {}, "not finite in float32"),
        (huge, {"dtype": "int8"}, "dtype must be"),
        (MLPClassifier(), {}, "not fitted"),
        (MLPClassifier(max_iter=1).fit(Z, np.ones(60)), {}, "one class"),
    ]:
        with pytest.raises(ValueError, match=message):
            strate.to_onnx(model, tmp_path / "model.onnx", **options)
    assert not list(tmp_path.iterdir())
