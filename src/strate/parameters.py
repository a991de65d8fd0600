"""A network's shape, and its parameters in one flat buffer that the engine reads in place."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from strate import options
from strate.arrays import Array, aligned_zeros, row_stride
from strate.errors import DataError, SettingError
from strate.maths.activations import ACTIVATIONS
from strate.maths.outputs import OUTPUTS
from strate.maths.passes import Layer

MAX_LAYERS = 1_000
MAX_STORED_VALUES = 250_000_000


class Architecture(NamedTuple):
    sizes: tuple[int, ...]
    #: One per hidden layer.
    activations: tuple[str, ...]
    output: str
    layer_norm: bool
    residual: bool
    dtype: np.dtype[Any]


def check_architecture(
    sizes: Iterable[int],
    activation: str | Sequence[str],
    output: str | None,
    layer_norm: bool,
    residual: bool,
    dtype: DTypeLike,
) -> Architecture:
    listed = list(islice(sizes, MAX_LAYERS + 2)) if isinstance(sizes, Iterable) else []
    if not 2 <= len(listed) <= MAX_LAYERS + 1:
        raise SettingError(
            "sizes must list the inputs, any hidden widths and the outputs, such as "
            f"[784, 128, 10], for 1 to {MAX_LAYERS:,} layers."
        )
    widths = tuple(options.whole("Each layer size", size) for size in listed)
    n_hidden = len(widths) - 2
    if isinstance(activation, str) or not isinstance(activation, Iterable):
        names = (options.choice("activation", activation, ACTIVATIONS),) * n_hidden
    else:
        names = tuple(options.choice("activation", name, ACTIVATIONS) for name in activation)
    if len(names) != n_hidden:
        raise SettingError(f"Got {len(names)} activations for {n_hidden} hidden layers.")
    if output is None:
        output = "softmax" if widths[-1] > 1 else "sigmoid"
    if options.choice("output", output, OUTPUTS) == "softmax" and widths[-1] == 1:
        raise SettingError("Softmax over one unit is always 1: use output='sigmoid', or two units.")
    if options.flag("layer_norm", layer_norm) and min(widths[1:-1], default=0) < 2:
        raise SettingError("layer_norm=True needs hidden layers, each of two units or more.")
    residual = options.flag("residual", residual)
    return Architecture(widths, names, output, bool(layer_norm), residual, check_dtype(dtype))


def check_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    if dtype is None or dtype not in (np.dtype("float32"), np.dtype("float64"), float):
        raise SettingError(f"dtype must be float32 or float64; got {dtype!r}.")
    return np.dtype(dtype)


class Parameters:
    """Zeros in the shape of a network's parameters, as one buffer and as layers that view it.

    A layer is a block with one column per unit: a row for each input, then the biases, then a
    normalised layer's gains and shifts. Rows are padded with zeros to whole cache lines.
    """

    def __init__(self, architecture: Architecture) -> None:
        self.architecture = architecture
        sizes, activations, output, layer_norm, residual, dtype = architecture
        n_hidden = len(activations)
        shapes = [
            (n_in + (3 if layer_norm and index < n_hidden else 1), row_stride(n, dtype.itemsize))
            for index, (n_in, n) in enumerate(pairwise(sizes))
        ]
        count = sum(rows * stride for rows, stride in shapes)
        if count > MAX_STORED_VALUES:
            raise SettingError(
                f"This network is too large: its parameters would take {count:,} values with "
                f"their padding, and the limit is {MAX_STORED_VALUES:,}. Use narrower layers."
            )
        self.values = aligned_zeros(count, dtype)
        self.layers: list[Layer] = []
        start = 0
        for index, (rows, stride) in enumerate(shapes):
            n_in, n_out = sizes[index : index + 2]
            block = self.values[start : start + rows * stride].reshape(rows, stride)[:, :n_out]
            start += rows * stride
            gains, shifts = block[n_in + 1 :] if rows > n_in + 1 else (block[0, :0], block[0, :0])
            function = activations[index] if index < n_hidden else output
            skips = residual and 0 < index < n_hidden and n_in == n_out
            self.layers.append(Layer(block[:n_in].T, block[n_in], function, gains, shifts, skips))

    def arrays(self) -> list[Array]:
        """Every layer's weights, then the biases, the gains and the shifts."""
        kinds = zip(*(layer.parameters for layer in self.layers), strict=True)
        return [array for kind in kinds for array in kind if array.size]

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickled one by one, the layers would stop being views of the buffer.
        return Parameters, (self.architecture,), self.values

    def __setstate__(self, values: Array) -> None:
        self.values[:] = values


class ArrayList(list[Array]):
    """One array per layer. Assigning to an item copies into it, so that the network follows."""

    def __setitem__(self, index: SupportsIndex | slice, value: Any) -> None:
        if isinstance(index, slice):
            self._fill(self[index], value)
        else:
            self._fill([self[index]], [value])

    @staticmethod
    def _fill(targets: list[Array], values: Iterable[Any]) -> None:
        fleeting = None if isinstance(values, Sequence) else True  # a generator may reuse its array
        arrays = [np.array(value, copy=fleeting) for value in values]
        wanted, given = ([array.shape for array in group] for group in (targets, arrays))
        if wanted != given:
            raise DataError(f"Expected parameters of shapes {wanted}; got {given}.")
        # Layers may be trading places. All the targets are views of one buffer.
        arrays = [x.copy() if np.may_share_memory(x, targets[0].base) else x for x in arrays]
        for target, array in zip(targets, arrays, strict=True):
            target[...] = array

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
