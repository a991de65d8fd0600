"""The copy of a network's parameters that training works on.

Weights are stored panel by panel, so that each is contiguous and two threads never write to
neighbouring memory. The optimiser's moments and the gradient are further planes of the same
shape. The network itself is written only when an epoch has ended well.
"""

from collections.abc import Sequence

from strate.arrays import CACHE_LINE, Array, address, aligned_zeros, round_up
from strate.engine.intake import Intake, input_forms
from strate.engine.kernels.common import Matrix
from strate.engine.language.target import lanes_of
from strate.engine.layout import PlacedLayer, panel_width
from strate.engine.pace import Pace
from strate.parameters import Parameters

VALUES, FIRST_MOMENT, SECOND_MOMENT, GRADIENT, OTHER_GRADIENT = range(5)


class Workspace:
    def __init__(self, store: Parameters, intake: Intake, pace: Pace) -> None:
        dtype = store.architecture.dtype
        lanes, line = lanes_of(dtype), CACHE_LINE // dtype.itemsize
        self._spans = []
        size = 0
        forms = input_forms(store.layers, intake, pace.bfloat16)
        for layer, form in zip(store.layers, forms, strict=True):
            n_out, n_in = layer.weights.shape
            panel = panel_width(n_out, lanes, pace, form)
            shape = -(-n_out // panel), round_up(n_in, line), panel
            vectors = size + shape[0] * shape[1] * panel
            self._spans.append((size, shape, vectors, round_up(n_out, line)))
            size = vectors + 3 * round_up(n_out, line)
        self._vector_starts = [
            vectors + row * room
            for row in range(3)
            for layer, (_, _, vectors, room) in zip(store.layers, self._spans, strict=True)
            if row == 0 or layer.normalised
        ]
        # Planes that are never used are never touched, and take no memory.
        self.planes = aligned_zeros(5 * size, dtype).reshape(5, size)
        self.layers = []
        base = address(self.planes)
        for layer, form, span in zip(store.layers, forms, self._spans, strict=True):
            (n_out, n_in), (start, (_, height, panel), vectors, room) = layer.weights.shape, span
            weights = Matrix(base + start * dtype.itemsize, panel, panel, height * panel)
            rest = (base + (vectors + row * room) * dtype.itemsize for row in range(3))
            sizes = n_in, n_out, round_up(n_out, lanes), panel
            self.layers.append(PlacedLayer(layer, *sizes, form == "marked", weights, *rest))

    def pairs(self, plane: int, arrays: Sequence[Array]) -> list[tuple[Array, Array]]:
        """Views of a plane, each with the view of `arrays` that holds the same parameters.

        The arrays are in the order of `Parameters.arrays`.
        """
        values, pairs, n_layers = self.planes[plane], [], len(self._spans)
        for weights, (start, shape, vectors, _) in zip(arrays, self._spans, strict=False):
            (n_out, n_in), panel = weights.shape, shape[2]
            panels = values[start:vectors].reshape(shape)[:, :n_in]
            full, rest = divmod(n_out, panel)
            if full:
                whole = weights[: full * panel].reshape(full, panel, n_in)
                pairs.append((panels[:full], whole.transpose(0, 2, 1)))
            if rest:
                pairs.append((panels[-1, :, :rest], weights[full * panel :].T))
        for start, vector in zip(self._vector_starts, arrays[n_layers:], strict=True):
            pairs.append((values[start : start + vector.size], vector))
        return pairs

    def read(self, plane: int, arrays: Sequence[Array]) -> None:
        for ours, theirs in self.pairs(plane, arrays):
            ours[...] = theirs

    def write(self, plane: int, arrays: Sequence[Array]) -> None:
        for ours, theirs in self.pairs(plane, arrays):
            theirs[...] = ours
