"""A raw table whose target follows a known rule."""

import numpy as np
import pandas as pd


def orders(n_rows):
    """Numbers with gaps, text, booleans and dates. The target has noise of deviation 0.3."""
    rng = np.random.default_rng(0)
    size, city = rng.lognormal(size=n_rows), rng.integers(12, size=n_rows)
    rush, gap = rng.random((2, n_rows)) < 0.2
    placed = pd.Timestamp("2019-06-01") + pd.to_timedelta(rng.integers(20_000, size=n_rows), "h")
    frame = pd.DataFrame(
        {
            "size": np.where(gap, np.nan, size),
            "city": [f"città {each}" if each else None for each in city],
            "rush": rush,
            "placed": placed,
            "colour": rng.choice(["red", "green"], n_rows),
        }
    )
    y = np.where(gap, 2, np.log(size)) + np.sin(city) + rush + (placed.day_of_week >= 5)
    return frame, y + 0.3 * rng.normal(size=n_rows)
