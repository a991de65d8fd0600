import os
import signal
import threading

import joblib
import numpy as np
import pytest

import strate

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(400, 4))
VALUES = INPUTS[:, 0] * INPUTS[:, 1]
X, Y, HELD_OUT = INPUTS[:300], VALUES[:300], (INPUTS[300:], VALUES[300:])
RATES = {"optimizer": "sgd", "learning_rate": [100, 0.05, 0.0001], "epochs": 10}


def network(**options):
    return strate.Network([4, 16, 1], **{"output": "identity", "seed": 7} | options)


def sweep(start=None, **options):
    return strate.sweep(start or network(), X, Y, **{"validation": HELD_OUT} | options)


def test_each_row_is_the_training_that_train_gives_and_the_network_is_untouched():
    start = network()
    result = sweep(start, **RATES)
    alone = network()
    assert (start.store.values == alone.store.values).all()
    strate.train(alone, X, Y, **RATES | {"learning_rate": 0.05})
    assert result.best is result[1]
    assert (result.best.network.store.values == alone.store.values).all()
    assert result.best.loss == pytest.approx(
        np.mean((alone.predict(HELD_OUT[0]) - HELD_OUT[1]) ** 2)
    )
    assert (result[0].diverged, result[0].history.epochs) == (True, 1)
    assert [line.split()[-1] for line in repr(result).splitlines()[2:]] == [
        "diverged",
        "best",
        "10",
    ]


def test_the_best_is_chosen_on_validation_data():
    assert sweep(validation=(HELD_OUT[0], -HELD_OUT[1]), **RATES).best.settings == {
        "learning_rate": 0.0001
    }


def test_classifiers_go_by_accuracy_unless_told_otherwise():
    data = INPUTS[:300], VALUES[:300] > 0
    noisy = INPUTS[300:], (VALUES[300:] > 0) ^ (np.arange(100) < 25)
    options = {"validation": noisy, "learning_rate": [1e-4, 0.05], "epochs": 50}
    by_accuracy = strate.sweep(network(output="sigmoid"), *data, **options)
    by_loss = strate.sweep(network(output="sigmoid"), *data, metric="loss", **options)
    assert by_accuracy.best is by_accuracy[1]
    assert by_loss.best is by_loss[0]


@pytest.mark.parametrize("backend", ["threading", "loky", "sequential"])
def test_results_do_not_depend_on_the_workers(backend):
    options = {"seed": [0, 1], "l2": [0, 0.01], "dropout": 0.1, "epochs": 3}
    with joblib.parallel_config(backend=backend):
        shared = sweep(n_jobs=2, **options)
    assert [(x.settings, x.loss) for x in shared] == [
        (x.settings, x.loss) for x in sweep(n_jobs=1, **options)
    ]


def test_joblib_s_configuration_is_honoured():
    def elsewhere(history, parent=os.getpid()):  # noqa: B008
        return os.getpid() != parent

    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert sweep(seed=[0, 1], callback=elsewhere)[0].history.stop_reason == "callback"
    threads = set()
    with joblib.parallel_config(n_jobs=1):
        sweep(seed=[0, 1], callback=lambda _: threads.add(threading.current_thread()))
    assert threads == {threading.main_thread()}


def test_widths_and_seeds_draw_new_networks():
    result = sweep(network(activation="tanh"), hidden=[(), 8, (4, 4)], seed=range(2), epochs=2)
    assert [x.network.sizes[1:-1] for x in result][::2] == [(), (8,), (4, 4)]
    alone = strate.Network([4, 8, 1], activation="tanh", output="identity", seed=1)
    assert strate.train(alone, X, Y, seed=1, epochs=2).loss == result[3].history.loss


def test_the_baseline_is_a_linear_model_trained_like_the_best():
    baseline = sweep(baseline=True, dropout=0.1, **RATES).baseline
    assert (baseline.network.sizes, baseline.history.settings.learning_rate) == ((4, 1), 0.05)
    assert baseline.loss == pytest.approx(np.var(HELD_OUT[1]), rel=0.2)


def test_no_best_when_all_diverge():
    result = sweep(optimizer="sgd", learning_rate=[100, 1000], baseline=True)
    assert (result.best, result.baseline, len(result)) == (None, None, 2)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_ends_the_whole_sweep_and_keeps_what_had_finished(n_jobs):
    first_is_back, once, seeds = threading.Event(), threading.Lock(), set()

    def press(history):
        seeds.add(history.settings.seed)
        if first_is_back.is_set() and once.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return history.settings.seed == 0

    with pytest.warns(strate.InterruptedWarning, match="after 1 of 20 runs"):
        result = sweep(
            seed=range(20),
            epochs=10**9,
            n_jobs=n_jobs,
            callback=press,
            on_trial=lambda _: first_is_back.set(),
        )
    assert result.interrupted
    assert [trial.settings for trial in result] == [{"seed": 0}]
    assert len(seeds) < 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learning_rate": 0.1}, "needs values to try"),
        ({"learning_rate": []}, "needs values to try"),
        ({"learning_rate": [0.1, -1]}, "above 0"),
        ({"rate": [0.1]}, "no option 'rate'"),
        ({"hidden": [8, 0]}, "layer size"),
        ({"seed": range(10**12)}, "the limit is"),
        ({"seed": [0], "validation": None}, "pass validation"),
        ({"seed": [0], "metric": "accuracy"}, "one of loss"),
        ({"seed": [0], "n_jobs": 0}, "n_jobs"),
    ],
)
def test_a_bad_option_is_refused_before_any_training(options, message):
    with pytest.raises(strate.SettingError, match=message):
        sweep(callback=lambda _: pytest.fail("it trained"), **options)
