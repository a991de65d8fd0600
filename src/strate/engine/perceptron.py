"""Running the perceptron's kernels, in spells short enough to answer Ctrl-C."""

import numpy as np

from strate.arrays import Array, Rows, address, is_sparse
from strate.engine.kernels import batches, perceptron
from strate.engine.language.structs import address_of
from strate.engine.machine_code import compiled
from strate.engine.program import callable_kernel

_REAL = np.dtype(np.float64)
_VALUES_PER_CALL = 20_000_000
_ROW_OVERHEAD = 16


class Points:
    """Checked rows, dense or CSR, laid out for the kernels."""

    def __init__(self, X: Rows) -> None:
        self.n_rows, self.n_columns = X.shape
        sparse = is_sparse(X)
        self._arrays = [np.require(X.data if sparse else X, _REAL, ["C", "A"])]
        if sparse:
            self._arrays += [
                np.require(each, np.int64, ["C", "A"]) for each in (X.indptr, X.indices)
            ]
        #: The cost of one pass, in values read.
        self.work: int = self._arrays[0].size + _ROW_OVERHEAD * self.n_rows
        self.rows_per_call = max(1, _VALUES_PER_CALL * self.n_rows // self.work)

    def unit(self, theta: Array) -> perceptron.Unit:
        return perceptron.Unit(address(theta), self.n_columns, *map(address, self._arrays))

    def scores(self, weights: Array, bias: float) -> Array:
        """Summed as in training, so that a tie falls on the same side."""
        theta, scores = np.append(weights, bias).astype(_REAL), np.empty(self.n_rows)
        operands = perceptron.UnitScoring(self.unit(theta), address(scores))
        score_rows = callable_kernel(perceptron.score_rows, _REAL)
        for first in range(0, self.n_rows, self.rows_per_call):
            score_rows(address_of(operands), first, min(first + self.rows_per_call, self.n_rows))
        return scores


class Learner:
    """One unit that learns `labels` into `theta`, the weights then the bias.

    With a seed, each epoch visits the rows in a new order.
    """

    def __init__(
        self, points: Points, labels: Array, theta: Array, rate: float, seed: int | None
    ) -> None:
        self._points, self._theta, self.labels = points, theta, labels.astype(np.uint8)
        self._order = np.arange(points.n_rows, dtype=np.int64)
        self._mistakes = np.zeros(0, np.int64)
        visits = batches.Shuffle(address(self._order), points.n_rows, seed or 0, 0)
        shuffler = 0 if seed is None else compiled(_REAL)[batches.shuffle]
        self._rule = perceptron.Rosenblatt(
            points.unit(theta), address(self.labels), rate, visits, shuffler, 0, 0, False
        )

    @property
    def converged(self) -> bool:
        return bool(self._rule.converged)

    @property
    def mistakes(self) -> Array:
        """One count for each epoch begun."""
        return self._mistakes[: self._rule.visits.epoch + (self._rule.position > 0)]

    def run(self, last_epoch: int) -> None:
        """Carry on until an epoch has no mistake, or `last_epoch` is over."""
        while not self.converged and self._rule.visits.epoch < last_epoch:
            self._apply(last_epoch, self._points.rows_per_call)

    def visit(self) -> bool:
        """Take the next row alone, and say whether it called for a correction."""
        before = self.mistakes[(epoch := self._rule.visits.epoch) :].sum()
        self._apply(epoch + 1, 1)
        return bool(self._mistakes[epoch] > before)

    def _apply(self, last_epoch: int, n_visits: int) -> None:
        rule = self._rule
        if rule.visits.epoch == len(self._mistakes):  # the record grows only as it fills
            self._mistakes = np.pad(self._mistakes, (0, len(self._mistakes) + 1024))
            rule.mistakes = address(self._mistakes)
        end = min(last_epoch, len(self._mistakes))
        callable_kernel(perceptron.apply_rule, _REAL)(address_of(rule), end, n_visits)
