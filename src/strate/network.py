"""A dense network: inspected through the textbook pass, run through the engine."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from strate import options
from strate.arrays import Array, Rows
from strate.display import Table
from strate.engine.prediction import Predictor
from strate.engine.threads import at_most
from strate.errors import DataError, SettingError
from strate.inputs import as_numbers, check_finite, check_inputs, textbook_examples
from strate.maths import passes
from strate.maths.activations import ACTIVATIONS
from strate.maths.initialisers import INITIALISERS
from strate.maths.outputs import CLASSIFYING
from strate.parameters import Architecture, ArrayList, Parameters, check_architecture, check_dtype


class Network:
    """Layers of units, each linked to every unit of the layer before.

    A network does what it is told and no more: it scales nothing and chooses nothing.

    Args:
        sizes: The number of inputs, the width of each hidden layer, the number of outputs.
        activation: One name for all hidden layers, or one for each.
        output: The output function, which also fixes the loss. By default softmax, or sigmoid
            for a single output unit.
        init: How weights start; by default it follows the activation. Biases start at zero.
        layer_norm: Normalise each hidden layer's sums before its activation.
        residual: Add its input to each hidden layer that follows one of the same width.
        seed: Fixes the starting weights. None draws new ones each time.
        dtype: float32 or float64.
    """

    def __init__(
        self,
        sizes: Iterable[int],
        *,
        activation: str | Sequence[str] = "relu",
        output: str | None = None,
        init: str | None = None,
        layer_norm: bool = False,
        residual: bool = False,
        seed: int | None = 0,
        dtype: DTypeLike = "float32",
    ) -> None:
        if init is not None:
            options.choice("init", init, INITIALISERS)
        rng = np.random.default_rng(None if seed is None else options.whole("seed", seed, least=0))
        self.__setstate__(
            Parameters(check_architecture(sizes, activation, output, layer_norm, residual, dtype))
        )
        if residual and not any(layer.residual for layer in self.layers):
            raise SettingError("residual=True needs two hidden layers in a row of the same width.")
        suited = [ACTIVATIONS[name].init for name in self.activations] + ["xavier_uniform"]
        for layer, default in zip(self.layers, suited, strict=True):
            if init != "zeros":  # they are already, and untouched memory is free
                layer.weights[...] = INITIALISERS[init or default](rng, *layer.weights.shape)
            layer.gains[...] = 1
            if layer.residual and init is None:
                # Branches add up: at full size, the signal would double at every layer.
                branch = layer.gains if layer.normalised else layer.weights
                branch /= len(self.layers)

    @classmethod
    def from_parameters(
        cls,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike],
        *,
        activation: str | Sequence[str] = "relu",
        output: str | None = None,
        gains: Sequence[ArrayLike] | None = None,
        shifts: Sequence[ArrayLike] | None = None,
        residual: bool = False,
    ) -> Self:
        """A network with copies of these parameters: float32 if they all are, else float64.

        `gains` and `shifts`, one array for each hidden layer, make it a normalised network.
        """
        if (gains is None) != (shifts is None):
            raise DataError("gains and shifts go together: give both or neither.")
        groups = {"weights": weights, "biases": biases, "gains": gains, "shifts": shifts}
        given = {
            name: [as_numbers(array, f"{name}[{index}]") for index, array in enumerate(group)]
            for name, group in groups.items()
            if group is not None
        }
        matrices = given["weights"]
        if not matrices or any(matrix.ndim != 2 for matrix in matrices):
            raise DataError("weights must be a list with one (n_out, n_in) matrix for each layer.")
        single = all(array.dtype == np.float32 for group in given.values() for array in group)
        network = cls(
            [matrices[0].shape[1], *(len(matrix) for matrix in matrices)],
            activation=activation,
            output=output,
            init="zeros",
            layer_norm=gains is not None,
            residual=residual,
            dtype="float32" if single else "float64",
        )
        for name, arrays in given.items():
            for index, array in enumerate(arrays):
                check_finite(np.atleast_1d(array), f"{name}[{index}]", network.dtype)
            getattr(network, name)[:] = arrays
        return network

    @property
    def architecture(self) -> Architecture:
        return self.store.architecture

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.architecture.sizes

    @property
    def activations(self) -> tuple[str, ...]:
        return self.architecture.activations

    @property
    def output(self) -> str:
        return self.architecture.output

    @property
    def layer_norm(self) -> bool:
        return self.architecture.layer_norm

    @property
    def residual(self) -> bool:
        return self.architecture.residual

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.architecture.dtype

    @property
    def layers(self) -> list[passes.Layer]:
        return self.store.layers

    @property
    def weights(self) -> ArrayList:
        """One (n_out, n_in) matrix per layer. Editing one edits the network."""
        return ArrayList(layer.weights for layer in self.layers)

    @property
    def biases(self) -> ArrayList:
        return ArrayList(layer.biases for layer in self.layers)

    @property
    def gains(self) -> ArrayList:
        """The learnt scales of the normalised layers."""
        return ArrayList(layer.gains for layer in self.layers if layer.normalised)

    @property
    def shifts(self) -> ArrayList:
        """The learnt offsets of the normalised layers."""
        return ArrayList(layer.shifts for layer in self.layers if layer.normalised)

    @property
    def parameters(self) -> ArrayList:
        """All the weights, then the biases, the gains and the shifts."""
        return ArrayList(self.store.arrays())

    @property
    def n_parameters(self) -> int:
        return sum(array.size for array in self.parameters)

    def forward(self, X: Rows) -> passes.ForwardPass:
        """Every layer's pre-activation `z` and activation `a`, by the textbook pass."""
        rows = check_inputs(self.architecture, X).astype(self.dtype, copy=False)
        return passes.forward(self.layers, rows)

    def loss(self, X: Rows, y: ArrayLike, *, l2: float = 0.0, sample_weight: Any = None) -> float:
        """The mean loss over the rows, plus `l2 * sum(W**2)`."""
        X, target, shares = textbook_examples(self.architecture, X, y, sample_weight)
        z = passes.forward(self.layers, X).z[-1]
        return passes.loss(self.layers, z, target, shares, options.non_negative("l2", l2))

    def gradients(
        self, X: Rows, y: ArrayLike, *, l2: float = 0.0, sample_weight: Any = None
    ) -> passes.Gradients:
        """Backpropagation: each layer's `z`, `a` and `deltas`, and the gradients of `loss`."""
        self.require_slopes()
        X, target, shares = textbook_examples(self.architecture, X, y, sample_weight)
        return passes.backward(self.layers, X, target, shares, options.non_negative("l2", l2))

    def outputs(self, X: Rows, *, threads: int | None = None) -> Array:
        """The last layer's activations, one column per output unit, by the compiled engine."""
        if threads is not None:
            options.whole("threads", threads)
        try:
            if (outputs := self.predictor.quick_outputs(X)) is not None:
                return outputs
            rows = check_inputs(self.architecture, X, scan=False, shuffled=False)
            if (outputs := self.predictor.quick_outputs(rows)) is not None:
                return outputs
            return self.predictor.outputs(rows, threads)
        except FloatingPointError as error:
            alarm = error
        with at_most(threads):
            check_inputs(self.architecture, X)  # which names the value
        raise alarm

    def predict(self, X: Rows, *, threads: int | None = None) -> Array:
        """Class indices for softmax, 0 or 1 for sigmoid, and values for the other outputs.

        A single output unit gives a flat array.
        """
        outputs = self.outputs(X, threads=threads)
        if self.output == "softmax":
            return np.asarray(outputs.argmax(axis=1))
        if self.output == "sigmoid":
            outputs = (outputs >= 0.5).astype(np.int64)
        return outputs[:, 0] if self.sizes[-1] == 1 else outputs

    def predict_proba(self, X: Rows, *, threads: int | None = None) -> Array:
        """Probabilities, one column per output unit."""
        if self.store.architecture.output not in CLASSIFYING:
            raise SettingError(f"An {self.output} output gives no probabilities: use predict.")
        return self.outputs(X, threads=threads)

    def require_slopes(self) -> None:
        if "step" in self.activations:
            raise SettingError(
                "The step activation works forward only: its slope is zero, so no gradient "
                "passes it. Use sigmoid, its smooth counterpart."
            )

    def copy(self, dtype: DTypeLike | None = None) -> Self:
        """An independent network with the same parameters, optionally in the other type."""
        if dtype is None or dtype == self.dtype:
            store = Parameters(self.architecture)
            store.values[:] = self.store.values
        else:
            store = Parameters(self.architecture._replace(dtype=check_dtype(dtype)))
            for ours, theirs in zip(self.parameters, store.arrays(), strict=True):
                check_finite(ours, "The network", theirs.dtype)
                theirs[...] = ours
        twin = object.__new__(type(self))
        twin.__setstate__(store)
        return twin

    __copy__ = copy

    def __getstate__(self) -> Parameters:
        return self.store

    def __setstate__(self, store: Parameters) -> None:
        self.store = store
        self.predictor = Predictor(store)

    def __repr__(self) -> str:
        return self._layer_table().as_text()

    def _repr_html_(self) -> str:
        return self._layer_table().as_html()

    def _layer_table(self) -> Table:
        rows = [
            (
                f"{number:,}",
                f"{layer.weights.shape[1]:,}",
                f"{layer.weights.shape[0]:,}",
                "norm, " * layer.normalised + layer.function + ", residual" * layer.residual,
                f"{sum(array.size for array in layer.parameters):,}",
            )
            for number, layer in enumerate(self.layers, 1)
        ]
        shape = "-".join(map(str, self.sizes))
        caption = f"Network {shape}, {self.dtype}, {self.n_parameters:,} parameters"
        return Table(("layer", "inputs", "units", "function", "parameters"), rows, caption)
