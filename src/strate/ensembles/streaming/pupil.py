"""One network of a streamed fit. It can stop after any round, and go on later."""

import math
import threading

import numpy as np

from strate.arrays import Array
from strate.ensembles.member import Lesson, MemberRun, Pace
from strate.ensembles.recipe import Style
from strate.ensembles.rows import take
from strate.ensembles.streaming.course import Course, Visits
from strate.errors import SettingError
from strate.inputs import Examples
from strate.network import Network
from strate.training.checkpoint import State
from strate.training.scoring import score
from strate.training.states import pack_network, unpack_network

_BUFFER_BYTES = 12_000_000


class StreamedRun(MemberRun):
    """Each round refills one dense buffer, which the engine reads in place.

    Being dense, it needs no bounds: unlike a sparse one's, its layout never changes.
    """

    def __init__(self, course: Course, style: Style, seed: int) -> None:
        self._encoding, self._visits = course.encodings[style.name], Visits(course, seed)
        width = self._encoding.width
        n_rows = min(course.stock.n_stored, style.updates * style.batch_size)
        pace = Pace.of(style, n_rows, rows_at_once=_BUFFER_BYTES // (4 * width))
        if 4 * width * pace.batch_size > max(_BUFFER_BYTES, course.stock.budget.scratch):
            raise SettingError(
                f"A batch of {pace.batch_size:,} rows does not fit in the budget for data. Give "
                "a smaller --batch-size or a larger --max-memory."
            )
        count, targets = pace.rows_per_round, course.validation.y
        X, y = np.empty((count, width), np.float32), np.resize(targets, (count, *targets.shape[1:]))
        self._visits.fill(0, self._encoding, X, y)  # the engine plans from what it sees
        lesson = Lesson(style, Examples(X, y, None), course.n_outputs, self._encoding.sources())
        super().__init__(lesson, np.arange(count), seed, pace)

    def choose_rows(self, epoch: int) -> None:
        X, y, _ = self.examples
        self._visits.fill(epoch * len(y), self._encoding, X, y)

    def state(self) -> State:
        return super().state() | {"average": pack_network(self.average)}

    def restore(self, state: State) -> None:
        self.average = unpack_network(self.average, state["average"])
        super().restore(state)


class Pupil:
    """It is kept as it was when it did best on the validation rows."""

    def __init__(self, name: str, course: Course, style: Style, seed: int) -> None:
        self.name, self.style, self.encoding = name, style, course.encodings[style.name]
        self._course, self._seed = course, seed
        self.run: StreamedRun | None = None
        self.best: Network | None = None
        #: The share of its rounds that it has run.
        self.done, self._lowest = 0.0, math.inf

    def train(self, pause: threading.Event) -> None:
        run = self.run = self.run or StreamedRun(self._course, self.style, self._seed)
        while self.done < 1:
            run.run_round()
            if run.pace.checks_after(run.history.epochs):
                self.check()
            self.done = run.history.epochs / run.pace.n_rounds
            if pause.is_set():
                break
        if self.done == 1:
            self.run = None

    def check(self) -> None:
        if self.run and (loss := self.validate(self.run.average)[0]) < self._lowest:
            self.best, self._lowest = self.run.average.copy(), loss

    def validate(self, network: Network) -> tuple[float, Array]:
        """The loss on the validation rows, and the outputs for them."""
        rows, total, outputs = self._course.validation, 0.0, []
        for block in self.encoding.blocks(len(rows.y)):
            examples = Examples(
                self.encoding.inputs(take(rows.columns, block)), rows.y[block], None
            )
            result = score(network, examples, threads=1)
            total += result.loss * len(examples.y)
            outputs.append(result.outputs)
        return total / len(rows.y), np.vstack(outputs)

    def state(self) -> State:
        best, run = self.best, self.run
        return {"best": best and pack_network(best), "run": run and run.state()}

    def restore(self, state: State) -> None:
        run = StreamedRun(self._course, self.style, self._seed)
        if state["best"] is not None or state["run"] is None:
            self.best = unpack_network(run.network, state["best"])
            self._lowest, self.done = self.validate(self.best)[0], 1.0
        if state["run"] is not None:
            run.restore(state["run"])
            self.run, self.done = run, run.history.epochs / run.pace.n_rounds
            if self.done >= 1:
                raise ValueError("a network has run past its last round.")
