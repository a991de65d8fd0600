"""How matrices are cut into panels, and work into parts."""

from itertools import pairwise
from typing import NamedTuple

from strate.arrays import address, round_up
from strate.engine.kernels.common import Block, Matrix
from strate.engine.kernels.tiles import SHORT, WIDEST
from strate.engine.language.target import SIMD, lanes_of
from strate.engine.pace import Pace
from strate.maths.passes import Layer


def panel_width(n_columns: int, lanes: int, pace: Pace, form: str = "plain") -> int:
    """Tiles of many rows are narrow. Those of one or two must be wide to keep the core busy."""
    n_vectors = -(-n_columns // lanes)
    if form == "plain" and pace.chunk >= SHORT:
        # A last panel of one vector would leave the core half idle.
        odd = n_vectors % SIMD.tall_width == 1 and n_vectors % SIMD.short_width != 1
        return int(min(n_vectors, SIMD.short_width if odd else SIMD.tall_width) * lanes)
    n_panels = -(-n_vectors // WIDEST)
    if form != "marked" and n_vectors >= 3 * pace.n_parts:
        n_panels = round_up(n_panels, pace.n_parts)
    return -(-n_vectors // n_panels) * lanes


def column_shares(n_rows: int, n_columns: int, panel: int, n_parts: int) -> list[Block]:
    """Whole panels for each part, as evenly as can be. Some parts may get none."""
    edges = [round(n_columns * part / n_parts / panel) * panel for part in range(n_parts)]
    return [
        Block(rows=n_rows, column=start, columns=end - start)
        for start, end in pairwise([min(edge, n_columns) for edge in edges] + [n_columns])
    ]


def row_shares(n_rows: int, n_columns: int, n_parts: int) -> list[Block]:
    edges = [n_rows * part // n_parts // 2 * 2 for part in range(n_parts)] + [n_rows]
    return [Block(row=start, rows=end - start, columns=n_columns) for start, end in pairwise(edges)]


def splits_by_columns(n_columns: int, panel: int, pace: Pace, *, csr: bool = False) -> bool:
    """Whether parts should share out a product's units, not its examples.

    Split by examples, each part reads all the weights; split by units, all the inputs. The
    smaller should travel between the cores, as long as the panels divide fairly.
    """
    rows, n_parts = pace.chunk, pace.n_parts
    if n_parts == 1 or not (csr or n_columns > 1.5 * rows):
        return False
    widest = max(share.columns for share in column_shares(0, n_columns, panel, n_parts))
    return rows < SHORT * n_parts or widest * n_parts <= (1.35 if csr else 1.1) * n_columns


class PlacedLayer(NamedTuple):
    """Where a layer's parameters lie, and the width of the panels to take them in."""

    layer: Layer
    n_in: int
    n_out: int
    #: `n_out`, padded to whole vectors.
    columns: int
    panel: int
    #: Whether its products skip the inputs that are zero.
    marked: bool
    weights: Matrix
    biases: int
    gains: int
    shifts: int

    @classmethod
    def in_place(cls, layer: Layer, pace: Pace, form: str) -> "PlacedLayer":
        (n_out, n_in), lanes = layer.weights.shape, lanes_of(layer.weights.dtype)
        columns, panel = round_up(n_out, lanes), panel_width(n_out, lanes, pace, form)
        weights = Matrix(address(layer.weights), layer.weights.strides[1] // layer.weights.itemsize)
        rest = map(address, layer.parameters[1:])
        return cls(layer, n_in, n_out, columns, panel, form == "marked", weights, *rest)


class Tensor(NamedTuple):
    """A matrix or a row of parameters, and the block of it that each part updates."""

    parameters: Matrix
    rows: int
    columns: int
    are_weights: bool
    shares: dict[int, Block]
