import math
import pickle
import random

import numpy as np
import pytest
import scipy.sparse

import strate
from benchmarks.diagnosis.advice import mend
from benchmarks.diagnosis.cases import cases
from benchmarks.diagnosis.runs import is_sound, run

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])


def codes(network, X, y, **more):
    return [finding.code for finding in strate.diagnose(network, X, y, **more)]


def trained(network, X, y, **settings):
    try:
        return strate.train(network, X, y, **settings)
    except strate.DivergenceError as error:
        return error.history


def problem(output, rows=600):
    """Inputs, noisy targets for this output, and the number of output units."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    signal = X[:, :2] + 0.5 * X[:, 2:] ** 2 + 0.4 * rng.normal(size=(rows, 2))
    targets = {
        "softmax": signal.argmax(axis=1),
        "sigmoid": signal > 0.5,
        "identity": signal,
        "exp": rng.poisson(np.exp(np.tanh(signal) + 1)),
    }
    return X, targets[output], 2


def test_the_labelled_runs_are_named_and_mended():
    runs = [case for seed in (0, 1) for case in cases(seed, real=("digits", "breast_cancer"))]
    judged = [(case, run(case.data, case.seed, **case.options)) for case in runs]
    broken = [(case, x) for case, x in judged if case.fault and not is_sound(x, case)]
    healthy = [x for case, x in judged if not case.fault and is_sound(x, case)]
    named = [case.fault in [each.code for each in x.findings] for case, x in broken]
    assert len(broken) + len(healthy) >= 60
    assert len({case.fault for case, _ in broken}) >= 11
    assert np.mean(named) >= 0.95
    assert np.mean([bool(x.findings) for x in healthy]) <= 0.05
    mendable = [(case, x) for case, x in broken if "shuffled" not in case.options]
    assert np.mean([is_sound(mend(case, x), case) for case, x in mendable]) >= 0.85


@pytest.mark.parametrize("seed", range(12))
def test_of_the_course_s_xor_runs_only_seed_9_is_on_a_plateau(seed):
    draw = random.Random(seed).uniform
    hidden = [[draw(-math.sqrt(1.5), math.sqrt(1.5)) for _ in range(2)] for _ in range(2)]
    last = [[draw(-math.sqrt(2), math.sqrt(2)) for _ in range(2)]]
    network = strate.Network.from_parameters([hidden, last], [[0, 0], [0]], activation="sigmoid")
    history = trained(network, *XOR, optimizer="sgd", learning_rate=1, epochs=5_000)
    expected = ["plateau"] * (seed == 9)
    assert codes(network, *XOR, history=history) == codes(network, *XOR) == expected


@pytest.mark.parametrize("output", ["softmax", "sigmoid", "identity", "exp"])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.coo_matrix])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, []),
        ({"layer_norm": True, "residual": True}, []),
        ({"init": "zeros"}, ["symmetric_units", "no_better_than_constant"]),
        ({"activation": "identity"}, ["affine_collapse"]),
    ],
)
def test_every_output_input_and_kind_of_network(output, form, options, expected):
    X, y, n_outputs = problem(output)
    network = strate.Network([4, 16, 16, n_outputs], output=output, **options)
    history = trained(network, form(X), y, learning_rate=0.005, epochs=40)
    assert codes(network, form(X), y, history=history) == expected
    assert codes(network, form(X), y) == expected


def test_dead_units_are_counted():
    X, y, _ = problem("softmax")
    network = strate.Network([4, 16, 2])
    network.biases[0][:15] = -100
    assert "15 of the 16 relu units of layer 1" in strate.diagnose(network, X, y)[0].message


@pytest.mark.parametrize(
    ("factor", "code"), [(0.1, "vanishing_gradient"), (4, "exploding_gradient")]
)
def test_gradients_are_checked_in_large_networks_too(factor, code):
    network = strate.Network([4, *[300] * 5, 2])
    network.weights[:] = [factor * weights for weights in network.weights]
    assert code in codes(network, *problem("softmax")[:2])


def test_an_unscaled_column_is_named_and_stays_text():
    X, y, _ = problem("softmax")
    X[:, 2] *= 1e5
    network = strate.Network([4, 8, 2])
    assert "Column 2 " in strate.diagnose(network, X, y)[0].message
    findings = strate.diagnose(network, X, y, columns=["a", "b", "<price>", "d"])
    assert "'<price>'" in str(findings)
    assert "&lt;price&gt;" in findings._repr_html_()
    assert pickle.loads(pickle.dumps(findings)) == findings


@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_a_class_of_one_row_in_500_is_no_fault(output):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 4))
    y = (X[:, 0] + rng.normal(size=len(X)) > 4.1).astype(int)
    network = strate.Network([4, 16, 1 + (output == "softmax")])
    history = trained(network, X, y, epochs=5, learning_rate=0.003)
    assert codes(network, X, y, history=history) == []


def test_overfitting_is_seen_in_the_history_or_in_given_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 20)), rng.integers(2, size=400)
    network, seen, unseen = strate.Network([20, 64, 2]), (X[:200], y[:200]), (X[200:], y[200:])
    history = trained(network, *seen, validation=unseen, epochs=200)
    assert codes(network, *seen) == []
    assert codes(network, *seen, history=history) == ["overfitting"]
    assert codes(network, *seen, validation=unseen) == ["overfitting"]


def test_rows_of_no_weight_count_for_nothing():
    X, y, _ = problem("identity")
    y[300:] = 1e3
    weights = np.arange(600) < 300
    network = strate.Network([4, 16, 2], output="identity")
    trained(network, X, y, sample_weight=weights, learning_rate=0.01)
    assert codes(network, X, y, sample_weight=weights) == []
    assert codes(network, X, y) == ["no_better_than_constant"]


def test_targets_like_prices_are_pointed_at():
    X, y, _ = problem("identity")
    network = strate.Network([4, 16, 2], output="identity")
    history = trained(network, X, y * 1e4 + 3e5)
    findings = strate.diagnose(network, X, y * 1e4 + 3e5, history=history)
    assert findings[0].advice.startswith("Standardise the targets")


def test_odd_networks_and_data_are_examined_without_a_crash():
    poisoned = strate.Network([2, 4, 4, 2])
    poisoned.weights[0][0, 0] = np.nan
    assert "diverged" in codes(poisoned, *XOR)
    gates = strate.Network.from_parameters(
        [[[1, 1], [-1, -1]], [[20, 20]]], [[-0.5, 1.5], [-30]], activation="step"
    )
    assert codes(gates, *XOR, history=strate.History()) == []
    assert codes(strate.Network([2, 2]), XOR[0][:1], [0]) == []
    assert "no_better_than_constant" in codes(strate.Network([2, 3, 3, 2]), 0 * XOR[0], XOR[1])


def test_the_network_is_left_alone_and_the_answer_repeats():
    X, y, _ = problem("softmax", rows=5_000)
    network = strate.Network([4, *[8] * 6, 2], activation="sigmoid")
    before = network.store.values.copy()
    assert strate.diagnose(network, X, y) == strate.diagnose(network, X, y) != []
    assert (network.store.values == before).all()


@pytest.mark.parametrize(
    ("X", "y", "more", "message"),
    [
        (np.zeros((4, 3)), XOR[1], {}, "3 columns"),
        (XOR[0], [0, 1], {}, "must have 4 rows"),
        (np.zeros((0, 2)), [], {}, "empty"),
        (np.zeros((5_000, 2)), np.arange(5_000) // 2_000, {}, "at row 4000"),
        (*XOR, {"history": [0.5]}, "what train returned"),
        (*XOR, {"validation": XOR[0]}, "validation must be"),
        (*XOR, {"columns": ["a"]}, "must name 2"),
    ],
)
def test_bad_input_is_refused_by_name(X, y, more, message):
    with pytest.raises(strate.StrateError, match=message):
        strate.diagnose(strate.Network([2, 2]), X, y, **more)


@pytest.mark.parametrize("bad", [-1, 0.5, 3, np.nan, np.inf])
def test_one_bad_label_among_many_rows_is_named(bad):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30_000, 4)), rng.integers(3, size=30_000).astype(float)
    y[12_345] = bad
    with pytest.raises(strate.DataError, match="at row 12345"):
        strate.diagnose(strate.Network([4, 5, 3], output="softmax"), X, y)
