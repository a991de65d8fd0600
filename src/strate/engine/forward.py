"""The stages of a forward pass, for prediction and for training."""

from collections.abc import Sequence
from typing import NamedTuple

from strate.arrays import Array, address
from strate.engine.csr_feed import CsrFeed
from strate.engine.feeds import ArrayFeed, DenseFeed, Slab
from strate.engine.intake import Intake
from strate.engine.kernels import activations, normalisation, outputs
from strate.engine.kernels.common import Finisher
from strate.engine.kernels.marks import Marking
from strate.engine.kernels.products import Replay, replay
from strate.engine.layout import PlacedLayer
from strate.engine.plan import Plan
from strate.engine.products import storing
from strate.maths.outputs import OUTPUTS


class Trace(NamedTuple):
    """What a layer's forward pass leaves for the backward pass."""

    feed: DenseFeed | CsrFeed
    slopes: int = 0
    norm: normalisation.Normalisation | None = None


class Forward:
    """Adds to a plan the stages that take a round from its examples to its losses."""

    def __init__(
        self,
        plan: Plan,
        layers: Sequence[PlacedLayer],
        intake: Intake,
        *,
        training: bool = False,
        dropout: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.plan, self.layers = plan, layers
        self.zeros = plan.allocate(max(placed.columns for placed in layers))
        self.traces: list[Trace] = []
        csr = intake.form == "csr"
        self.feed = CsrFeed(plan, layers[0]) if csr else ArrayFeed(plan, layers[0], intake)
        feed: DenseFeed | CsrFeed = self.feed
        below = 0
        for index, placed in enumerate(layers[:-1]):
            result = plan.matrix(placed.n_out)
            activation = activations.Activation(
                activations.FUNCTIONS.index(placed.layer.function),
                result,
                slopes=plan.matrix(placed.n_out).data if training else 0,
                skipped=below if placed.layer.residual else 0,
                dropout=dropout,
                seed=(seed + index * 0x9E3779B97F4A7C15) % 2**63,
            )
            finisher = plan.finisher(activations.activate, activation)
            self.traces.append(Trace(feed, activation.slopes, self._add_hidden(feed, finisher)))
            slab = Slab(0, Marking(result, placed.n_out), range(plan.n_parts))
            feed, below = DenseFeed(plan, layers[index + 1], [slab]), result.data
        self._add_output(feed)

    def bind_targets(self, y: Array | None, weights: Array | None, losses: Array | None) -> None:
        output = self.output
        output.labels = output.targets = address(y)
        output.weights, output.losses = address(weights), address(losses)

    def _add_hidden(
        self, feed: DenseFeed | CsrFeed, activating: Finisher
    ) -> normalisation.Normalisation | None:
        plan, placed = self.plan, feed.placed
        if not placed.layer.normalised:
            feed.add_sums(activating, self.zeros)
            return None
        sums, scaled = plan.matrix(placed.n_out), plan.matrix(placed.n_out)
        feed.add_sums(storing(plan, sums), self.zeros)
        norm = normalisation.Normalisation(
            placed.n_out,
            sums.stride,
            placed.gains,
            placed.shifts,
            sums.data,
            scaled.data,
            plan.allocate(plan.chunk),
        )
        plan.add_by_rows(normalisation.normalise, norm)
        plan.add_by_rows(replay, Replay(scaled, activating), placed.columns)
        return norm

    def _add_output(self, feed: DenseFeed | CsrFeed) -> None:
        plan, n_units, name = self.plan, feed.placed.n_out, feed.placed.layer.function
        sums, self.output_deltas = plan.matrix(n_units), plan.matrix(n_units)
        feed.add_sums(storing(plan, sums), self.zeros)
        self.traces.append(Trace(feed))
        self.output = outputs.Output(
            outputs.FUNCTIONS.index(name),
            n_units,
            sums,
            self.output_deltas.data,
            delta_factor=OUTPUTS[name].delta_factor,
        )
        plan.add_by_rows(outputs.predict, self.output)
        plan.add_by_rows(outputs.compare, self.output)
