import numpy as np
import pytest
from scipy import sparse

from strate import DataError, Model, Network, SettingError
from strate.data.scaling import Pixels, Standardisation


def passing(width, output):
    """A network whose sums are its inputs."""
    eye = np.eye(width, dtype=np.float32)
    return Network.from_parameters([eye], [0 * eye[0]], output=output)


def test_regression_works_in_the_users_units():
    model = Model(
        passing(1, "identity"),
        scaling=Standardisation(np.array([10.0]), np.array([2.0])),
        target_scaling=Standardisation(np.array([1e9]), np.array([3.0])),
    )
    assert model.predict([[10], [14]]).tolist() == [1e9, 1e9 + 6]
    assert model.predict(sparse.csr_array([[14.0]])).tolist() == [1e9 + 6]


@pytest.mark.parametrize("classes", [["cat", "dog"], [-7, 3], [False, True], [0.5, 2.0], [1, "1"]])
def test_labels_keep_their_type(classes):
    predicted = Model(passing(2, "softmax"), classes=classes).predict([[1, 0], [0, 1]]).tolist()
    assert [(type(label), label) for label in predicted] == [(type(c), c) for c in classes]


def test_images_may_be_integers_or_floats_and_need_not_be_flat():
    model = Model(passing(4, "identity"), scaling=Pixels())
    image = np.array([[[0, 51], [102, 255]]], np.uint8)
    for form in (image, image.tolist(), image / 255, image.reshape(1, 4)):
        np.testing.assert_allclose(model.predict(form), [[0, 0.2, 0.4, 1]], rtol=1e-6)
    for form in (image.astype(float), image / 127.5 - 1, image.astype(int) + 1):
        with pytest.raises(DataError, match="takes pixels"):
            model.predict(form)


@pytest.mark.parametrize(
    ("X", "message"),
    [([[1, 2, 3]], "2 inputs"), ([1, 2], "2 inputs"), ([[0, np.nan]], "NaN at row 0, column 1")],
)
def test_bad_inputs(X, message):
    model = Model(passing(2, "softmax"), scaling=Standardisation(np.zeros(2), np.array([1.0, 0])))
    with pytest.raises(DataError, match=message):
        model.predict(X)


@pytest.mark.parametrize(
    ("output", "parts"),
    [
        ("softmax", {"classes": ["a"]}),
        ("softmax", {"classes": ["a", "a"]}),
        ("softmax", {"classes": [None, float("nan")]}),
        ("identity", {"classes": ["a", "b"]}),
        ("identity", {"scaling": Standardisation(np.zeros(3), np.ones(3))}),
        ("softmax", {"target_scaling": Standardisation(np.zeros(2), np.ones(2))}),
    ],
)
def test_parts_must_fit_the_network(output, parts):
    with pytest.raises(SettingError):
        Model(passing(2, output), **parts)


def test_long_integer_labels_keep_their_digits():
    labels = [-1, 2**63 + 1, 2**63 + 2]
    assert Model(Network([2, 3]), classes=labels).classes.tolist() == labels
