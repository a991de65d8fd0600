import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import strate
from strate import archive
from strate.data.tables.dates import FEATURES
from strate.storage.onnx_graph import Graph
from strate.storage.onnx_table import _DATE_FEATURES
from tests.tables import orders


def fitted(task, columns=slice(None)):
    X, y = orders(400)
    X = X.loc[:, columns]
    if task == "regression":
        return strate.TableRegressor(epochs=10, random_state=0).fit(X, 100 * y.clip(0)), X
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [0, 1.5])]
    return strate.TableClassifier(epochs=10, random_state=0).fit(X, labels), X


def outputs(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)[:, None]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_saved_model_comes_back_the_same(task, tmp_path):
    model, X = fitted(task)
    strate.save(model, tmp_path / "model")
    loaded = strate.load(tmp_path / "model")
    assert np.array_equal(outputs(loaded, X), outputs(model, X))
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert (loaded.schema_, loaded.get_params()) == (model.schema_, model.get_params())


def test_parts_that_do_not_fit_are_refused_on_saving_and_loading(tmp_path):
    model, _ = fitted("regression")
    strate.save(model, tmp_path / "model")
    model.schema_ = replace(model.schema_, columns=model.schema_.columns[1:])
    with pytest.raises(strate.DataError, match="would not load again"):
        strate.save(model, tmp_path / "model")
    content = archive.read(tmp_path / "model")
    del content.metadata["state"]["schema_"]["record"][1]["columns"][0]
    archive.write(content, tmp_path / "model")
    with pytest.raises(strate.DataError, match="columns disagree"):
        strate.load(tmp_path / "model")


@pytest.mark.parametrize("write", [strate.save, strate.to_onnx])
def test_an_unfitted_model_is_refused(write, tmp_path):
    with pytest.raises(NotFittedError):
        write(strate.TableClassifier(), tmp_path / "model")


@pytest.mark.filterwarnings("ignore::strate.FindingsWarning")
@pytest.mark.parametrize(
    ("task", "columns", "dtype"),
    [
        ("classification", slice(None), None),
        ("regression", slice(None), None),
        ("regression", ["city", "colour"], None),
        ("classification", ["size", "rush"], "float32"),
    ],
)
def test_onnx_runtime_predicts_the_same_from_raw_columns(task, columns, dtype, tmp_path):
    model, X = fitted(task, columns)
    strate.to_onnx(model, tmp_path / "model.onnx", dtype=dtype)
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    about = session.get_modelmeta().custom_metadata_map

    new = orders(500)[0]
    new.loc[0, ["city", "size", "placed"]] = "Atlantis", 1e9, pd.Timestamp("2040-02-29")
    new.loc[1, ["colour", "placed"]] = None, pd.NaT
    raw = new.assign(placed=(new["placed"] - pd.Timestamp(0)).dt.total_seconds())
    feed = {
        "numbers": raw[json.loads(about["numbers"])].to_numpy(dtype or float),
        "categories": raw[json.loads(about["categories"])].fillna("").to_numpy(object),
    }
    results = session.run(None, {name: values for name, values in feed.items() if values.size})
    expected = outputs(model, new[X.columns])
    np.testing.assert_allclose(results[0], expected, atol=1e-5 * np.abs(expected).max())
    if task == "classification":
        assert (np.array(json.loads(about["classes"]))[results[1]] == model.predict(new)).all()


@pytest.mark.parametrize("feature", FEATURES)
def test_the_graph_knows_the_calendar(feature):
    graph = Graph("float64")
    value = _DATE_FEATURES[feature](graph, graph.input("seconds", 1, "float64"))
    graph.output("feature", value, "float64", 1)
    session = onnxruntime.InferenceSession(graph.finish({}).SerializeToString())
    seconds = np.arange(-3e9, 5e9, 80_000)  # 1874 to 2128
    (computed,) = session.run(None, {"seconds": seconds[:, None]})
    np.testing.assert_allclose(computed[:, 0], FEATURES[feature].compute(seconds))
