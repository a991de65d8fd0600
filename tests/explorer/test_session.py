import base64
import json
import re
import runpy

import numpy as np
import onnxruntime
import pytest

import strate
from strate.explorer import limits
from strate.explorer.playground.recipe import CHOICES, DEFAULTS
from strate.explorer.playground.samples import SHAPES
from strate.explorer.server import PAGE

AND = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]
XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


def upload(ask, text, encoding="utf-8"):
    return ask("upload", content=base64.b64encode(text.encode(encoding)).decode())


def houses():
    rows = [
        f"{30 + n},5;{n % 7};{n % 3};{1000 * n};{'été' if n % 2 else 'hiver'}" for n in range(60)
    ]
    return "\n".join(["surface;pièces;étage;prix;saison", *rows, ";1;1;5;été"])


def advance(ask, epoch):
    while (frame := ask("advance", epochs=1))["epoch"] < epoch and not frame["stopped"]:
        pass
    return frame


def download(ask, kind, folder):
    file = ask("download", kind=kind, upload_name="it's.csv")
    (path := folder / file["name"]).write_bytes(base64.b64decode(file["content"]))
    return str(path)


def test_the_perceptron_follows_the_course(ask):
    run = ask("perceptron", points=AND)
    assert np.bincount([step["epoch"] for step in run["steps"][1:]]).tolist() == [0, 2, 3, 3, 2, 1]
    assert (run["steps"][-1]["theta"], run["steps"][-1]["wrong"]) == ([-3, 2, 1], [])
    assert run["theorem"]["bound"] == pytest.approx(51)
    assert np.array(run["steps"][-1]["line"]) @ [2, 1] == pytest.approx([3, 3])
    run = ask("perceptron", points=XOR)
    assert run["steps"][6]["theta"] == run["steps"][10]["theta"] == [0, -1, 0]
    assert (len(run["steps"]) - 1, run["theorem"]) == (limits.MAX_CORRECTIONS, None)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_data_set_can_be_learnt(ask, shape):
    settings = {"data": shape, "hidden": "12,12", "optimizer": "adam", "learning_rate": "0.01"}
    first = ask("start", settings=settings)["frame"]
    assert advance(ask, 150)["scores"][1]["loss"] < 0.3 * first["scores"][1]["loss"]
    assert ask("inspect", example=0)["findings"] == []


def test_the_map_has_its_top_row_first(ask):
    ask("start", settings={"data": "xor", "hidden": "", "features": "x2"})
    picture = ask("edit", layer=0, unit=0, source=0, value=5)["map"]
    colours = np.frombuffer(base64.b64decode(picture["cells"]), np.uint8)[::2]
    colours = colours.reshape(picture["height"], picture["width"])
    assert (set(colours[0]), set(colours[-1])) == ({1}, {0})


def test_the_example_obeys_the_chain_rule(ask):
    ask("start", settings={"hidden": "3"})
    second = np.array(advance(ask, 3)["weights"][1])
    seen = ask("inspect", example=7)["example"]
    a = np.array(seen["a"][0])
    assert a == pytest.approx(np.tanh(seen["z"][0]))
    assert seen["deltas"][1][0] == pytest.approx(seen["a"][1][0] - seen["target"])
    assert seen["deltas"][0] == pytest.approx(second[0] * seen["deltas"][1][0] * (1 - a**2))
    assert seen["weights"][0] == pytest.approx(np.outer(seen["deltas"][0], seen["inputs"]))


@pytest.mark.parametrize(
    "settings",
    [
        {"features": "x1,x1x2", "optimizer": "momentum", "dropout": "0.1", "l2": "0.001"},
        {"data": "upload", "columns": "0,1,2", "target": "3", "optimizer": "adamw", "seed": "4"},
        {"data": "upload", "columns": "1", "target": "4", "batch_size": "all"},
    ],
)
def test_the_downloads_agree_with_the_run(ask, tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_text(houses(), "cp1252")
    upload(ask, houses(), "cp1252")
    ask("start", settings=settings)
    ask("edit", layer=0, unit=1, source=0, value=2)
    advance(ask, 3)
    ask("edit", layer=1, unit=0, source=None, value=-1)
    frame = advance(ask, 6)

    redone = runpy.run_path(download(ask, "python", tmp_path))
    saved = strate.load(download(ask, "model", tmp_path))
    for network in (redone["network"], saved.network):
        assert [weights.tolist() for weights in network.weights] == frame["weights"]
    rows = np.linspace(0, 3, 5 * saved.network.sizes[0], dtype=np.float32).reshape(5, -1)
    expected = saved.predict(rows) if saved.task == "regression" else saved.predict_proba(rows)
    exported = onnxruntime.InferenceSession(download(ask, "onnx", tmp_path)).run(None, {"X": rows})
    assert exported[0].ravel() == pytest.approx(expected.ravel(), rel=1e-3)


def test_a_french_spreadsheet_is_read_in_its_own_units(ask):
    assert upload(ask, houses(), "cp1252")["numeric"] == [True] * 4 + [False]
    scene = ask("start", settings={"data": "upload", "columns": "0,1", "target": "4"})["scene"]
    assert (scene["inputs"], scene["classes"]) == (["surface", "pièces"], ["hiver", "été"])
    assert (scene["points"][0], scene["left_out"]) == ([30.5, 0], 1)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"hidden": "13"}, "number"),
        ({"hidden": "2,2,2,2,2,2,2"}, "layers"),
        ({"learning_rate": "nan"}, "number"),
        ({"seed": "1.5"}, "whole"),
        ({"data": "../data.csv"}, "choice"),
        ({"features": ""}, "features"),
        ({"hidden": "", "dropout": "0.2"}, "library"),
        ({"data": "upload", "columns": "4", "target": "0"}, "text_column"),
        ({"data": "upload", "columns": "0", "target": "0"}, "other_columns"),
        ({"data": "upload", "columns": "0", "target": "9"}, "other_columns"),
    ],
)
def test_bad_settings_are_refused(ask, settings, key):
    upload(ask, houses())
    assert ask("start", settings=settings)["refusal"]["key"] == key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("x" * (limits.MAX_UPLOAD_BYTES + 1), "bytes"),
        ("a,b\n" + "1,2\n" * (limits.MAX_ROWS + 1), "table"),
        ("a,b\nx,y\nz,t\n", "no_numbers"),
        ("", "library"),
    ],
    ids=["large", "long", "text", "empty"],
)
def test_bad_files_are_refused(ask, text, key):
    assert upload(ask, text)["refusal"]["key"] == key


def test_the_catalogue_is_whole_in_both_languages():
    catalogue = json.loads((PAGE / "messages.json").read_text("utf-8"))
    for texts in catalogue.values():
        english, french = (sorted(re.findall(r"{\w+}", texts[name])) for name in ("en", "fr"))
        assert english == french

    def found(pattern, folder, suffix):
        sources = (path.read_text("utf-8") for path in folder.rglob(f"*.{suffix}"))
        return set(re.findall(pattern, "".join(sources)))

    package = PAGE.parents[1]
    codes = found(r'Finding\(\s*"(\w+)"', package / "analysis", "py") - {"still_improving"}
    needed = {
        *found(r'\b(?:say|card|button|figure)\(\s*"([\w.]+)"', PAGE, "js"),
        *(f"refusal.{key}" for key in found(r'Refusal\("(\w+)"', package / "explorer", "py")),
        *(f"finding.{code}{part}" for code in codes for part in ("", ".why")),
        *(f"setting.{name}" for name in DEFAULTS),
        *(f"{name}.{value}" for name, values in CHOICES.items() for value in values),
    }
    assert len(needed) > 100
    assert needed - set(catalogue) == set()
