"""How each layer takes its input: whole, skipping its zeros, or as CSR."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from strate.arrays import Csr, Rows, is_sparse
from strate.engine.kernels.tiles import WORD
from strate.engine.language.target import lanes_of
from strate.maths.passes import Layer
from strate.parameters import Architecture

#: Dense input with fewer non-zeros than this has its zeros skipped.
MARKED_DENSITY = 0.6
#: About half of a ReLU layer is off. That is worth skipping from this many units, in a product
#: that is this many vectors wide.
MARKED_UNITS, MARKED_VECTORS = 64, 8
#: What an input costs even where it is zero, against 1 for multiplying it.
INPUT_OVERHEAD = 0.35


class Intake(NamedTuple):
    """How the first layer takes its input."""

    #: "plain", "marked" (dense, with zeros worth skipping) or "csr".
    form: str = "plain"
    #: If not zero, the input at which the layer is cut in two. Each half has its own threads,
    #: which alone touch its inputs and weights; only their sums travel between the cores.
    cut: int = 0
    #: For CSR, the non-zeros in a row, as a power of two at least as large as their mean.
    row_length: int = 0

    @classmethod
    def of(
        cls, X: Rows, architecture: Architecture, *, training: bool, bfloat16: bool = False
    ) -> "Intake":
        if isinstance(X, Csr) or is_sparse(X):
            return cls("csr", row_length=1 << int(X.indptr[-1] // X.shape[0]).bit_length())
        n_inputs, n_units = architecture.sizes[:2]
        if n_inputs < WORD:
            return cls()
        if len(X) == 1 and not training:
            return cls("marked")
        density = (X[:: len(X) // (256 if training else 32) + 1] != 0).mean(axis=0)
        most = MARKED_DENSITY / 2 if bfloat16 else MARKED_DENSITY
        marked = density.mean() < most and n_units > 2 * lanes_of(architecture.dtype)
        cut = 0
        if training and n_inputs >= 2 * WORD and n_inputs > n_units:
            cost = np.cumsum(density + INPUT_OVERHEAD if marked else np.ones(n_inputs))
            cut = round(int(np.searchsorted(cost, cost[-1] / 2)) / 8) * 8
        return cls("marked" if marked else "plain", cut)


def pays_to_skip(layer: Layer, n_columns: int, bfloat16: bool) -> bool:
    """Whether a product with this many columns should skip the layer's units that are off."""
    wide = n_columns >= MARKED_VECTORS * lanes_of(layer.weights.dtype)
    rectified = layer.function == "relu" and len(layer.biases) >= MARKED_UNITS
    return rectified and wide and not bfloat16


def input_forms(layers: Sequence[Layer], intake: Intake, bfloat16: bool) -> list[str]:
    """How each layer takes its input: "plain", "marked" or "csr"."""
    return [intake.form] + [
        "marked"
        if not below.residual and pays_to_skip(below, len(layer.biases), bfloat16)
        else "plain"
        for below, layer in pairwise(layers)
    ]
