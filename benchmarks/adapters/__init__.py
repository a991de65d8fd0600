"""One module per library, each with `prepare(workload, data, cores)`.

`prepare` does what the timing leaves out, and returns a function that trains a new model.
That function returns another, which predicts classes.
"""

from collections.abc import Callable

import numpy as np

Predict = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[], Predict]
