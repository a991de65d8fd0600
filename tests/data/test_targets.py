import numpy as np
import pytest

from strate.data.targets import class_indices, infer_task


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b", "c"], "classification"),
        ([-1.0, 1.0], "classification"),
        ([10, 20, 30] * 5, "classification"),
        (list(range(100)) * 5, "classification"),
        (np.eye(3), "classification"),
        ([[1, 1], [0, 1]], "multilabel"),
        ([0.5, 1.5] * 9, "regression"),
        (list(range(100)), "regression"),
        (list(range(18, 90)) * 20, "regression"),
        ([[0.5, 1], [2, 3]], "regression"),
    ],
)
def test_the_task_follows_the_targets(y, task):
    assert infer_task(np.array(y)) == task


def test_labels_are_matched_by_value():
    assert class_indices(np.array([7.0, 3.0, 5.0]), np.array([7, 3])).tolist() == [0, 1, -1]
