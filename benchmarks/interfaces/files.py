"""Reading a file that the system has cached, beside pandas or NumPy."""

import gzip
import struct
from pathlib import Path

import numpy as np

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import (
    SHAPES,
    arrays,
    kind_and_size,
    orders,
    scratch_folder,
    sized,
)

#: Rows, at each size.
_TABLES = {"csv": (700, 200_000), "parquet": (700, 200_000), "xlsx": (700, 8_000)}
_IMAGES = {"small": 700, "large": 23_000}
JOBS = {
    **{f"read-{name}": Job(("Strate", "pandas")) for name in sized(*_TABLES)},
    **{f"read-{name}": Job(("Strate", "NumPy"), calls=3) for name in sized("idx", "npz")},
}


def prepare(name: str, library: str, cores: int) -> Task:
    form, size = kind_and_size(name.removeprefix("read-"))
    path = scratch_folder() / f"data.{form}"
    if form in _TABLES:
        return _table(path, _TABLES[form][size == "large"], library)
    if form == "npz":
        X, y, _ = arrays(SHAPES[size])
        np.savez(path, X=X, y=y)
    else:
        _write_idx(path := path.with_suffix(".idx.gz"), _IMAGES[size])
    if library == "NumPy":
        return lambda: _read_npz(path) if form == "npz" else _read_idx(path)
    from strate.data.sources import open_dataset

    return lambda: open_dataset(str(path)).read()


def _table(path: Path, n_rows: int, library: str) -> Task:
    import pandas as pd

    from strate.data.tables.files import read_table

    # Each with pandas' fastest engine.
    write, read, engine = {
        ".csv": (pd.DataFrame.to_csv, pd.read_csv, "pyarrow" if n_rows > 10_000 else "c"),
        ".parquet": (pd.DataFrame.to_parquet, pd.read_parquet, "pyarrow"),
        ".xlsx": (pd.DataFrame.to_excel, pd.read_excel, "calamine"),
    }[path.suffix]
    write(orders(n_rows), path, index=False)
    return lambda: read_table(path) if library == "Strate" else read(path, engine=engine)


def _write_idx(path: Path, count: int) -> None:
    """Images of 24 by 24 bytes, mostly blank."""
    pixels = np.random.default_rng(84).integers(-900, 256, (count, 24, 24), np.int16).clip(0)
    header = struct.pack(">HBB3I", 0, 8, 3, *pixels.shape)
    path.write_bytes(gzip.compress(header + pixels.astype(np.uint8).tobytes(), 1))


def _read_idx(path: Path) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)


def _read_npz(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with np.load(path) as file:
        return file["X"], file["y"]
