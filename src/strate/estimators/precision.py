"""Whether a type of number can do justice to standardised columns."""

import numpy as np

from strate.data.scaling import Standardisation

# Room for the weights that a spread divides or multiplies.
_HEADROOM = 1e10


def fits_type(scaling: Standardisation, dtype: type[np.floating], digits: int) -> bool:
    """Whether raw values are in range, and keep this many digits of their column's variation."""
    info, varies = np.finfo(dtype), scaling.spread > 0
    centre, spread = scaling.centre[varies], scaling.spread[varies]
    in_range = (float(info.tiny) * _HEADROOM < spread) & (spread < float(info.max) / _HEADROOM)
    return bool(
        in_range.all() and (np.abs(centre) * (float(info.eps) * 10**digits) <= spread).all()
    )
