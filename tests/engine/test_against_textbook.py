"""The engine does what the textbook pass does, whatever the shape, options and threads."""

import gc

import numpy as np
import pytest
from scipy import sparse

import strate
from strate.training.schedules import cosine
from tests.reference import TRAINABLE, in_float64, random_network, random_targets, textbook_training

pytestmark = pytest.mark.usefixtures("many_cores")

WIDTHS = [1, 2, 5, 8, 13, 16, 31, 33, 64, 67, 100, 150, 300]
OPTIMISERS = [
    {"optimizer": "sgd"},
    {"optimizer": "sgd"},
    {"optimizer": "sgd", "momentum": 0.8},
    {"optimizer": "sgd", "momentum": 0.8, "nesterov": True},
    # With a tiny epsilon, Adam would turn the rounding of a near-zero gradient into a whole step.
    {"optimizer": "adam", "epsilon": 0.1},
    {"optimizer": "adamw", "epsilon": 0.1, "weight_decay": 0.3},
]


def random_inputs(rng, n_rows, n_columns):
    X = rng.normal(size=(n_rows, n_columns)).astype(np.float32)
    if rng.random() < 0.5:
        X *= rng.random(X.shape) < 0.15
        X[:, rng.random(n_columns) < 0.2] = 0
    forms = [
        lambda: X,
        lambda: X.astype(np.float64),
        lambda: np.abs(X).round().astype(np.uint8),
        lambda: sparse.csr_array(X),
        lambda: np.repeat(X, 2, axis=0)[::-2],
    ]
    return forms[rng.integers(len(forms))]()


def random_options(rng, n_rows):
    options = {
        **OPTIMISERS[rng.integers(len(OPTIMISERS))],
        "learning_rate": 0.002,
        "batch_size": [1, 2, 3, 7, 32, 50, 129, 300, None][rng.integers(3 * (n_rows > 50), 9)],
        "epochs": 2,
    }
    extras = {
        "l2": 0.05,
        "clip_norm": 0.3,
        "schedule": cosine,
        "sample_weight": rng.uniform(0.2, 3, n_rows),
    }
    return options | {name: value for name, value in extras.items() if rng.random() < 0.3}


@pytest.mark.parametrize("seed", range(150))
def test_training(seed):
    rng = np.random.default_rng(seed)
    dtype, tolerance = [("float32", 2e-5), ("float64", 1e-12)][seed % 2]
    start = random_network(rng, dtype, WIDTHS)
    n_rows = int(rng.choice([1, 5, 23, 47, 131, 601]))
    X, y = random_inputs(rng, n_rows, start.sizes[0]), random_targets(rng, start, n_rows)
    options = random_options(rng, n_rows)

    expected, network = in_float64(start), start.copy()
    losses = textbook_training(expected, X, y, **options)
    history = strate.train(network, X, y, shuffle=False, threads=1, **options)
    np.testing.assert_allclose(history.loss, losses, rtol=tolerance)
    for ours, theirs in zip(network.parameters, expected.parameters, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)

    shared = start.copy()
    again = strate.train(shared, X, y, shuffle=False, threads=int(rng.integers(2, 6)), **options)
    assert shared.store.values.tobytes() == network.store.values.tobytes()
    assert again.loss == history.loss


@pytest.mark.parametrize("seed", range(60))
def test_prediction(seed):
    rng = np.random.default_rng(seed)
    dtype, tolerance = [("float32", 1e-5), ("float64", 1e-13)][seed % 2]
    network = random_network(rng, dtype, WIDTHS, [*TRAINABLE, "step"])
    X = random_inputs(rng, int(rng.choice([1, 2, 9, 33, 700])), network.sizes[0])
    outputs = network.outputs(X, threads=1)
    expected = in_float64(network).forward(X).a[-1]
    np.testing.assert_allclose(outputs, expected, rtol=tolerance, atol=tolerance)
    np.testing.assert_array_equal(network.outputs(X, threads=3), outputs)
    np.testing.assert_array_equal(network.outputs(X[:1]), outputs[:1])


@pytest.mark.parametrize("seed", range(30))
def test_wide_relu_layers_whose_zeros_are_skipped(seed):
    rng = np.random.default_rng(seed)
    sizes = [int(rng.choice([5, 70, 200])), *rng.integers(128, 200, rng.integers(1, 4)), 131]
    layer_norm, n_rows = bool(rng.random() < 0.3), int(rng.choice([3, 70, 300]))
    network = strate.Network(sizes, layer_norm=layer_norm, dtype="float64", seed=seed)
    X, y = random_inputs(rng, n_rows, sizes[0]), random_targets(rng, network, n_rows)
    options, expected = random_options(rng, n_rows), network.copy()
    textbook_training(expected, X, y, **options)
    strate.train(network, X, y, shuffle=False, threads=int(rng.integers(1, 5)), **options)
    np.testing.assert_allclose(network.store.values, expected.store.values, rtol=0, atol=1e-12)
    np.testing.assert_allclose(network.outputs(X), expected.forward(X).a[-1], rtol=1e-9)


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_program_that_is_used_again_remembers_nothing(optimizer):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 70)), rng.normal(size=300)

    def trained(X, y, **options):
        network = strate.Network([70, 67, 65, 1], output="identity")
        options |= {"optimizer": optimizer, "learning_rate": 1e-3, "l2": 0.01, "epochs": 2}
        return strate.train(network, X, y, **options).loss, network.store.values.tobytes()

    first = trained(X, y)
    with pytest.raises(strate.DivergenceError):
        trained(X[:200] * 1e30, y[:200], sample_weight=rng.random(200))
    gc.collect()  # the error's traceback holds the training
    assert all(trained(X, y) == first for _ in range(3))


@pytest.mark.parametrize("n_rows", [1, 5, 300])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e39])
def test_prediction_names_a_value_that_is_not_finite(n_rows, order, bad):
    network = strate.Network([75, 9, 3], activation="tanh")
    for column in (0, 40, 74):
        X = np.ones((n_rows, 75), order=order)
        expected = network.outputs(X)
        X[-1, column] = bad
        with pytest.raises(strate.DataError, match=f"at row {n_rows - 1}, column {column}:"):
            network.outputs(X)
        np.testing.assert_array_equal(network.outputs(np.ones_like(X)), expected)


@pytest.mark.parametrize("seed", range(20))
def test_shuffling_and_dropout_do_not_depend_on_threads(seed):
    rng = np.random.default_rng(seed)
    start = random_network(rng, "float32", WIDTHS)
    X, y = random_inputs(rng, 400, start.sizes[0]), random_targets(rng, start, 400)
    options = random_options(rng, 400) | {"dropout": 0.2 if start.activations else 0.0}
    results = set()
    for threads in (1, 2, 3, 7):
        network = start.copy()
        history = strate.train(network, X, y, threads=threads, validation=(X, y), **options)
        results.add((network.store.values.tobytes(), *history.loss, *history.validation_loss))
    assert len(results) == 1
