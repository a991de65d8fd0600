import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.preprocessing import scale

from strate import FindingsWarning, MLPClassifier, MLPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("options", [{}, {"early_stopping": True}, {"solver": "lbfgs"}])
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_a_healthy_fit_has_none(name, options):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    kind = MLPRegressor if name == "diabetes" else MLPClassifier
    with warnings.catch_warnings():
        warnings.simplefilter("error", FindingsWarning)
        assert kind(random_state=0, **options).fit(X, y).findings_ == []


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("dead_units", {"learning_rate_init": 2.0, "hidden_layer_sizes": 16}),
        ("vanishing_gradient", {"activation": "logistic", "hidden_layer_sizes": [8] * 6}),
        ("affine_collapse", {"activation": "identity"}),
        ("still_improving", {"max_iter": 8}),
        ("plateau", {"solver": "sgd", "learning_rate": "invscaling", "power_t": 1}),
        ("no_better_than_constant", {"alpha": 1e4, "learning_rate_init": 0.01}),
    ],
)
def test_findings_come_as_one_warning_in_the_estimators_own_words(clean, code, options):
    X, _, y = clean
    with pytest.warns(FindingsWarning, match=code) as caught:
        mlp = MLPRegressor(random_state=0, **options).fit(X, scale(y))
    (warning,) = [each for each in caught if each.category is FindingsWarning]
    assert warning.filename == __file__
    assert code in [finding.code for finding in mlp.findings_]
    for finding in mlp.findings_:
        assert finding.advice in str(warning.message)
        assert set(re.findall(r"(\w+)=", finding.advice)) <= mlp.get_params().keys()


def test_an_unscaled_column_is_named(clean):
    X = pd.DataFrame(clean[0] * [1, 1, 1, 1e5], columns=["a", "b", "c", "price"])
    with pytest.warns(FindingsWarning, match=r"'price'.*standardize=True"):
        MLPClassifier(standardize=False, random_state=0).fit(X, clean[1])


def test_overfitting_shows_on_validation_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 30)), rng.integers(2, size=400)
    with pytest.warns(FindingsWarning, match="overfitting.*early_stopping=True"):
        MLPClassifier(random_state=0).fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])


def test_a_warning_made_an_error_does_not_cost_the_model(clean):
    mlp = MLPClassifier(activation="identity", random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", FindingsWarning)
        with pytest.raises(FindingsWarning):
            mlp.fit(*clean[:2])
    assert mlp.score(*clean[:2]) > 0.8


def test_a_crushing_penalty_is_blamed_under_lbfgs_too(clean):
    X, y = clean[0], scale(clean[2])
    with pytest.warns(FindingsWarning):
        mlp = MLPRegressor(solver="lbfgs", alpha=1e5, random_state=0).fit(X, y)
    alpha = float(re.fullmatch(r"Weaken.*alpha=(.*)\.", mlp.findings_[0].advice)[1])
    assert mlp.set_params(alpha=alpha).fit(X, y).score(X, y) > 0.9
