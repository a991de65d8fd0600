import numpy as np
import pytest

from strate.data.splits import set_aside


@pytest.mark.parametrize("seed", range(10))
def test_classes_are_shared_in_proportion_and_none_is_lost(seed):
    y = np.repeat(np.arange(5), [500, 88, 10, 1, 1])
    kept, aside = set_aside(y, 120, np.random.default_rng(seed))
    assert sorted([*kept, *aside]) == list(range(600))
    assert np.abs(np.bincount(y[aside], minlength=5) - 0.2 * np.bincount(y)).max() < 1
    assert set(y[kept]) == set(y)
    assert 200 < aside[y[aside] == 0].mean() < 300
