"""The checkpoint file: what a piece of work was made from, and how far it has come."""

import copy
import json
import logging
import os
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from strate import archive
from strate.archive import CHECKPOINT, Archive
from strate.arrays import Array
from strate.atomic import PathLike, check_writable
from strate.errors import DataError, SettingError

#: What JSON can hold, with arrays at any depth. A number that may not be finite goes in an array.
State: TypeAlias = dict[str, Any]

#: Writing may take this share of the time, and this many seconds besides.
TIME_SHARE, FREE_SECONDS = 0.02, 0.1
_MOST_DIFFERENCES = 6
_LOG = logging.getLogger("strate")


class Checkpoint:
    """Open it, `claim` it, read `state`; then change `state` and `save`, as often as need be."""

    def __init__(self, path: PathLike) -> None:
        if not isinstance(path, str | os.PathLike):
            raise SettingError(f"checkpoint must be the path of a file; got {path!r}.")
        self.path = Path(path)
        self._file = _File(self.path)
        self._entry = self._file.content

    @classmethod
    def at(cls, place: "PathLike | Checkpoint | None") -> "Checkpoint | None":
        return place if place is None or isinstance(place, Checkpoint) else cls(place)

    @property
    def state(self) -> State:
        """Empty at first. Its arrays must not change while they are in it."""
        state: State = self._entry["state"]
        return state

    @property
    def due(self) -> bool:
        """Whether there is time to spare for a write."""
        return self._file.due

    def seed(self, fresh: int) -> int:
        """For work that was given no seed: the one that it began with, or else `fresh`."""
        earlier = self._entry["origin"].get("seed")
        return earlier if type(earlier) is int and earlier >= 0 else fresh

    def claim(
        self, work: str, origin: Mapping[str, Any], assumed: Mapping[str, Any] | None = None
    ) -> None:
        """Refuse the checkpoint of other work. `origin` is all that the result depends on.

        `assumed` has values for the names that the file may lack, such as a newer option's.
        """
        entry, now = self._entry, _as_json(origin)
        if entry["work"] not in (None, work):
            raise self.refusal(f"it is that of {entry['work']}, and this is {work}")
        before = _as_json(assumed or {}) | entry["origin"]
        differences = [
            f"{name} was {old} and is now {new}"
            for name in now | entry["origin"]
            if (old := before.get(name, "not given")) != (new := now.get(name, "not given"))
        ]
        if entry["work"] and differences:
            raise self.refusal("; ".join(differences[:_MOST_DIFFERENCES]))
        entry.update(work=work, origin=now)

    def refusal(self, difference: str) -> DataError:
        return DataError(
            f"The checkpoint {self.path} is from another run: {difference}. "
            "To start afresh, delete it or name another file."
        )

    def reading(self) -> AbstractContextManager[None]:
        """Within this, a `state` of the wrong form is reported as damage to the file."""
        return archive.interpreting(self.path)

    def save(self) -> None:
        """Write the file. Once there is one, a failure is only logged, so that the work goes on."""
        self._file.write()

    def part(self, name: str) -> Self:
        """The checkpoint of one stage of this work, kept in the same file."""
        part = copy.copy(self)
        with self.reading():
            part._entry = _checked(self.state.setdefault(name, _blank()))
        return part


class _File:
    def __init__(self, path: Path) -> None:
        check_writable(path)
        self._path, self._exists = path, path.exists() and path.stat().st_size > 0
        self.content = self._read() if self._exists else _blank()
        self._opened, self._spent, self._failing = time.perf_counter(), 0.0, False

    @property
    def due(self) -> bool:
        return self._spent <= FREE_SECONDS + TIME_SHARE * (time.perf_counter() - self._opened)

    def write(self) -> None:
        began, tensors = time.perf_counter(), dict[str, Array]()
        try:
            archive.write(Archive(CHECKPOINT, _flat(self.content, tensors), tensors), self._path)
            self._exists, self._failing = True, False
        except OSError as error:
            if not self._exists:
                raise
            if not self._failing:
                self._failing = True
                _LOG.warning("%s Training goes on; the last checkpoint is kept.", error.strerror)
        self._spent += time.perf_counter() - began

    def _read(self) -> State:
        try:
            content = archive.read(self._path, CHECKPOINT)
            with archive.interpreting(self._path):
                return _checked(_nested(content.metadata, content), claimed=True)
        except DataError as error:
            raise DataError(f"{error} It is left as it is: name another checkpoint.") from error


def _blank() -> State:
    return {"work": None, "origin": {}, "state": {}}


def _checked(entry: State, *, claimed: bool = False) -> State:
    if not isinstance(entry["state"], dict) or not isinstance(entry["origin"], dict):
        raise ValueError("it is not laid out as a checkpoint.")
    if not entry["work"] and (claimed or entry["state"]):
        raise ValueError("it does not say what made it.")
    json.dumps([entry["work"], entry["origin"]], allow_nan=False)
    return entry


def _flat(value: Any, tensors: dict[str, Array]) -> Any:
    """`value`, with each array moved to `tensors` and a reference left in its place."""
    if isinstance(value, np.ndarray):
        tensors[name := str(len(tensors))] = value
        return {"$tensor": name, "shape": value.shape, "dtype": value.dtype.name}
    if isinstance(value, dict):
        return {name: _flat(each, tensors) for name, each in value.items()}
    return [_flat(each, tensors) for each in value] if isinstance(value, list | tuple) else value


def _nested(value: Any, content: Archive) -> Any:
    if isinstance(value, dict) and "$tensor" in value:
        array = content.tensor(value["$tensor"], tuple(value["shape"]), value["dtype"])
        del content.tensors[value["$tensor"]]  # or a small file could stand for a huge state
        return array
    if isinstance(value, dict):
        return {name: _nested(each, content) for name, each in value.items()}
    return [_nested(each, content) for each in value] if isinstance(value, list) else value


def _as_json(values: Mapping[str, Any]) -> State:
    """As they would come back from the file."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    return dict(json.loads(json.dumps(values, default=plain), parse_constant=str))
