"""`strate.to_onnx`."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from strate import options
from strate.atomic import PathLike, replacing
from strate.data.scaling import Pixels, Standardisation
from strate.errors import SettingError, StrateError
from strate.estimators.tables import BaseTable, ensemble_of
from strate.model import Model
from strate.network import Network
from strate.storage import as_model

if TYPE_CHECKING:
    from strate.storage.onnx_graph import Graph

#: How much of a column's variation float32 must keep, to be the default.
_LEAST_DIGITS = 3
_MOST_BYTES = 2**31 - 2**20  # of a protocol buffer, less room for the graph


def to_onnx(model: Any, path: PathLike, *, dtype: DTypeLike | None = None) -> dict[str, str]:
    """Write a `Network`, a `Model` or a fitted estimator as an ONNX graph that takes raw rows.

    The input is `X`. The outputs are plain tensors: `probabilities` (a perceptron's `scores`) and
    `class_index` for classes, `probabilities` alone for a sigmoid output, or `prediction`. The
    metadata has `classes` and `feature_names`, where they are known, as JSON lists.

    A table estimator takes `numbers` (float64 by default, with dates as seconds since 1970 and
    NaN for a gap) and `categories` (text, empty for a gap). Metadata of those names lists their
    columns.

    Args:
        dtype: The input's type, float32 or float64. By default it is float32, which every
            runtime has, unless that would blur a standardised column or target. A model of pixels
            takes uint8 by default, and floats from 0 to 1 otherwise.

    Returns:
        The type and shape of the input and of each output, by name.
    """
    try:
        from strate.storage.onnx_graph import Graph
        from strate.storage.onnx_table import add_table
    except ModuleNotFoundError as error:
        raise StrateError("Export needs the onnx package: pip install 'strate[onnx]'.") from error

    if isinstance(model, BaseTable):
        graph = Graph("float64" if dtype is None else _chosen_type(dtype))
        ensemble = ensemble_of(model)
        _check_size(graph, ensemble.networks)
        return _write(graph, add_table(graph, ensemble), path)
    plain = as_model(model)
    # A perceptron's network only stands in for it: it has scores, and no probabilities.
    scores = hasattr(model, "decision_function")
    network = model.network_ if scores else plain.network
    input_type = _default_type(plain) if dtype is None else _chosen_type(dtype)
    graph = Graph("float32" if input_type == "uint8" else input_type)
    _check_size(graph, [network])

    value = graph.input("X", network.sizes[0], input_type)
    if input_type == "uint8":
        value = graph.apply("Div", value, 255)
    if isinstance(plain.scaling, Standardisation):
        value = graph.standardise(value, plain.scaling)
    sums = graph.last_sums(value, network)
    if scores:
        graph.output("scores", sums, graph.dtype, network.sizes[-1])
    else:
        value = graph.function(sums, network.output)
        if plain.target_scaling is not None:
            value = graph.destandardise(value, plain.target_scaling)
        name = "prediction" if plain.task == "regression" else "probabilities"
        graph.output(name, value, graph.dtype, network.sizes[-1])
    if plain.classes is not None:
        graph.output("class_index", _class_index(graph, sums, network), np.int64)

    lists = {"classes": plain.classes, "feature_names": getattr(model, "feature_names_in_", None)}
    metadata = {name: json.dumps(x.tolist()) for name, x in lists.items() if x is not None}
    return _write(graph, {"task": plain.task, **metadata}, path)


def _check_size(graph: "Graph", networks: list[Network]) -> None:
    if sum(network.n_parameters for network in networks) * graph.dtype.itemsize > _MOST_BYTES:
        raise SettingError(f"An ONNX file holds 2 GB, too little for this model in {graph.dtype}.")


def _write(graph: "Graph", metadata: dict[str, str], path: PathLike) -> dict[str, str]:
    content = graph.finish(metadata).SerializeToString()
    with replacing(path) as file:
        file.write(content)
    return graph.signature


def _class_index(graph: "Graph", sums: str, network: Network) -> str:
    if network.sizes[-1] > 1:
        return graph.apply("ArgMax", sums, axis=1, keepdims=0)
    # A perceptron's score of exactly zero is the second class.
    both = graph.apply("Concat", graph.apply("Neg", sums), sums, axis=1)
    return graph.apply("ArgMax", both, axis=1, keepdims=0, select_last_index=1)


def _default_type(model: Model) -> str:
    if isinstance(model.scaling, Pixels):
        return "uint8"
    sides = [s for s in (model.scaling, model.target_scaling) if isinstance(s, Standardisation)]
    narrow = all(side.fits_type(np.float32, _LEAST_DIGITS) for side in sides)
    return "float32" if narrow else "float64"


def _chosen_type(dtype: Any) -> str:
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    return options.choice("dtype", name, ("float32", "float64"))
