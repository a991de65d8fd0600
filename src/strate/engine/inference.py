"""A forward pass as a program, on the network's own parameters."""

import numpy as np

from strate.arrays import Array, Rows
from strate.engine.forward import Forward
from strate.engine.layout import Intake, Pace, PlacedLayer, address, lanes_of, panel_width
from strate.engine.plan import Plan
from strate.engine.program import Program
from strate.parameters import Parameters


class Inference:
    """Not for two threads at once: it owns the memory of one pass."""

    def __init__(self, store: Parameters, intake: Intake, batch_size: int, threads: int) -> None:
        architecture = store.architecture
        pace, lanes = (
            Pace.of(architecture, intake, batch_size, threads, 1),
            lanes_of(architecture.dtype),
        )
        layers = []
        for index, (layer, n_out) in enumerate(
            zip(store.layers, architecture.sizes[1:], strict=True)
        ):
            panel = panel_width(n_out, lanes, pace, "plain" if index else intake.form)
            layers.append(PlacedLayer.in_place(layer, lanes, panel))
        plan = Plan(architecture.dtype, pace)
        self._forward = Forward(plan, layers, intake)
        self._schedule = plan.allocate(3, np.float64)
        self._program = Program([plan], pace)

    def run(
        self, X: Rows, outputs: Array, y: Array | None = None, losses: Array | None = None
    ) -> None:
        """Fill `outputs` and, given targets, each row's loss."""
        forward, order = self._forward, np.arange(len(outputs), dtype=np.int64)
        forward.feed.bind(X)
        forward.bind_targets(y, None, losses)
        forward.output.exported = address(outputs)
        self._program.run(address(order), len(order), len(order), self._schedule)
        forward.feed.release()
