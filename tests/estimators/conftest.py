import numpy as np
import pytest


@pytest.fixture
def clean():
    """300 rows of 4 normal features, with a class and a number that depend on the first three."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    value = X[:, 0] + 0.5 * X[:, 1] * X[:, 2] + 0.05 * rng.normal(size=300)
    return X, (value > 0).astype(int), value
