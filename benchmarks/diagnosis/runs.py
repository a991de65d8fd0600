"""One training, from its description to its findings and its score on held-out rows."""

from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import strate
from benchmarks.diagnosis.data import load

#: A run is sound if its score is within this of the reference's.
MARGIN = 0.15
_OF_THE_NETWORK = ("activation", "init", "layer_norm", "residual")


class Outcome(NamedTuple):
    findings: list
    findings_without_history: list
    #: R² on held-out rows; for classes, that of the probabilities (the Brier skill score).
    score: float


def run(data, seed, **options):
    """Beside the options of `Network` and `train`, these describe how to break a run.

    inputs: "raw", "one_column" or a factor. start: a function of each weight matrix.
    shuffled: the targets lose their rows. noise_columns: added inputs. rows: how many to keep.
    """
    (X, y), held_out, n_outputs = _prepared(data, seed, options)
    output = "softmax" if n_outputs > 1 else "identity"
    if n_outputs == 2 and seed % 2:
        output, n_outputs = "sigmoid", 1
    network = strate.Network(
        [X.shape[1], *options.pop("hidden", (32,)), n_outputs],
        output=output,
        seed=seed + options.pop("reseed", 0),
        **{name: options.pop(name) for name in _OF_THE_NETWORK if name in options},
    )
    if start := options.pop("start", None):
        network.weights[:] = [start(weights) for weights in network.weights]
    validation = held_out if options.pop("validate", False) or "patience" in options else None
    try:
        history = strate.train(
            network, X, y, validation=validation, seed=seed, threads=1, **options
        )
        score = _score(network, *held_out)
    except strate.DivergenceError as error:
        history, score = error.history, -np.inf
    findings = strate.diagnose(network, X, y, history=history)
    return Outcome(findings, strate.diagnose(network, X, y, validation=validation), score)


def is_sound(outcome, case):
    """Judged by the score alone, so that a label owes nothing to `diagnose`."""
    return outcome.score >= reference(case) - MARGIN


def reference(case):
    """The score of a careful run on the same rows and columns, scaled and with true targets."""
    same = {name: case.options[name] for name in ("rows", "noise_columns") if name in case.options}
    return _careful_score(case.data, case.seed, **same)


@cache
def _careful_score(data, seed, **same):
    return run(data, seed, hidden=(64,), learning_rate=0.005, epochs=200, patience=15, **same).score


def _prepared(data, seed, options):
    X, y, classes = load(data)
    rng, n_outputs = np.random.default_rng(seed), int(y.max()) + 1 if classes else 1
    inputs = options.pop("inputs", 1)
    X = X.astype(float) if inputs == "raw" else StandardScaler().fit_transform(X)
    if inputs == "one_column":
        X[:, rng.choice(np.flatnonzero(X.std(axis=0)))] *= 10 ** rng.uniform(3.5, 6)
    elif inputs != "raw":
        X *= inputs
    X = np.hstack([X, rng.normal(size=(len(X), options.pop("noise_columns", 0)))])
    y = y if classes else (y - y.mean()) / y.std()
    X, X_held, y, y_held = train_test_split(
        X, y, test_size=0.3, random_state=seed, stratify=y if classes else None
    )
    y = rng.permutation(y) if options.pop("shuffled", False) else y
    rows = options.pop("rows", None)
    return (X[:rows], y[:rows]), (X_held, y_held), n_outputs


def _score(network, X, y):
    targets = np.eye(network.sizes[-1])[y] if network.output == "softmax" else y[:, None]
    errors = network.outputs(X, threads=1) - targets
    return float(1 - (errors**2).sum() / ((targets - targets.mean(axis=0)) ** 2).sum())
