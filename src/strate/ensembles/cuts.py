"""Where to cut a column of sorted numbers into ranges. The cuts include both ends."""

import heapq

import numpy as np

from strate.arrays import Array

_FEWEST_ROWS = 16


def quantile_cuts(values: Array, n_ranges: int) -> Array:
    """Ranges of about as many rows each; or every value, if there are few."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= n_ranges + 1:
        return distinct
    # In full, a value that fills most rows would use up most of the cuts.
    totals = np.sqrt(counts).cumsum()
    return np.unique(distinct[totals.searchsorted(np.linspace(0, totals[-1], n_ranges + 1))])


def target_cuts(values: Array, targets: Array, n_ranges: int) -> Array:
    """Split, again and again, where that best explains the targets' variance."""
    sums = np.vstack([np.zeros(targets.shape[1]), targets.cumsum(axis=0)])
    steps = np.flatnonzero(np.diff(values)) + 1
    splits: list[tuple[float, int, int, int]] = []

    def offer(start: int, end: int) -> None:
        first, last = steps.searchsorted([start + _FEWEST_ROWS, end - _FEWEST_ROWS + 1])
        if len(places := steps[first:last]):
            share = (places - start) / (end - start)
            excess = sums[places] - sums[start] - share[:, None] * (sums[end] - sums[start])
            gains = (excess**2).sum(axis=1) / (share * (end - places))
            best = gains.argmax()
            heapq.heappush(splits, (-gains[best], start, int(places[best]), end))

    offer(0, len(values))
    cuts = [values[0], values[-1]]
    while splits and len(cuts) <= n_ranges:
        _, start, place, end = heapq.heappop(splits)
        cuts.append((values[place - 1] + values[place]) / 2)
        offer(start, place)
        offer(place, end)
    return np.unique(cuts)
