"""A live run as the page draws it: what stays put, and one frame."""

import numpy as np

from strate.analysis.diagnosis.units import dead_mask
from strate.arrays import Array
from strate.explorer import pictures
from strate.explorer.playground.live import LiveRun
from strate.explorer.wire import Reply

_MAP_CELLS, _UNIT_CELLS = 96, 20
_CURVE_POINTS = 200


class Scene:
    def __init__(self, live: LiveRun) -> None:
        self.live, self._sample = live, live.problem.sample
        self._extent = [_span(column) for column in self._sample.points.T[:2]]
        self._fine, self._coarse = self._inputs(_MAP_CELLS), self._inputs(_UNIT_CELLS)
        y = np.concatenate([live.problem.train[1], live.problem.test[1]])
        self._largest_target = float(np.abs(y).max())

    def setting(self) -> Reply:
        """With one column, the target takes the vertical axis."""
        problem, sample = self.live.problem, self._sample
        places = np.column_stack([sample.points, sample.y])[:, :2]
        if sample.classes is None:
            y, scaling = sample.y[:, None], problem.target_scaling
            tints = pictures.signed(scaling.apply(y, float) if scaling else y, self._largest_target)
        else:
            tints = pictures.shading(sample.y[:, None], np.ones((len(places), 1)))
        inputs = np.moveaxis(self._coarse, -1, 0)
        return {
            "sizes": self.live.network.sizes,
            "inputs": problem.names,
            "input_maps": [pictures.signed(x, max(1, np.abs(x).max())) for x in inputs],
            "columns": sample.names,
            "target": sample.target,
            "classes": sample.classes and [str(label) for label in sample.classes],
            "extent": [_span(column) for column in places.T],
            "points": places,
            "tints": tints,
            "train_rows": problem.train_rows,
            "test_rows": problem.test_rows,
            "left_out": sample.left_out,
        }

    def frame(self) -> Reply:
        live, network = self.live, self.live.network
        seen = network.forward(self._coarse.reshape(-1, network.sizes[0]))
        if network.output == "sigmoid":  # in the colours of the two classes
            seen.a[-1] -= 0.5
        on_data = network.forward(live.problem.train[0])
        shown = np.linspace(0, len(live.losses) - 1, min(len(live.losses), _CURVE_POINTS))
        return {
            "epoch": live.history.epochs,
            "stopped": live.stopped,
            "scores": [{"loss": each.loss, "accuracy": each.accuracy} for each in live.scores()],
            "losses": [[epoch, *live.losses[epoch]] for epoch in shown.round().astype(int)],
            "weights": network.weights,
            "biases": network.biases,
            "units": [self._unit_maps(a) for a in seen.a],
            "dead": list(map(dead_mask, network.layers, on_data.u)),
            **self._prediction(),
        }

    def _prediction(self) -> Reply:
        network, scaling = self.live.network, self.live.problem.target_scaling
        outputs = network.outputs(self._fine.reshape(-1, network.sizes[0]))
        cells = outputs.reshape(*self._fine.shape[:2], -1)
        if self._sample.classes is not None:
            return {"map": pictures.decisions(cells)}
        if len(self._extent) == 2:
            return {"map": pictures.signed(cells[..., 0], self._largest_target)}
        across = pictures.grid(self._extent, _MAP_CELLS)[::-1]
        return {"curve": np.column_stack([across, scaling.invert(outputs) if scaling else outputs])}

    def _inputs(self, size: int) -> Array:
        """The network's inputs at each cell. Columns off the map are held at their mean."""
        cells = pictures.grid(self._extent, size)
        cells = cells if len(self._extent) == 2 else cells[None, ::-1]
        points = np.tile(self._sample.points.mean(axis=0), (*cells.shape[:2], 1))
        points[..., : len(self._extent)] = cells
        X = self.live.problem.inputs(points.reshape(-1, points.shape[-1]))
        return X.reshape(*cells.shape[:2], -1)

    def _unit_maps(self, activations: Array) -> list[Reply]:
        return [pictures.signed(unit.reshape(self._coarse.shape[:2])) for unit in activations.T]


def _span(values: Array) -> tuple[float, float]:
    margin = 0.06 * np.ptp(values) or 1
    return float(values.min() - margin), float(values.max() + margin)
