"""The stages that carry δ down through the layers."""

from strate.arrays import round_up
from strate.engine.forward import Forward
from strate.engine.intake import pays_to_skip
from strate.engine.kernels import activations, normalisation
from strate.engine.kernels.common import Block, Finisher, Matrix
from strate.engine.kernels.products import Operand, Transposition, transpose
from strate.engine.kernels.tiles import WIDEST
from strate.engine.language.target import lanes_of
from strate.engine.layout import PlacedLayer, panel_width, splits_by_columns
from strate.engine.products import add_marks, add_product, dense_product, round_shares, rows_of


def add_deltas(forward: Forward) -> list[Matrix]:
    """Add the backward pass, and return where it leaves each layer's δ."""
    plan, layers = forward.plan, forward.layers
    widest_panel = WIDEST * lanes_of(plan.dtype)
    room = max(((each.n_in + widest_panel) * each.columns for each in layers[1:]), default=0)
    transposed = [plan.allocate(room) for _ in range(plan.n_parts)]
    deltas, carried = [forward.output_deltas], 0
    for index in reversed(range(len(layers) - 1)):
        placed, trace = layers[index], forward.traces[index]
        delta = plan.matrix(placed.n_out)
        to_below = plan.matrix(placed.n_out).data if placed.layer.residual else 0
        result = Matrix(trace.norm.scaled, delta.stride) if trace.norm else delta
        chain = activations.Chain(result, trace.slopes, carried, to_below)
        finisher = plan.finisher(activations.chain, chain)
        _add_product(forward, layers[index + 1], deltas[0], transposed, finisher)
        if trace.norm:
            trace.norm.deltas = delta.data
            plan.add_by_rows(normalisation.normalise_backward, trace.norm)
        deltas.insert(0, delta)
        carried = to_below
    return deltas


def _add_product(
    forward: Forward, above: PlacedLayer, delta: Matrix, transposed: list[int], finisher: Finisher
) -> None:
    plan, lanes = forward.plan, lanes_of(forward.plan.dtype)
    columns, layer = round_up(above.n_in, lanes), above.layer
    # A unit that is off has no δ, unless normalisation spreads that of the others over it.
    marked = not layer.normalised and pays_to_skip(layer, above.n_in, plan.pace.bfloat16)
    panel = panel_width(columns, lanes, plan.pace, "marked" if marked else "plain")
    by_columns = splits_by_columns(columns, panel, plan.pace)
    for part, share, rows in round_shares(plan, columns, panel, by_columns=by_columns):
        # Each part transposes what it needs into memory of its own, which stays in its cache.
        right = Matrix(transposed[part], panel, panel, panel * above.columns)
        needed = Block(rows=above.columns, column=share.column, columns=share.columns)
        plan.add(part, transpose, Transposition(above.weights, right), needed)
        left = Operand(delta.data, delta.stride, 1)
        if marked:
            left = rows_of(add_marks(plan, part, delta, above.n_out, rows))
        product = dense_product(plan, left, right, above.n_out, forward.zeros, panel, finisher)
        add_product(plan, part, product, above.n_in, share, rows)
