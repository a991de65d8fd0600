"""Marks: one bit for each element of a matrix, set unless the element is zero."""

import numpy as np

from strate.engine.kernels.common import Block, Matrix, Round
from strate.engine.kernels.tiles import WORD
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Integers
from strate.engine.language.primitives import (
    as_pointer,
    lowest_bit,
    mark_nonzeros,
    present,
    transpose_bits,
)
from strate.engine.language.structs import struct


@struct
class Marking:
    #: One row per example. Whole words' worth are read, so there must be room after the last.
    values: Matrix
    n_columns: int
    marks: Integers = 0
    n_words: int = 0


@inline
def mark_row(op: Marking, row: int) -> None:
    values, marks = op.values.data + row * op.values.stride, op.marks + row * op.n_words
    for word in range(op.n_words):
        marks[word] = mark_nonzeros(values + word * WORD)
    if op.n_columns % WORD:
        marks[op.n_words - 1] &= (1 << op.n_columns % WORD) - 1


@inline
def next_marked(marks: Integers, start: int, end: int) -> int:
    """The first bit that is set from `start` on, or `end` if there is none before it."""
    for word in range(start // WORD, (end + WORD - 1) // WORD):
        later = marks[word] & (-1 << max(0, start - word * WORD))
        if later:
            return min(word * WORD + lowest_bit(later), end)
    return end


@kernel
def mark_rows(op: Marking, round: Round, share: Block) -> None:
    for row in range(share.row, share.row + share.rows):
        mark_row(op, row)


@struct
class ColumnMarking:
    #: Where it has no marks, the values are read.
    rows: Marking
    #: With room for a whole number of words' worth of columns.
    marks: Integers
    n_words: int


@kernel
def mark_columns(op: ColumnMarking, round: Round, share: Block) -> None:
    """Turn each row's marks into each column's, one square of bits at a time."""
    square, values = as_pointer(round.scratch, np.int64), op.rows.values
    by_row, row_words = op.rows.marks, op.rows.n_words
    by_column, column_words = op.marks, op.n_words
    for word in range(share.row // WORD, (share.row + share.rows + WORD - 1) // WORD):
        for first in range(0, round.rows, WORD):
            n_rows = min(WORD, round.rows - first)
            for row in range(first, first + n_rows):
                square[row - first] = (
                    by_row[row * row_words + word]
                    if present(by_row)
                    else mark_nonzeros(values.data + (row * values.stride + word * WORD))
                )
            for row in range(n_rows, WORD):
                square[row] = 0
            transpose_bits(square)
            for bit in range(WORD):
                by_column[(word * WORD + bit) * column_words + first // WORD] = square[bit]
