"""What each unit of the first layer looks for."""

import math

import numpy as np
from matplotlib.axes import Axes

from strate import options
from strate.errors import SettingError
from strate.network import Network
from strate.reports.style import SIGNED, prepared


def weights_as_images(
    network: Network,
    *,
    shape: tuple[int, int] | None = None,
    count: int = 40,
    ax: Axes | None = None,
) -> Axes:
    """The weights of the first `count` units as pictures: red is positive, and blue negative.

    Each picture is scaled to its own largest weight.

    Args:
        shape: The height and width of an input image. By default it is square.
    """
    weights = network.weights[0][: options.whole("count", count)]
    n_units, n_inputs = weights.shape
    height, width = shape or (math.isqrt(n_inputs),) * 2
    if height * width != n_inputs:
        raise SettingError(
            f"{n_inputs:,} inputs do not make an image of {height} by {width}: "
            "pass shape=(height, width)."
        )
    largest = np.abs(weights).max(axis=1, keepdims=True)
    pictures = (weights / np.where(largest > 0, largest, 1)).reshape(-1, height, width)
    n_columns = min(n_units, math.ceil(math.sqrt(1.6 * n_units)))
    n_rows = math.ceil(n_units / n_columns)
    # NaN is not drawn, which leaves a gap between the pictures.
    tiles = np.full((n_rows * n_columns, height + 1, width + 1), np.nan)
    tiles[:n_units, :height, :width] = pictures
    sheet = np.block([list(row) for row in np.split(tiles, n_rows)])
    ax = prepared(ax)
    ax.imshow(sheet[:-1, :-1], cmap=SIGNED, vmin=-1, vmax=1, interpolation="nearest")
    ax.set_axis_off()
    return ax
