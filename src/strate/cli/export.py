"""`strate export`."""

from pathlib import Path
from typing import Annotated

import typer

from strate.cli import terminal
from strate.cli.arguments import Json, ModelFile
from strate.errors import SettingError


def export(
    model_file: ModelFile,
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="Write an ONNX graph here.")],
    dtype: Annotated[
        str | None,
        typer.Option(help="The input's type, float32 or float64. By default it suits the model."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a saved model for other runtimes, with its scaling and its labels."""
    from strate.storage import load
    from strate.storage.onnx_export import to_onnx

    model = load(model_file)
    if onnx.exists() and onnx.samefile(model_file):
        raise SettingError(f"--onnx {onnx} would overwrite the model. Choose another name.")
    tensors = to_onnx(model, onnx, dtype=dtype)
    if as_json:
        terminal.say_json({"onnx": str(onnx), "tensors": tensors})
    else:
        terminal.say(f"Wrote {onnx}.")
        terminal.say_facts(tensors)
