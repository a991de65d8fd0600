"""A training that moves only when asked, and whose weights can be edited on the way."""

import time
from typing import Any, NamedTuple

from strate.data.tables.table import Table
from strate.errors import DivergenceError
from strate.explorer import wire
from strate.explorer.limits import MAX_EDITS, MAX_EPOCHS, MAX_WEIGHT, Refusal
from strate.explorer.playground.problem import Problem
from strate.explorer.playground.recipe import Recipe
from strate.explorer.playground.samples import generate
from strate.explorer.playground.upload import from_table
from strate.inputs import check_examples
from strate.network import Network
from strate.training.loop import Run
from strate.training.scoring import Score, score
from strate.training.settings import Settings

#: The most seconds of training between two frames.
_SPELL = 0.015


class Edit(NamedTuple):
    epoch: int
    layer: int
    unit: int
    #: The input that the weight comes from, or None for the bias.
    source: int | None
    value: float


class LiveRun:
    def __init__(self, recipe: Recipe, table: Table | None = None) -> None:
        if recipe.data != "upload":
            sample = generate(recipe.data, noise=recipe.noise)
        elif table is None:
            raise Refusal("no_upload")
        else:
            sample = from_table(table, **recipe.table)
        self.recipe = recipe
        self.problem = problem = Problem(sample, **recipe.problem)
        sizes = [len(problem.names), *recipe.hidden, problem.n_outputs]
        self.network = network = Network(sizes, output=problem.output, **recipe.network)
        train, self._test = (
            check_examples(network.architecture, *part) for part in (problem.train, problem.test)
        )
        settings = Settings(**recipe.training, epochs=MAX_EPOCHS, threads=1)
        self._run = Run(network, train, settings, self._test)
        self.history = self._run.history
        self.edits: list[Edit] = []
        #: On the training and the test rows, from epoch 0. The history's own training loss has
        #: the penalty and dropout in it, so it could not be set beside the test loss.
        self.losses = [[each.loss for each in self.scores()]]

    @property
    def stopped(self) -> str | None:
        if self.history.stop_reason == "diverged":
            return "diverged"
        return "limit" if self.history.epochs >= MAX_EPOCHS else None

    def scores(self) -> list[Score]:
        return [score(self.network, part, 1) for part in (self._run.examples, self._test)]

    def advance(self, epochs: int) -> None:
        """Train for these epochs, or as many as fit between two frames."""
        deadline = time.perf_counter() + _SPELL
        for _ in range(0 if self.stopped else min(epochs, MAX_EPOCHS - self.history.epochs)):
            try:
                self._run.run_epoch()
            except DivergenceError:
                self.losses.append([each.loss for each in self.scores()])
                return
            loss = score(self.network, self._run.examples, 1).loss
            self.losses.append([loss, self.history.validation_loss[-1]])
            if time.perf_counter() > deadline:
                return

    def edit(self, layer: Any, unit: Any, source: Any, value: Any) -> None:
        if self.stopped:
            raise Refusal("stopped")
        if len(self.edits) >= MAX_EDITS:
            raise Refusal("edits", most=MAX_EDITS)
        layer = wire.whole("layer", layer, 0, len(self.network.layers) - 1)
        n_units, n_sources = self.network.weights[layer].shape
        unit = wire.whole("unit", unit, 0, n_units - 1)
        value = wire.number("weight", value, -MAX_WEIGHT, MAX_WEIGHT)
        if source is None:
            self.network.biases[layer][unit] = value
        else:
            source = wire.whole("source", source, 0, n_sources - 1)
            self.network.weights[layer][unit, source] = value
        self._run.trainer.refresh()
        self.edits.append(Edit(self.history.epochs, layer, unit, source, value))
