"""Recipes for broken and healthy runs. A seed draws the data set and the settings of each."""

from typing import NamedTuple

import numpy as np

from benchmarks.diagnosis.data import BUNDLED, REAL_TABLES, load

CURVED = ("circles", "quadrants")


class Case(NamedTuple):
    #: The code of the fault that was put in, or None.
    fault: str | None
    recipe: str
    data: str
    seed: int
    options: dict


def cases(seed, real=BUNDLED + REAL_TABLES):
    rng = np.random.default_rng(seed)

    def pick(*values):
        return values[rng.integers(len(values))]

    def between(low, high):
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    def case(fault, recipe, among=real, updates=None, **options):
        data = pick(*([name for name in among if name in real + CURVED] or real))
        batch_size = pick(32, 64, 128)
        n_batches = np.ceil(options.get("rows", 0.7 * len(load(data)[1])) / batch_size)
        usual = {
            "hidden": pick((16,), (32,), (100,), (32, 32), (64, 32)),
            "batch_size": batch_size,
            "epochs": int(np.ceil((updates or between(500, 1500)) / n_batches)),
            "learning_rate": between(0.001, 0.004),
            "validate": pick(True, False),
        }
        return Case(fault, recipe, data, seed, usual | options)

    def sgd(low=0.01, high=0.05):
        return {"optimizer": "sgd", "learning_rate": between(low, high)}

    def deep(least, most):
        return (pick(16, 24, 32),) * int(rng.integers(least, most + 1))

    def times(factor):
        return lambda weights: weights * factor

    def brief_schedule(progress):
        return 1e-6**progress if progress < 0.004 else 1e-6

    quantities, learnable = ("diabetes", "concrete", "diamonds"), ("digits", "concrete", "diamonds")
    noisy = ("credit_data", "cells", "diabetes", "mlc_churn", "hpc_data")
    uneven = ("wine", "breast_cancer", "credit_data", "cells", "concrete", "hpc_data")
    flat_ends = pick("tanh", "sigmoid")
    return [
        case("diverged", "large step", quantities, **sgd(1, 30)),
        case("diverged", "large step, classes", hidden=(64, 64), momentum=0.9, **sgd(20, 200)),
        case("plateau", "decayed rate", schedule=brief_schedule),
        case("plateau", "tiny rate", **sgd(1e-7, 3e-6)),
        case(
            "plateau",
            "local minimum",
            ["quadrants"],
            8000,
            hidden=(2,),
            activation="tanh",
            **sgd(0.2, 0.5),
        ),
        case("no_better_than_constant", "heavy penalty", l2=between(2, 20)),
        case(
            "no_better_than_constant",
            "shuffled targets",
            noisy,
            300,
            hidden=(8,),
            shuffled=True,
            validate=True,
        ),
        case(
            "dead_units",
            "Adam too fast",
            hidden=pick((16,), (16, 16), (32, 32)),
            learning_rate=between(1, 4),
        ),
        case(
            "saturated_units",
            "large inputs",
            activation=flat_ends,
            inputs=between(30, 300),
            **sgd(),
        ),
        case(
            "saturated_units", "large weights", activation=flat_ends, start=times(between(30, 100))
        ),
        case(
            "vanishing_gradient", "deep sigmoid", hidden=deep(5, 9), activation="sigmoid", **sgd()
        ),
        case(
            "vanishing_gradient",
            "small weights",
            hidden=deep(5, 9),
            start=times(between(0.05, 0.2)),
            **sgd(),
        ),
        case(
            "exploding_gradient", "large weights", hidden=deep(7, 12), start=times(between(2.5, 5))
        ),
        case(
            "exploding_gradient",
            "large weights, SGD",
            hidden=deep(7, 12),
            start=times(between(2.5, 5)),
            **sgd(),
        ),
        case("symmetric_units", "zero start", init="zeros", activation=pick("relu", "tanh")),
        case(
            "symmetric_units",
            "constant start",
            start=lambda weights: 0 * weights + 0.1,
            activation=pick("relu", "tanh", "sigmoid"),
            **sgd(),
        ),
        case(
            "affine_collapse",
            "no activation",
            (*CURVED, "concrete", "mlc_churn"),
            activation="identity",
        ),
        case(
            "overfitting",
            "long run",
            noisy,
            2500,
            hidden=(128, 128),
            rows=pick(300, 600),
            validate=True,
        ),
        case(
            "overfitting",
            "noise columns",
            real,
            600,
            rows=100,
            noise_columns=pick(100, 200),
            hidden=(100,),
            validate=True,
        ),
        case(
            "still_improving",
            "stopped early",
            real,
            between(20, 50),
            learning_rate=between(5e-4, 1e-3),
        ),
        case("still_improving", "slow rate", learnable, 400, learning_rate=between(3e-5, 1e-4)),
        case("unscaled_input", "one column", inputs="one_column"),
        case("unscaled_input", "raw table", uneven, inputs="raw", activation=pick("relu", "tanh")),
        case("unscaled_input", "tiny inputs", inputs=between(1e-5, 1e-3)),
        case(None, "Adam"),
        case(None, "Adam, fast", learning_rate=between(0.005, 0.03)),
        case(None, "SGD", **sgd()),
        case(None, "momentum", momentum=0.9, **sgd(0.003, 0.02)),
        case(None, "tanh", activation="tanh"),
        case(None, "sigmoid", activation="sigmoid", learning_rate=between(0.005, 0.03)),
        case(None, "other units", activation=pick("silu", "leaky_relu")),
        case(None, "linear", hidden=(), learning_rate=between(0.005, 0.03)),
        case(None, "narrow", hidden=pick((4,), (8,), (8, 4)), learning_rate=between(0.003, 0.02)),
        case(None, "short", real, between(80, 200), learning_rate=between(0.003, 0.01)),
        case(None, "noisy", noisy),
        case(None, "imbalanced", ["mlc_churn"]),
        case(None, "early stopping", epochs=200, patience=10),
        case(None, "penalty", l2=between(1e-4, 5e-3)),
        case(None, "dropout", dropout=pick(0.1, 0.3, 0.5)),
        case(
            None, "schedule", schedule=pick("cosine", "exponential", "linear"), learning_rate=0.005
        ),
        case(None, "deep", hidden=deep(4, 8)),
        case(None, "normalised", hidden=deep(3, 10), layer_norm=True),
        case(None, "residual", hidden=deep(10, 20), residual=True, layer_norm=pick(True, False)),
        case(None, "curved", CURVED, activation=pick("relu", "tanh"), learning_rate=0.01),
    ]
