"""Fitting an ensemble to a stock of rows: a short trial of each style, then long runs."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from strate.arrays import Array
from strate.data.tables.schema import Schema
from strate.ensembles import recipe
from strate.ensembles.ensemble import Ensemble, floor_for
from strate.ensembles.findings import judge
from strate.ensembles.orders import Orders
from strate.ensembles.rows import take
from strate.ensembles.shares import Blend, share_counts
from strate.ensembles.streaming.course import Course
from strate.ensembles.streaming.pupil import Pupil
from strate.ensembles.streaming.stock import Stock
from strate.ensembles.teams import Team
from strate.inputs import Examples
from strate.network import Network

#: How often the networks pause, for the progress to be shown and kept.
_LEG_SECONDS = 1.0
_DIAGNOSED_ROWS = 1000


def bytes_to_fit_in_memory(schema: Schema, n_rows: int, n_outputs: int) -> int:
    """About what the ordinary fit takes, which holds the sparse inputs of every style."""
    n_numbers, n_guides = len(schema.number_names), recipe.guides_for(n_outputs)
    # A ramp is zero unless it lies between the value and the median.
    per_number = sum(1.5 + recipe.ramps_for(style, n_numbers) / 4 for style in recipe.STYLES)
    of_levels = (1 + n_guides * (len(x) >= recipe.LEVELS_FOR_MEANS) for x in schema.levels)
    non_zeros = n_numbers * per_number + len(recipe.STYLES) * sum(of_levels)
    return round(n_rows * (8 * non_zeros + 40 * len(schema.columns) + 200))


def fit_streamed(stock: Stock, orders: Orders) -> tuple[Ensemble, bool]:
    """The ensemble, and whether Ctrl-C cut it short."""
    fitting = _Fitting(stock, orders.claim("a streamed table's ensemble", lambda: _origin(stock)))
    members, outputs = fitting.run(orders.overrides)
    rows, first = fitting.course.validation, members[0]
    some = slice(_DIAGNOSED_ROWS)
    examples = Examples(first.pupil.encoding.inputs(take(rows.columns, some)), rows.y[some], None)
    findings = judge(rows.y, rows.weights, outputs, list(orders.overrides), first.network, examples)
    ensemble = Ensemble(stock.schema, _teams(members), findings, stock.classes)
    if stock.classes is None:
        scaling, floor = fitting.course.target_scaling, floor_for(stock.least_target)
        ensemble = ensemble._replace(target_scaling=scaling, floor=floor)
    return ensemble, fitting.interrupted


class _Member(NamedTuple):
    pupil: Pupil
    network: Network
    share: float


class _Fitting:
    """Every seed is drawn here, in one order, so that the result never depends on `n_jobs`."""

    def __init__(self, stock: Stock, orders: Orders) -> None:
        self._rng, self._n_jobs = np.random.default_rng([orders.seed, 1]), orders.n_jobs
        self._progress, self._checkpoint = orders.progress, orders.checkpoint
        self.course, self.interrupted = Course(stock, self._rng), False
        self._pupils: list[Pupil] = []

    def run(self, overrides: dict[str, Any]) -> tuple[list[_Member], Array]:
        """The networks that earn a share in the blend, and its outputs for the validation rows."""
        n_rows = self.course.stock.n_stored
        trials = recipe.styles_for(min(n_rows, recipe.STREAMED_TRIAL_ROWS), overrides)
        finals = {style.name: style for style in recipe.streamed_styles_for(n_rows, overrides)}
        n_finals = recipe.effort_for(n_rows).final_networks
        visits = sum(map(_visits, trials)) + n_finals * max(map(_visits, finals.values()))

        def show() -> None:
            self._progress(sum(x.done * _visits(x.style) for x in self._pupils) / visits)

        try:
            self._train("trial", trials, show)
            members, _ = self._blend()
            counts = share_counts(n_finals, [x.share for x in members])
            names = np.repeat([x.pupil.style.name for x in members], counts).tolist()
            self._train("final", [finals[name] for name in names], show)
        except KeyboardInterrupt:
            self.interrupted = True
            for pupil in self._pupils:
                pupil.check()
            if not any(pupil.best for pupil in self._pupils):
                raise
        return self._blend()

    def _train(self, stage: str, styles: list[recipe.Style], show: Callable[[], None]) -> None:
        pupils = [
            Pupil(f"{stage} {place}", self.course, style, int(self._rng.integers(2**62)))
            for place, style in enumerate(styles)
        ]
        self._resume(pupils)
        self._pupils += pupils
        pause = threading.Event()
        try:
            with ThreadPoolExecutor(self._n_jobs) as pool:
                while active := [pupil for pupil in pupils if pupil.done < 1][: self._n_jobs]:
                    pause.clear()
                    try:
                        legs = [pool.submit(pupil.train, pause) for pupil in active]
                        wait(legs, _LEG_SECONDS, FIRST_COMPLETED)
                    finally:
                        pause.set()
                    for leg in legs:
                        leg.result()
                    if self._checkpoint and self._checkpoint.due:
                        self._keep(pupils)
                    show()
        except KeyboardInterrupt:
            self._keep(pupils)
            raise
        self._keep(pupils)

    def _resume(self, pupils: list[Pupil]) -> None:
        if checkpoint := self._checkpoint:
            with checkpoint.reading():
                for pupil in (each for each in pupils if each.name in checkpoint.state):
                    pupil.restore(checkpoint.state[pupil.name])

    def _keep(self, pupils: list[Pupil]) -> None:
        if self._checkpoint:
            self._checkpoint.state.update({x.name: x.state() for x in pupils if x.done})
            self._checkpoint.save()

    def _blend(self) -> tuple[list[_Member], Array]:
        tried, rows = [(x, x.best) for x in self._pupils if x.best], self.course.validation
        outputs = np.array([pupil.validate(network)[1] for pupil, network in tried])
        kept, shares, blended = Blend.of(outputs, rows.y, rows.weights)
        pupils, networks = zip(*(tried[place] for place in kept), strict=True)
        return list(map(_Member, pupils, networks, shares)), blended


def _visits(style: recipe.Style) -> int:
    return style.updates * style.batch_size


def _teams(members: list[_Member]) -> list[Team]:
    def name(member: _Member) -> str:
        return member.pupil.style.name

    teams = []
    for style, group in groupby(sorted(members, key=name), name):
        pupils, networks, shares = zip(*group, strict=True)
        teams.append(Team(style, pupils[0].encoding, list(networks), np.array(shares)))
    return teams


def _origin(stock: Stock) -> dict[str, Any]:
    return {
        "the number of rows": stock.n_rows,
        "the number of classes": None if stock.classes is None else len(stock.classes),
        "the size of a piece, which --max-memory sets,": stock.budget.piece,
        "the rows' checksum": f"{stock.checksum:08x}",
    }
