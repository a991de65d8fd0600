"""A network and its scaling as nodes of an ONNX graph."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from strate import __version__
from strate.data.scaling import Standardisation
from strate.errors import DataError
from strate.maths.activations import LEAK
from strate.maths.normalisation import EPSILON
from strate.maths.passes import Layer
from strate.network import Network

#: The first with LayerNormalization. A later one would only shut older runtimes out.
OPSET = 17
#: The standard operators for classical models, one of which looks up text.
_ML, _ML_OPSET = "ai.onnx.ml", 2
_OPERATORS = {
    "identity": "Identity",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "relu": "Relu",
    "softmax": "Softmax",
    "exp": "Exp",
}


class Graph:
    """Values are passed round by their names. Every one has a row for each example."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        #: The type and shape of the input and of each output.
        self.signature: dict[str, str] = {}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def input(self, name: str, width: int, dtype: DTypeLike) -> str:
        self._inputs.append(self._declare(name, dtype, width))
        return name if dtype == self.dtype else self.cast(name, self.dtype)

    def text_input(self, name: str, width: int) -> str:
        self._inputs.append(self._declare(name, str, width))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, *width: int) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(self._declare(name, dtype, *width))

    def apply(self, operator: str, *operands: str | ArrayLike, **attributes: Any) -> str:
        """Add a node. An operand that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in operands]
        result = f"{operator.lower()}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.apply("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def place_among(self, text: str, known: list[str]) -> str:
        """Each text's place in `known`, or -1."""
        places = {"keys_strings": known, "values_int64s": range(len(known)), "default_int64": -1}
        return self.apply("LabelEncoder", text, domain=_ML, **places)

    def standardise(self, value: str, scaling: Standardisation) -> str:
        # The centre goes in two parts, so that its rounding does not shift a narrow column.
        rounded = scaling.centre.astype(self.dtype)
        value = self.apply("Sub", self.apply("Sub", value, rounded), scaling.centre - rounded)
        return self.apply("Mul", value, 1 / np.where(scaling.spread > 0, scaling.spread, np.inf))

    def destandardise(self, value: str, scaling: Standardisation) -> str:
        return self.apply("Add", self.apply("Mul", value, scaling.spread), scaling.centre)

    def sums(self, value: str, layer: Layer) -> str:
        return self.apply("Gemm", value, layer.weights, layer.biases, transB=1)

    def last_sums(self, value: str, network: Network) -> str:
        for layer in network.layers[:-1]:
            value = self.hidden_layer(value, layer)
        return self.sums(value, network.layers[-1])

    def hidden_layer(self, value: str, layer: Layer) -> str:
        u = self.sums(value, layer)
        if layer.normalised:
            u = self.apply("LayerNormalization", u, layer.gains, layer.shifts, epsilon=EPSILON)
        a = self.function(u, layer.function)
        return self.apply("Add", a, value) if layer.residual else a

    def function(self, u: str, name: str) -> str:
        if name == "silu":
            return self.apply("Mul", u, self.apply("Sigmoid", u))
        if name == "leaky_relu":  # ONNX's own takes its slope in float32 only
            return self.apply("Max", u, self.apply("Mul", u, LEAK))
        if name == "step":
            return self.cast(self.apply("GreaterOrEqual", u, 0), self.dtype)
        return self.apply(_OPERATORS[name], u)

    def finish(self, metadata: dict[str, str]) -> ModelProto:
        graph = helper.make_graph(
            self._nodes, "strate", self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid("", OPSET)]
        if any(node.domain == _ML for node in self._nodes):
            opsets.append(helper.make_opsetid(_ML, _ML_OPSET))
        model = helper.make_model(
            graph,
            opset_imports=opsets,
            ir_version=helper.find_min_ir_version_for(opsets),
            producer_name="strate",
            producer_version=__version__,
        )
        helper.set_model_props(model, metadata)
        return model

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> str:
        name = f"constant_{len(self._constants)}"
        with np.errstate(over="ignore"):
            array = np.asarray(values, dtype or self.dtype)
        if not np.isfinite(array).all():
            raise DataError(f"The model holds values that are not finite in {self.dtype}.")
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def _declare(self, name: str, dtype: DTypeLike, *width: int) -> ValueInfoProto:
        shape: list[str | int] = ["rows", *width]
        self.signature[name] = f"{np.dtype(dtype).name} [{', '.join(map(str, shape))}]"
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return helper.make_tensor_value_info(name, kind, shape)
