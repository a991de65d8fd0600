import json
from pathlib import Path

import numpy as np
import onnxruntime

import strate


def test_the_graph_predicts_as_the_saved_model(run):
    assert run("train blobs.npz --epochs 3 --out blobs.strate").status == 0
    result = run("export blobs.strate --onnx blobs.onnx --dtype float64 --json").json
    assert result["tensors"]["X"] == "float64 [rows, 3]"
    session = onnxruntime.InferenceSession("blobs.onnx", providers=["CPUExecutionProvider"])
    X, model = np.load("blobs.npz")["X"], strate.load("blobs.strate")
    chances, indices = session.run(None, {"X": X})
    classes = np.array(json.loads(session.get_modelmeta().custom_metadata_map["classes"]))
    np.testing.assert_allclose(chances, model.predict_proba(X), atol=1e-5)
    np.testing.assert_array_equal(classes[indices], model.predict(X))


def test_mistakes_are_named_and_cost_no_file(run):
    strate.save(strate.Network([3, 2]), "net.strate")
    saved = Path("net.strate").read_bytes()
    for line, cause in [
        ("net.strate --onnx net.strate", "would overwrite the model"),
        ("net.strate --onnx nowhere/net.onnx", "folder does not exist"),
        ("net.strate --onnx net.onnx --dtype int8", "--dtype must be"),
        ("blobs.npz --onnx net.onnx", "not a Strate model"),
    ]:
        status, _, err = run(f"export {line}")
        assert (status, cause in err) == (2, True), err
    assert Path("net.strate").read_bytes() == saved
    assert not Path("net.onnx").exists()
