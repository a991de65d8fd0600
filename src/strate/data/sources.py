"""What a DATA argument stands for."""

from difflib import get_close_matches
from pathlib import Path

import numpy as np

from strate.data import idx, npz
from strate.data.dataset import Dataset, Part
from strate.data.download import DOWNLOADS, fetch
from strate.data.tables.files.finding import files_in, kind_of
from strate.errors import DataError


def _digits() -> Part:
    from sklearn.datasets import load_digits

    return Part("digits", *load_digits(return_X_y=True))


def _xor() -> Part:
    return Part("xor", np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]))


_BUNDLED = {"digits": _digits, "xor": _xor}
_NAMES = [*_BUNDLED, *DOWNLOADS]
_ACCEPTED = (
    "Give a table (.csv, .tsv, .txt, .csv.gz, .parquet, .xlsx), a folder of tables or of IDX "
    f"files, an .npz file, or one of {', '.join(_NAMES)}."
)


def is_table(source: str) -> bool:
    """A folder is one if it holds tables, and neither IDX files nor a built-in's name."""
    path = Path(source).expanduser()
    if not source or not path.is_dir():
        return kind_of(path) is not None
    return source not in _NAMES and not idx.find_files(path) and any(files_in(path))


def open_dataset(source: str) -> Dataset:
    path = Path(source).expanduser()
    if source in _NAMES and not (path.is_dir() and idx.find_files(path)):
        if source in _BUNDLED:
            return Dataset(source, {"train": _BUNDLED[source]})
        return idx.open_folder(fetch(source), source)
    if not source or not path.exists():
        near = get_close_matches(source.lower(), _NAMES, n=1, cutoff=0.75)
        advice = f"Did you mean {near[0]}?" if near else _ACCEPTED
        raise DataError(f"There is no file, folder or built-in data called {source!r}. {advice}")
    name = path.absolute().name
    if path.is_dir():
        return idx.open_folder(path, name)
    if path.suffix.lower() == ".npz":
        return npz.open_npz(path, name)
    if path.suffix.lower() == ".npy":
        return npz.open_npy(path, name)
    if "idx" in name.lower():
        return idx.open_images(path, name)
    raise DataError(f"{source} is not a kind of data that Strate reads. {_ACCEPTED}")
