"""Summing up an epoch. In NumPy, this would take longer than a small network's whole epoch."""

from strate.engine.language.functions import kernel
from strate.engine.language.pointers import Doubles, Reals
from strate.engine.language.primitives import first_lane, lanes, load, splat, sum_across, taint
from strate.engine.language.structs import struct


@struct
class Averaging:
    #: One for each example.
    losses: Doubles
    count: int
    batch_size: int
    #: For each batch: its rate, scale and penalty; its sum of squared weights; its share.
    schedule: Doubles
    squares: Doubles
    shares: Doubles
    #: Multiplies the data's part of the loss.
    factor: float = 0.0
    #: The results: the loss of the first batch, and of the epoch.
    first: float = 0.0
    mean: float = 0.0


@kernel
def average_losses(op: Averaging) -> None:
    op.mean = 0.0
    for batch, start in enumerate(range(0, op.count, op.batch_size)):
        total = 0.0
        for example in range(start, min(start + op.batch_size, op.count)):
            total += op.losses[example]
        scale, penalty = op.schedule[3 * batch + 1], op.schedule[3 * batch + 2]
        loss = total * scale * op.factor + op.squares[batch] * penalty / 2
        op.first = op.first if batch else loss
        op.mean += loss * op.shares[batch]


@struct
class Inspection:
    #: A whole number of vectors.
    values: Reals
    count: int
    finite: bool = False


@kernel
def inspect_values(op: Inspection) -> None:
    total = splat(op, 0.0)
    for place in range(0, op.count, lanes(op)):
        total = taint(total, load(op.values + place))
    op.finite = first_lane(sum_across(total)) == 0
