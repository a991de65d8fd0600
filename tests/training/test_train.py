import os
import pickle
import signal
import threading
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits

import strate
from strate import DivergenceError, Network, SettingError
from strate.training.schedules import SCHEDULES

X, Y = load_digits(return_X_y=True)
X = X / 16


def trained(**options):
    network = Network([64, 24, 10], dtype="float64")
    history = strate.train(network, options.pop("X", X), options.pop("y", Y), **options)
    return network, history


def test_the_defaults_learn():
    network = Network([64, 64, 10])
    history = strate.train(network, X[::2], Y[::2], validation=(X[1::2], Y[1::2]))
    accuracy = (network.predict(X[1::2]) == Y[1::2]).mean()
    assert accuracy > 0.9
    assert history.validation_accuracy[-1] == accuracy
    assert history.validation_loss[-1] == pytest.approx(network.loss(X[1::2], Y[1::2]), rel=1e-5)
    assert (history.epochs, history.stop_reason) == (20, "completed")


def test_the_seed_decides_the_run():
    first, same, other = (trained(epochs=2, seed=seed)[1].loss for seed in (3, 3, 4))
    assert first == same != other


def test_each_epoch_visits_every_row_once_in_a_fair_order():
    # With one input per row and a step that fits it exactly, a row's weight counts its visits.
    network = Network([50, 1], output="identity", init="zeros", dtype="float64")
    options = {"optimizer": "sgd", "learning_rate": 1e-9, "batch_size": 1, "epochs": 3}
    strate.train(network, np.eye(50), np.ones(50), **options)
    np.testing.assert_allclose(network.weights[0] / 2e-9, 3, rtol=1e-5)

    # Here only each epoch's first update moves anything, so the weights count who came first.
    network = Network([5, 1], output="identity", init="zeros", dtype="float64")
    options |= {"epochs": 2000, "schedule": lambda done: round(done * 10_000) % 5 == 0}
    strate.train(network, np.eye(5), np.ones(5), **options)
    np.testing.assert_allclose(network.weights[0] / 2e-9, 400, atol=60)


def test_weights_are_repeats_and_zero_leaves_a_row_out():
    counts = np.random.default_rng(0).integers(0, 3, len(Y))
    weighted, _ = trained(sample_weight=counts, batch_size=None, epochs=3)
    repeated, _ = trained(X=X.repeat(counts, 0), y=Y.repeat(counts), batch_size=None, epochs=3)
    np.testing.assert_allclose(weighted.store.values, repeated.store.values, atol=1e-10)
    masked, _ = trained(sample_weight=counts > 0, epochs=2)
    dropped, _ = trained(X=X[counts > 0], y=Y[counts > 0], epochs=2)
    np.testing.assert_allclose(masked.store.values, dropped.store.values, atol=1e-10)


def test_dropout_silences_its_share_and_scales_the_rest():
    # One step moves an output weight by −2·rate·(prediction − target)·activation.
    weights = [np.ones((4000, 1)), np.zeros((1, 4000))]
    start = Network.from_parameters(weights, [np.zeros(4000), [0.0]], output="identity")
    options = {"optimizer": "sgd", "learning_rate": 0.5, "epochs": 1, "dropout": 0.2}
    seen = []
    for seed in (0, 1):
        network = start.copy()
        strate.train(network, [[1.0]], [1.0], seed=seed, **options)
        seen.append(network.weights[1][0])
    assert set(seen[0]) == {0, 1.25}
    assert (seen[0] == 0).mean() == pytest.approx(0.2, abs=0.02)
    assert ((seen[0] == 0) & (seen[1] == 0)).mean() == pytest.approx(0.04, abs=0.01)

    # The same units pass the gradient back.
    network = start.copy()
    network.weights[1][:] = 1e-6
    strate.train(network, [[1.0]], [1.0], **options)
    np.testing.assert_array_equal(network.weights[0][:, 0] == 1, seen[0] == 0)


@pytest.mark.parametrize("name", SCHEDULES)
def test_schedules_scale_the_rate(name):
    _, history = trained(schedule=name, learning_rate=0.01, epochs=4)
    assert history.learning_rate == pytest.approx([0.01 * SCHEDULES[name](i / 4) for i in range(4)])
    assert history.learning_rate[-1] < 0.003


def test_early_stopping_restores_the_best_epoch():
    noisy = np.where(np.arange(200) % 3, Y[:200], Y[200:400])
    options = {"X": X[:200], "y": noisy, "learning_rate": 0.02, "validation": (X[500:], Y[500:])}
    network, history = trained(epochs=500, patience=5, **options)
    assert history.stop_reason == "patience"
    assert history.epochs == history.best_epoch + 5 == np.argmin(history.validation_loss) + 6
    best, recorded = trained(epochs=history.best_epoch, **options)
    assert recorded.stop_reason == "completed"
    np.testing.assert_array_equal(network.store.values, best.store.values)


def test_a_callback_sees_the_network_and_can_edit_it_or_stop():
    network, seen = Network([64, 10], dtype="float64"), []

    def callback(history):
        seen.append(network.loss(X, Y))
        if history.epochs == 2:
            network.weights[0][:] = network.biases[0][:] = 0
        return history.epochs == 3

    history = strate.train(network, X, Y, batch_size=None, callback=callback)
    assert history.stop_reason == "callback"
    assert history.loss[1:] == pytest.approx([seen[0], np.log(10)])


@pytest.mark.parametrize(("dtype", "rate"), [("float32", 50), ("float64", 50), ("float64", 0.101)])
def test_divergence_is_raised_at_once_and_leaves_finite_weights(dtype, rate):
    network = Network([1, 1], output="identity", dtype=dtype)
    kept = [network.store.values.copy()]
    with pytest.raises(DivergenceError, match=f"rate {rate}.*Try a smaller") as caught:
        strate.train(
            network,
            np.full((64, 1), 3.0),
            np.ones(64),
            optimizer="sgd",
            learning_rate=rate,
            batch_size=1,
            epochs=100,
            callback=lambda _: kept.append(network.store.values.copy()),
        )
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.epoch == error.history.epochs == len(kept) == (1 if rate == 50 else 5)
    assert f"epoch {error.epoch} " in str(error)
    assert np.isfinite(network.store.values).all()
    if rate == 50:
        np.testing.assert_array_equal(network.store.values, kept[-1])


def test_a_spike_is_not_divergence():
    network = Network([64, 32, 1], output="identity")
    history = strate.train(network, X, Y / 9, learning_rate=1.0, batch_size=None, epochs=40)
    assert max(history.loss) > 1000 * history.loss[0]
    assert history.stop_reason == "completed"


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_within_an_epoch_and_keeps_the_model():
    # One epoch of this would take minutes: the rows are one row, repeated without a copy.
    network = Network([64, 1000, 1000, 10])
    inputs, labels = np.broadcast_to(X[0].astype("float32"), (2_000_000, 64)), np.zeros(2_000_000)
    before = network.loss(X[:1], [0])

    def press(done):  # a schedule is read just before the epoch starts
        if done == 0:
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        return 1

    with pytest.warns(strate.InterruptedWarning):
        history = strate.train(network, inputs, labels, schedule=press)
    assert (history.stop_reason, history.epochs) == ("interrupted", 0)
    assert network.loss(X[:1], [0]) < before


@pytest.mark.parametrize(("order", "batch_size"), [("C", 64), ("C", None), ("F", 64)])
def test_float32_input_is_not_copied(order, batch_size):
    inputs = np.asarray(np.tile(X.astype("float32"), (20, 4)), order=order)
    labels, network = np.tile(Y, 20), Network([256, 32, 10])
    expected = network.copy()
    strate.train(expected, np.ascontiguousarray(inputs), labels, batch_size=batch_size, epochs=1)
    tracemalloc.start()
    strate.train(network, inputs, labels, batch_size=batch_size, epochs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < inputs.nbytes / 8
    np.testing.assert_array_equal(network.store.values, expected.store.values)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": "rmsprop"}, "one of sgd, adam, adamw"),
        ({"learning_rate": 0}, "above 0"),
        ({"learning_rate": float("nan")}, "above 0"),
        ({"epochs": 0}, "1 or more"),
        ({"batch_size": 1.5}, "whole number"),
        ({"threads": -1}, "1 or more"),
        ({"dropout": 1}, "below 1"),
        ({"l2": -1}, "0 or more"),
        ({"momentum": 0.9}, "no effect with optimizer='adam'; it is for 'sgd'"),
        ({"weight_decay": 0.1}, "it is for 'adamw'"),
        ({"optimizer": "sgd", "nesterov": True}, "needs a momentum"),
        ({"patience": 3}, "validation="),
        ({"schedule": "steps"}, "cosine"),
        ({"schedule": lambda done: -1}, "0 or more"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(SettingError, match=message):
        trained(**options)


def test_small_numpy_integers_do_not_overflow_a_schedule():
    X, y = np.eye(6), np.arange(6) % 2
    ours, expected = (
        strate.train(strate.Network([6, 2]), X, y, epochs=epochs, batch_size=1, schedule="linear")
        for epochs in (np.uint8(60), 60)
    )
    assert ours.learning_rate == expected.learning_rate
