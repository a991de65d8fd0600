"""A saved model, with the rows to run it on."""

from pathlib import Path

from strate import options
from strate.cli.tables.model import TableModel, load_any
from strate.data.dataset import Part
from strate.data.scaling import Pixels
from strate.data.sources import open_dataset
from strate.errors import DataError
from strate.model import Model
from strate.network import Network
from strate.storage import as_model


def model_and_rows(model_file: Path, data: str, part: str | None) -> tuple[Model, Part]:
    """A bare network gets images as pixels / 255, and other data as it is."""
    if part is not None:  # validation rows chose the model, so they cannot judge it
        options.choice("--part", part, ("train", "test"))
    loaded = load_any(model_file)
    rows = open_dataset(data).read(part)
    if isinstance(loaded, TableModel):
        raise DataError(
            f"{model_file} was trained on a table. Give it a CSV, Parquet or Excel file."
        )
    if isinstance(loaded, Network) and rows.pixels:
        return Model(loaded, scaling=Pixels()), rows
    return as_model(loaded), rows
