"""Rosenblatt's rule. It is always in float64, and sums in column order on every CPU."""

from strate.engine.kernels.batches import Shuffle
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Bytes, Doubles, Integers
from strate.engine.language.primitives import call, present
from strate.engine.language.structs import struct


@struct
class Unit:
    """A unit and the rows that it sees: one after another, or CSR if there are row starts."""

    #: The weights, then the bias.
    theta: Doubles
    n_columns: int
    values: Doubles
    row_starts: Integers
    columns: Integers


@inline
def score_row(unit: Unit, row: int) -> float:
    total = 0.0
    if present(unit.row_starts):
        for place in range(unit.row_starts[row], unit.row_starts[row + 1]):
            total += unit.theta[unit.columns[place]] * unit.values[place]
    else:
        for column in range(unit.n_columns):
            total += unit.theta[column] * unit.values[row * unit.n_columns + column]
    return total + unit.theta[unit.n_columns]  # type: ignore[no-any-return]


@inline
def add_row(unit: Unit, row: int, factor: float) -> None:
    if present(unit.row_starts):
        for place in range(unit.row_starts[row], unit.row_starts[row + 1]):
            unit.theta[unit.columns[place]] += factor * unit.values[place]
    else:
        for column in range(unit.n_columns):
            unit.theta[column] += factor * unit.values[row * unit.n_columns + column]
    unit.theta[unit.n_columns] += factor


@struct
class UnitScoring:
    unit: Unit
    scores: Doubles


@kernel
def score_rows(op: UnitScoring, first: int, end: int) -> None:
    for row in range(first, end):
        op.scores[row] = score_row(op.unit, row)


@struct
class Rosenblatt:
    unit: Unit
    labels: Bytes
    rate: float
    #: The order of the rows, and the epoch under way.
    visits: Shuffle
    #: The address of the kernel that shuffles them, or 0.
    shuffler: int
    #: How many rows this epoch has visited.
    position: int
    #: One count for each epoch.
    mistakes: Integers
    converged: bool


@kernel
def apply_rule(op: Rosenblatt, last_epoch: int, n_visits: int) -> None:
    """Go on for `n_visits` rows, unless an epoch is clean or is the last."""
    visits = op.visits
    for _ in range(n_visits):
        if op.position == 0 and op.shuffler:
            call(op.shuffler, (visits,))
        row = visits.order[op.position]
        prediction = 1.0 if score_row(op.unit, row) >= 0 else 0.0
        error = op.labels[row] - prediction
        if error != 0:
            add_row(op.unit, row, op.rate * error)
            op.mistakes[visits.epoch] += 1
        op.position += 1
        if op.position == visits.count:
            op.converged = op.mistakes[visits.epoch] == 0
            op.position = 0
            visits.epoch += 1
            if op.converged or visits.epoch == last_epoch:
                return
