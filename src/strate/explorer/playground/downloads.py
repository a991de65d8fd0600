"""What can be taken away from a run: its model, its ONNX graph, and Python that redoes it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from strate.explorer.playground.live import LiveRun
from strate.storage import save
from strate.storage.onnx_export import to_onnx

FILES = {"model": "playground.strate", "onnx": "playground.onnx", "python": "playground.py"}


def content(live: LiveRun, kind: str, upload_name: str) -> bytes:
    if kind == "python":
        return script(live, upload_name).encode()
    with tempfile.TemporaryDirectory(prefix="strate-") as folder:
        model, path = live.problem.model(live.network), Path(folder, FILES[kind])
        if kind == "onnx":
            to_onnx(model, path)
        else:
            save(model, path)
        return path.read_bytes()


def script(live: LiveRun, upload_name: str) -> str:
    """Users' text enters it through `repr` alone."""
    recipe, network, epochs = live.recipe, live.network, live.history.epochs
    imports = ["from strate.explorer.playground.problem import Problem"]
    if recipe.data == "upload":
        imports.insert(0, "from strate.data.tables.files import read_table")
        imports.append("from strate.explorer.playground.upload import from_table")
        sample = _call("from_table", [f"read_table({upload_name!r})"], recipe.table)
    else:
        imports.append("from strate.explorer.playground.samples import generate")
        sample = _call("generate", [repr(recipe.data)], {"noise": recipe.noise})
    shape = {**recipe.network, "output": network.output}
    lines = [
        '"""A run of the playground in `strate explore`."""',
        "",
        "import strate",
        *imports,
        "",
        f"sample = {sample}",
        f"problem = {_call('Problem', ['sample'], recipe.problem)}",
        "X, y = problem.train",
        f"network = {_call('strate.Network', [str(list(network.sizes))], shape)}",
    ]
    arguments = ["network", "X", "y", "validation=problem.test"]
    if live.edits:
        lines += _edits(live)
        arguments.append("callback=lambda history: edit(history.epochs)")
    if epochs:
        training = _call("strate.train", arguments, {**recipe.training, "epochs": epochs})
        lines += [f"history = {training}", "print(history)"]
    lines += [
        'print("Test loss:", network.loss(*problem.test))',
        "model = problem.model(network)  # for strate.save and strate.to_onnx",
    ]
    return "\n".join(lines) + "\n"


def _edits(live: LiveRun) -> list[str]:
    lines = ["", "", "def edit(epoch):", '    """The changes made by hand."""']
    for epoch, layer, unit, source, value in live.edits:
        place = f"weights[{layer}][{unit}, {source}]"
        place = f"biases[{layer}][{unit}]" if source is None else place
        lines += [f"    if epoch == {epoch}:", f"        network.{place} = {value!r}"]
    return [*lines, "", "", "edit(0)"]


def _call(function: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    if len(short := f"{function}({', '.join(parts)})") <= 80:
        return short
    return "\n".join([f"{function}(", *(f"    {part}," for part in parts), ")"])
