"""Products with CSR input, which cost its non-zeros and not its width."""

from strate.engine.kernels.common import Block, Finisher, Matrix, Round, locate, new_block
from strate.engine.kernels.marks import next_marked
from strate.engine.kernels.products import STRIP_ROWS
from strate.engine.kernels.tiles import WIDEST, WORD
from strate.engine.language.functions import Kernel, kernel
from strate.engine.language.pointers import Indices, Integers, Reals
from strate.engine.language.primitives import add_outer, call, lanes, load_tile, store_tile
from strate.engine.language.structs import struct


@struct
class Lists:
    """The non-zeros of row i are at places begins[i] to ends[i] − 1 of the other two arrays."""

    begins: Integers
    ends: Integers
    indices: Indices
    values: Reals
    #: Optional: a bit for each row, set unless it is empty.
    marks: Integers = 0


@struct
class Regrouping:
    by_row: Lists
    by_column: Lists
    n_columns: int


@kernel
def regroup(op: Regrouping, round: Round, share: Block) -> None:
    """List the round's non-zeros column by column: a counting sort, over the columns in use."""
    columns, values = op.by_row.indices, op.by_row.values
    begins, ends, marks = op.by_column.begins, op.by_column.ends, op.by_column.marks
    column = next_marked(marks, 0, op.n_columns)
    while column < op.n_columns:  # the last round's
        begins[column] = ends[column] = 0
        marks[column // WORD] &= marks[column // WORD] - 1
        column = next_marked(marks, column, op.n_columns)
    for row in range(round.rows):
        for place in range(op.by_row.begins[row], op.by_row.ends[row]):
            ends[columns[place]] += 1
            marks[columns[place] // WORD] |= 1 << columns[place] % WORD
    total, column = 0, next_marked(marks, 0, op.n_columns)
    while column < op.n_columns:
        count = ends[column]
        begins[column] = ends[column] = total
        total, column = total + count, next_marked(marks, column + 1, op.n_columns)
    rows, regrouped = op.by_column.indices, op.by_column.values
    for row in range(round.rows):
        for place in range(op.by_row.begins[row], op.by_row.ends[row]):
            column = columns[place]
            end = ends[column]
            ends[column] = end + 1
            rows[end], regrouped[end] = row, values[place]


@struct
class SparseProduct:
    left: Lists
    right: Matrix
    start: Reals
    panel: int
    #: Whether the finisher can do without the rows of the result that have no terms.
    skips_empty_rows: bool
    row_kernels: Integers
    finisher: Finisher
    #: Whether it can do without them after a batch's first chunk, since it adds them up.
    accumulates: bool = False


def _row_kernel(width: int) -> Kernel:
    def multiply_rows(op: SparseProduct, strip: Block) -> None:
        right, stride = locate(op.right, 0, strip.column), op.right.stride
        indices, values = op.left.indices, op.left.values
        for row in range(strip.rows):
            tile = load_tile(op.start + strip.column, 0, 1, width)
            for place in range(op.left.begins[strip.row + row], op.left.ends[strip.row + row]):
                tile = add_outer(tile, values + place, 0, right + indices[place] * stride)
            store_tile(strip.values + row * strip.stride, 0, tile)

    return kernel(multiply_rows)


ROW_KERNELS = [_row_kernel(width) for width in range(1, WIDEST + 1)]


@kernel
def multiply_sparse(op: SparseProduct, round: Round, share: Block) -> None:
    begins, ends = op.left.begins, op.left.ends
    skips = op.skips_empty_rows or (op.accumulates and not round.opens_batch)
    strip = new_block(op)
    strip.values, strip.to_second = round.scratch, 0
    strip.column, last_column = share.column, share.column + share.columns
    while strip.column < last_column:
        strip.stride = strip.columns = min(op.panel, last_column - strip.column)
        row, last_row = share.row, share.row + share.rows
        while row < last_row:
            if skips:
                row = next_marked(op.left.marks, row, last_row)
            first, limit = row, min(row + STRIP_ROWS // 3, last_row)
            while row < limit and not (skips and begins[row] == ends[row]):
                row += 1
            if row == first:
                break
            strip.row, strip.rows = first, row - first
            call(op.row_kernels[strip.columns // lanes(op) - 1], (op, strip))
            call(op.finisher.kernel, (op.finisher.operands, round, strip))
        strip.column += op.panel
