"""Setting rows aside."""

import numpy as np

from strate.arrays import Array


def set_aside(
    strata: Array, count: int, rng: np.random.Generator, met: Array | None = None
) -> tuple[Array, Array]:
    """The rows that stay, and about `count` random others, drawn evenly from the strata.

    Every stratum keeps a row, so that a rare class is never lost to training. Where rows come in
    pieces, `met` marks those whose stratum has kept one already.
    """
    shuffled = rng.permutation(len(strata))
    grouped = shuffled[np.argsort(strata[shuffled], kind="stable")]
    # Even steps along the sorted rows take from each stratum in proportion to its size.
    places = ((np.arange(count) + rng.random()) * len(strata) / max(count, 1)).astype(np.int64)
    firsts = np.unique(strata[grouped], return_index=True)[1]
    if met is not None:
        firsts = firsts[~met[grouped[firsts]]]
    places[np.isin(places, firsts)] += 1
    aside = np.zeros(len(strata), bool)
    aside[grouped[np.setdiff1d(places, [*firsts, len(strata)])]] = True
    return np.flatnonzero(~aside), np.flatnonzero(aside)
