import json
import shlex
from typing import NamedTuple

import numpy as np
import pytest

from strate.cli import main
from tests.data.files import tiny_mnist, write_folder


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs the command in a folder that holds `images`, `blobs.npz` and `prices.npz`."""
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "images", tiny_mnist())
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(300, 3))
    X = Z * [1, 1e-4, 1e5] + [2024, 0, 0]
    np.savez("blobs.npz", X=X, y=np.where(Z[:, 0] + Z[:, 1] > 0, "=high", "low"))
    np.savez("prices.npz", X=X, y=3e5 + 5e4 * Z[:, 0] + 5e3 * rng.normal(size=300))

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return Result(stop.value.code, *capsys.readouterr())

    return run
