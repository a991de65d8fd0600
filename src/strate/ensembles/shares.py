"""The blend of several models that predicts best."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from strate.arrays import Array
from strate.ensembles import recipe
from strate.maths.outputs import softmax

_TINY = 1e-15


class Blend(NamedTuple):
    #: The places of the models that earn a share.
    kept: Array
    shares: Array
    outputs: Array

    @classmethod
    def of(cls, outputs: Array, y: Array, weights: Array) -> Self:
        """From the arguments of `best_shares`."""
        shares = best_shares(outputs, y, weights)
        kept = np.flatnonzero(shares >= recipe.LEAST_SHARE)
        shares = shares[kept] / shares[kept].sum()
        return cls(kept, shares, np.tensordot(shares, outputs[kept], 1))


def share_counts(count: int, shares: ArrayLike) -> Array:
    """Whole numbers that follow the shares, and add up to `count`."""
    return np.asarray(np.diff(np.round(count * np.cumsum(shares)), prepend=0), int)


def best_shares(outputs: Array, y: Array, weights: Array) -> Array:
    """Shares that sum to 1, from `outputs` of shape (models, rows, units) on unseen rows.

    The fewer the rows, the closer the shares stay to equal.
    """
    from scipy.optimize import minimize  # what only predicts need not wait for it

    regression = outputs.shape[2] == 1
    relevant = outputs[:, :, 0] - y[:, 0] if regression else outputs[:, np.arange(len(y)), y]
    relevant, weights = relevant.astype(float), weights / weights.sum()

    def objective(logs: Array) -> tuple[float, Array]:
        shares = softmax(logs[None])[0]
        blend = shares @ relevant
        if regression:
            losses, slopes = blend**2, 2 * blend
        else:
            blend = np.clip(blend, _TINY, 1)
            losses, slopes = -np.log(blend), -1 / blend
        loss = weights @ losses + _TINY
        # In logarithms, the pull towards equal shares does not depend on the loss's scale.
        by_share = relevant @ (weights * slopes) / loss
        gradient = shares * (by_share - shares @ by_share) + 2 * logs / len(y)
        return np.log(loss) + logs @ logs / len(y), gradient

    best = minimize(objective, np.zeros(len(outputs)), jac=True, method="L-BFGS-B")
    return np.asarray(softmax(best.x[None])[0])
