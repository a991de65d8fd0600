"""The stages that turn δ into the gradient of every parameter."""

import numpy as np

from strate.arrays import CACHE_LINE, address
from strate.engine.feeds import Destination
from strate.engine.forward import Forward
from strate.engine.kernels.common import Matrix
from strate.engine.kernels.products import ALL_ROWS, Operand, multiply
from strate.engine.kernels.tiles import WIDEST
from strate.engine.language.target import lanes_of
from strate.engine.layout import Tensor, column_shares
from strate.engine.products import dense_product


def add_gradients(
    forward: Forward, deltas: list[Matrix], destination: Destination, *, skips_idle_inputs: bool
) -> list[Tensor]:
    """Add them all to the current phase, and return the tensors that they are for."""
    plan, zeros, tensors = forward.plan, forward.zeros, []
    ones = Operand(address(plan.keep(np.ones(1, plan.dtype))), 0, 0)
    line, widest = CACHE_LINE // plan.dtype.itemsize, WIDEST * lanes_of(plan.dtype)
    for (feed, _, norm), delta in zip(forward.traces, deltas, strict=True):
        tensors += feed.add_gradient(delta, destination, zeros, skips_idle_inputs=skips_idle_inputs)

        # The other gradients are sums down columns: products with a row of ones.
        placed = feed.placed
        summed = [(placed.biases, delta.data)]
        if norm:
            summed += [(placed.gains, norm.sums), (placed.shifts, norm.scaled)]
        shares = dict(enumerate(column_shares(1, placed.columns, line, plan.n_parts)))
        for parameters, terms in summed:
            tensors.append(
                Tensor(Matrix(parameters, placed.columns), 1, placed.columns, False, shares)
            )
            right, finisher = Matrix(terms, delta.stride), destination(tensors[-1])
            product = dense_product(plan, ones, right, ALL_ROWS, zeros, widest, finisher)
            for part, share in shares.items():
                plan.add(part, multiply, product, share)
    return tensors
