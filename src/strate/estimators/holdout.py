"""The rows that early stopping sets aside."""

import math

import numpy as np

from strate.arrays import Array
from strate.data.splits import set_aside
from strate.errors import DataError
from strate.inputs import Examples

#: A class this large is always validated: else learning it would look like getting worse.
_ALWAYS_VALIDATED = 4


def hold_out(
    examples: Examples, strata: Array | None, fraction: float, seed: int
) -> tuple[Array, Examples]:
    """The rows to train on, and the examples to validate on. Rows of no weight are in neither."""
    X, y, weights = examples
    rows = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
    strata = np.zeros(len(rows), np.intp) if strata is None else strata[rows]
    rng, count = np.random.default_rng(seed), math.ceil(fraction * len(rows))
    aside = set_aside(strata, count, rng)[1]
    if min(count, len(aside)) < 2:
        raise DataError(
            f"The validation set is too small: {len(aside)} of {len(rows)} samples, where early "
            "stopping needs 2. Raise validation_fraction, or set early_stopping=False."
        )
    missed = np.setdiff1d(np.flatnonzero(np.bincount(strata) >= _ALWAYS_VALIDATED), strata[aside])
    extra = [rng.choice(np.flatnonzero(strata == stratum)) for stratum in missed]
    aside = np.append(aside, np.array(extra, np.intp))
    held = rows[aside]
    validation = Examples(X[held], y[held], None if weights is None else weights[held])
    return np.delete(rows, aside), validation
