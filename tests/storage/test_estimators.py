from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import strate
from strate import DataError, MLPClassifier, MLPRegressor, Perceptron, archive
from strate.storage import as_model
from tests.storage.test_storage import FIXTURES

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::strate.FindingsWarning"
)

Z = np.random.default_rng(0).normal(size=(60, 3))
X = pd.DataFrame(Z * [1, 1e-4, 1e5] + [2024, 0, 0], columns=["year", "dose", "é"])
WORDS = np.array(["cat", "dog", "émeu"])[Z.argmax(axis=1)]
FITS = [
    (MLPClassifier(early_stopping=True, class_weight={"cat": 2}, n_iter_no_change=np.inf), WORDS),
    (MLPClassifier([4, np.int64(3)], solver="lbfgs"), WORDS.astype(object)),
    (MLPClassifier(learning_rate_init=1e-9), Z[:, 0] > 0),
    (MLPClassifier(np.array([5])), 1 * (Z > 0)),
    (MLPRegressor("poisson", solver="sgd"), 1e4 * np.exp(Z)),
    (MLPRegressor(), Z[:, 0]),
    (Perceptron(), WORDS),
    (Perceptron(), Z[:, 2] > 0),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.strate"


@pytest.mark.parametrize(("estimator", "y"), FITS)
def test_an_estimator_comes_back_whole(estimator, y, path):
    strate.save(estimator.set_params(max_iter=30, random_state=0).fit(X, y), path)
    first, loaded = path.read_bytes(), strate.load(path)
    assert type(loaded) is type(estimator)
    assert vars(loaded).keys() == vars(estimator).keys()
    for name, value in vars(estimator).items():
        if not name.startswith("_"):
            np.testing.assert_equal(getattr(loaded, name), value, name)
    np.testing.assert_array_equal(loaded.predict(X), estimator.predict(X), strict=True)
    compare = np.testing.assert_allclose if y.dtype == float else np.testing.assert_array_equal
    compare(as_model(loaded).predict(X), loaded.predict(X))
    strate.save(loaded, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize("random_state", [0, np.random.RandomState(1)])
def test_a_stream_goes_on_after_loading(random_state, path):
    mlp = MLPRegressor(batch_size=8, dropout=0.1, random_state=random_state)
    strate.save(mlp.partial_fit(X, Z).partial_fit(X, Z), path)
    resumed = strate.load(path).partial_fit(X, Z)
    np.testing.assert_array_equal(resumed.predict(X), mlp.partial_fit(X, Z).predict(X))


def test_dates_are_labels_too(path):
    y = np.array(["2024-01", "2025-06"], "datetime64[M]")[1 * (Z[:, 0] > 0)]
    strate.save(MLPClassifier(max_iter=1).fit(X, y), path)
    np.testing.assert_array_equal(strate.load(path).classes_, np.unique(y), strict=True)


def test_the_version_1_estimator_still_predicts_and_trains():
    mlp, corners = (
        strate.load(FIXTURES / "estimator-v1.strate"),
        [[0, 0], [0, 90], [90, 0], [90, 90]],
    )
    y = ["same", "differ", "differ", "same"]
    assert mlp.predict(corners).tolist() == y
    assert mlp.partial_fit(corners, y).loss_curve_[-1] < mlp.loss_curve_[-2]


def test_what_a_file_cannot_hold_is_refused(path):
    class Custom(MLPRegressor):
        pass

    with pytest.raises(ValueError, match="not fitted"):
        strate.save(MLPRegressor(), path)
    with pytest.raises(TypeError, match="Custom"):
        strate.save(Custom(max_iter=1).fit(X, Z), path)
    with pytest.raises(DataError, match=r"classes_\.0 is a Decimal"):
        strate.save(MLPClassifier(max_iter=1).fit(Z[:2], [Decimal(1), Decimal(2)]), path)
    assert not path.exists()


@pytest.mark.parametrize(
    "edit",
    [
        lambda meta, _: meta.update(estimator="Forest"),
        lambda meta, _: meta["state"].update(alpha={"record": ["Popen", {}]}),
        lambda meta, _: meta["state"].update(n_features_in_=7),
        lambda meta, _: meta["state"].pop("coefs_"),
        lambda _, tensors: tensors.pop("intercepts_.0"),
        lambda _, tensors: tensors.update({"coefs_.1": np.ones((2, 2))}),
        lambda _, tensors: tensors["coefs_.0"].fill(np.nan),
    ],
)
def test_a_file_at_odds_with_itself_is_refused(edit, path):
    strate.save(MLPRegressor(max_iter=1).fit(X, Z), path)
    content = archive.read(path)
    edit(content.metadata, content.tensors)
    archive.write(content, path)
    with pytest.raises(DataError, match="is damaged"):
        strate.load(path)
