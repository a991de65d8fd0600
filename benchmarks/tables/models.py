"""Each model at its defaults, with the least that it needs to read a raw frame."""

import numpy as np
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

import strate

_NUMBERS = make_column_selector(dtype_include=np.number)
_TEXT = make_column_selector(dtype_exclude=np.number)


def table(X, classifies, seed):
    return (strate.TableClassifier if classifies else strate.TableRegressor)(random_state=seed)


def catboost(X, classifies, seed):
    from catboost import CatBoostClassifier, CatBoostRegressor

    kind, text = CatBoostClassifier if classifies else CatBoostRegressor, _TEXT(X)
    return make_pipeline(
        FunctionTransformer(lambda frame: frame.fillna(dict.fromkeys(text, "(gap)"))),
        kind(cat_features=text, random_seed=seed, verbose=False, allow_writing_files=False),
    )


def hist_gradient_boosting(X, classifies, seed):
    kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    # It takes 255 levels at most.
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=255
    )
    return make_pipeline(
        make_column_transformer((codes, _TEXT), remainder="passthrough"),
        kind(categorical_features=list(range(len(_TEXT(X)))) or None, random_state=seed),
    )


def sklearn_mlp(X, classifies, seed):
    inputs = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), _NUMBERS),
        (OneHotEncoder(handle_unknown="ignore"), _TEXT),
    )
    if classifies:
        return make_pipeline(inputs, MLPClassifier(random_state=seed))
    network = MLPRegressor(random_state=seed)
    return make_pipeline(inputs, TransformedTargetRegressor(network, transformer=StandardScaler()))


MODELS = {
    "Strate": table,
    "CatBoost": catboost,
    "HistGradientBoosting": hist_gradient_boosting,
    "scikit-learn MLP": sklearn_mlp,
}


def error(model, X, y, classifies):
    """Log loss or RMSE."""
    if classifies:
        return float(log_loss(y, model.predict_proba(X), labels=model.classes_))
    return float(root_mean_squared_error(y, model.predict(X)))
