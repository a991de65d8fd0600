"""The feed of a first layer whose input is a CSR matrix."""

import numpy as np

from strate.arrays import Array, Rows, address
from strate.engine.feeds import Destination, weight_tensor
from strate.engine.kernels import batches, sparse
from strate.engine.kernels.common import Finisher, Matrix
from strate.engine.kernels.tiles import WORD
from strate.engine.layout import PlacedLayer, Tensor, splits_by_columns
from strate.engine.plan import Plan
from strate.engine.products import (
    csr_product,
    round_shares,
)


class CsrFeed:
    """Reads each round's rows where they lie."""

    def __init__(self, plan: Plan, placed: PlacedLayer) -> None:
        self.plan, self.placed = plan, placed
        self.by_columns = splits_by_columns(placed.columns, placed.panel, plan.pace, csr=True)
        begins, ends = (plan.allocate(plan.chunk, np.int64) for _ in range(2))
        self._selection = batches.Selection(0, sparse.Lists(begins, ends, 0, 0))
        self._bound: tuple[Array, ...] = ()
        plan.add_by_rows(batches.select, self._selection)

    def add_sums(self, finisher: Finisher, zeros: int) -> None:
        plan, placed, lists = self.plan, self.placed, self._selection.result
        self._sums = csr_product(plan, lists, placed.weights, placed.biases, placed.panel, finisher)
        shares = round_shares(plan, placed.columns, placed.panel, by_columns=self.by_columns)
        for part, share, rows in shares:
            plan.add(part, sparse.multiply_sparse, self._sums, share, rows=rows)

    def bind(self, X: Rows) -> None:
        starts = np.ascontiguousarray(X.indptr, np.int64)
        self._bound = starts, np.ascontiguousarray(X.indices, np.int32), X.data
        lists = self._selection.result
        self._selection.row_starts, lists.indices, lists.values = map(address, self._bound)
        self._sums.left = lists

    def release(self) -> None:
        self._bound = ()

    def tensors(self) -> list[Tensor]:
        placed, parts = self.placed, range(self.plan.n_parts)
        return [weight_tensor(placed, placed.weights, placed.n_in, parts, self.by_columns)]

    def add_gradient(
        self, deltas: Matrix, destination: Destination, zeros: int, *, skips_idle_inputs: bool
    ) -> list[Tensor]:
        """The input must be bound first, and for good. No row may come twice in a round."""
        plan, n_in, (tensor,) = self.plan, self.placed.n_in, self.tensors()
        room = int(np.sort(np.diff(self._bound[0]))[-plan.chunk :].sum())
        for part, share in tensor.shares.items():
            begins, ends = (plan.allocate(n_in, np.int64) for _ in range(2))
            lists = sparse.Lists(begins, ends, plan.allocate(room, np.int32), plan.allocate(room))
            lists.marks = plan.allocate(-(-n_in // WORD), np.int64)
            plan.add(part, sparse.regroup, sparse.Regrouping(self._sums.left, lists, n_in), share)
            product = csr_product(
                plan,
                lists,
                deltas,
                zeros,
                self.placed.panel,
                destination(tensor),
                skips_empty_rows=skips_idle_inputs,
            )
            product.accumulates = True
            plan.add(part, sparse.multiply_sparse, product, share)
        return [tensor]
