"""Python values as JSON and tensors, without pickle.

What JSON has stays as it is. Anything else becomes an object with one key, which names its kind.
"""

import math
import sys
from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

import numpy as np

from strate.archive import Archive
from strate.arrays import Array
from strate.data.binary import check_text
from strate.errors import DataError
from strate.network import Network
from strate.storage.forms import check_array, check_types
from strate.storage.networks import describe, finite_tensors, unpack_network

_STREAM_WORDS = 624
_annotations = cache(get_type_hints)


class Codec:
    """`records` are the dataclasses and kinds of list that may be stored: no other is made."""

    def __init__(self, records: Iterable[type], tensors: dict[str, Array]) -> None:
        self.records = {record.__name__: record for record in records}
        self.tensors = tensors

    def encode(self, value: Any, name: str) -> Any:
        """`name` says where the value lies, and names any tensors that it needs."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, list) and type(value) in self.records.values():
            return {"list": [type(value).__name__, self.encode(list(value), name)]}
        if isinstance(value, list):
            return [self.encode(each, f"{name}.{index}") for index, each in enumerate(value)]
        if isinstance(value, tuple | range):
            return {"tuple": self.encode(list(value), name)}
        if isinstance(value, dict):
            return {"dict": self.encode([list(pair) for pair in value.items()], name)}
        if isinstance(value, np.ndarray):
            return self._encode_array(value, name)
        if isinstance(value, Network):
            return {
                "network": [describe(value), self.encode_all(finite_tensors(value), f"{name}.")]
            }
        if isinstance(value, np.random.RandomState):
            if (state := value.get_state(legacy=False))["bit_generator"] == "MT19937":
                return {"stream": self.encode(state, name)}
        elif type(value) in self.records.values():
            content = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"record": [type(value).__name__, self.encode_all(content, f"{name}.")]}
        raise DataError(
            f"{name} is a {type(value).__name__}, which a model file cannot hold. Use plain "
            "numbers or text there, or pickle the estimator."
        )

    def encode_all(self, values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        return {name: self.encode(values[name], prefix + name) for name in sorted(values)}

    def decode(self, stored: Any) -> Any:
        """This uses up the tensors: one named many times would let a small file fill the memory."""
        if isinstance(stored, list):
            return [self.decode(each) for each in stored]
        if isinstance(stored, int) and abs(stored) > sys.float_info.max:
            raise ValueError("it holds a whole number that is too large.")
        if not isinstance(stored, dict):
            return stored
        match list(stored.items()):
            case [("float", text)]:
                return float(text)
            case [("tuple", items)]:
                return tuple(self.decode(items))
            case [("dict", pairs)]:
                return dict(self.decode(pairs))
            case [("tensor", name)]:
                return self.tensors.pop(name)
            case [("bytes", [name, dtype])]:
                return check_text(self.tensors.pop(name).view(dtype))
            case [("objects", items)]:
                return np.fromiter(self.decode(items), object)
            case [("network", [shape, parameters])]:
                tensors = self.decode_all(parameters)
                return unpack_network(Archive("network", {"network": shape}, tensors))
            case [("stream", state)]:
                return _stream(self.decode(state))
            case [("list", [kind, items])] if kind in self.records:
                return self.records[kind](self.decode(items))
            case [("record", [kind, content])] if kind in self.records:
                values = self.decode_all(content)
                check_types(values, _annotations(self.records[kind]))
                return self.records[kind](**values)
        raise ValueError(f"it holds a value of an unknown kind, {str(stored)[:60]}.")

    def decode_all(self, stored: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in stored.items()}

    def _encode_array(self, array: Array, name: str) -> Any:
        if array.dtype.hasobject:
            return {"objects": self.encode(array.tolist(), name)}
        if array.dtype.kind in "fiub" and array.itemsize <= 8 and array.dtype.isnative:
            self.tensors[name] = array
            return {"tensor": name}
        self.tensors[name] = np.ascontiguousarray(array).view(np.uint8)  # text or dates
        return {"bytes": [name, array.dtype.str]}


def pack_state(estimator: str, state: dict[str, Any], records: Iterable[type]) -> Archive:
    """The file of the estimator that has this name and these attributes."""
    codec = Codec(records, {})
    metadata = {"estimator": estimator, "state": codec.encode_all(state)}
    return Archive("estimator", metadata, codec.tensors)


def unpack_state(archive: Archive, records: Iterable[type]) -> dict[str, Any]:
    return Codec(records, dict(archive.tensors)).decode_all(archive.metadata["state"])


def _stream(state: dict[str, Any]) -> np.random.RandomState:
    key, position = state["state"]["key"], state["state"]["pos"]
    check_array("random stream", key, "u", (_STREAM_WORDS,))
    # NumPy trusts these. A stream of zeros stays so, and some draws would never end.
    if not key[1:].any() or not 0 <= position <= _STREAM_WORDS:
        raise ValueError("its random stream is out of range.")
    stream = np.random.RandomState(0)
    stream.set_state(state)
    return stream
