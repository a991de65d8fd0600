"""Bad data is refused by name, and before any kernel runs."""

import numpy as np
import pytest
from scipy import sparse

import strate

X, Y = np.ones((5, 3)), np.array([0, 1, 2, 1, 0])


def with_value(array, place, value, dtype=float):
    array = array.astype(dtype)
    array[place] = value
    return array


def broken_csr(part, place, value):
    matrix = sparse.csr_array(X)
    getattr(matrix, part)[place] = value
    return matrix


@pytest.fixture(autouse=True)
def no_kernels(monkeypatch):
    monkeypatch.delattr("strate.engine.program.Program.run")


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (np.ones((5, 4)), "4 columns; the network takes 3"),
        (np.ones(3), r"two dimensions.*reshape\(-1, 3\)"),
        (np.ones((0, 3)), "empty"),
        ([], "empty"),
        (None, "array of real numbers"),
        ([[1, 2, 3], [4, 5]], "one length"),
        (X + 1j, "complex"),
        (with_value(X, (3, 1), np.nan), "NaN at row 3, column 1"),
        (with_value(X, (0, 2), -np.inf, "float16"), "infinity at row 0, column 2"),
        (with_value(X, (4, 0), 1e300), r"1e\+300 at row 4, column 0.*float32"),
        (with_value(X, (2, 2), "red", object), "'red' at row 2, column 2"),
        (np.ma.masked_equal(X, 1), "masked"),
        (with_value(np.ones((900_000, 3)), (876_543, 2), np.nan, "float32"), "row 876543"),
        (sparse.coo_array(with_value(X, (3, 1), np.nan)), "NaN at row 3, column 1"),
        (broken_csr("indices", 4, 99), "not a valid sparse matrix"),
        (broken_csr("indices", 4, -1), "not a valid sparse matrix"),
        (broken_csr("indptr", 2, 1000), "not a valid sparse matrix"),
    ],
)
def test_bad_inputs(inputs, message, monkeypatch):
    network = strate.Network([3, 3])
    with pytest.raises(strate.DataError, match=message):
        strate.train(network, inputs, Y)
    with pytest.raises(strate.DataError, match=message):
        strate.train(network, X, Y, validation=(inputs, Y))
    if type(inputs) is np.ndarray and inputs.dtype.kind == "f" and "row " in message:
        monkeypatch.undo()  # prediction finds values that are not finite as it reads them
    with pytest.raises(strate.DataError, match=message):
        network.predict(inputs)


@pytest.mark.parametrize(
    ("output", "y", "message"),
    [
        ("softmax", Y[:4], "must have 5 rows"),
        ("softmax", with_value(Y, 1, 3, int), "3 at row 1.*0 to 2"),
        ("softmax", with_value(Y, 1, -1, int), "-1 at row 1"),
        ("softmax", with_value(Y, 1, 2**32, int), "at row 1"),
        ("softmax", with_value(Y, 2, 0.5), "0.5 at row 2"),
        ("softmax", with_value(Y, 2, np.nan), "NaN at row 2"),
        ("softmax", np.eye(3)[Y], "argmax"),
        ("softmax", list("abcab"), "'a' at row 0"),
        ("identity", Y, "one column per output unit"),
        ("sigmoid", -X, "from 0 to 1"),
        ("exp", -X, "cannot be negative"),
    ],
)
def test_bad_targets(output, y, message):
    with pytest.raises(strate.DataError, match=message):
        strate.train(strate.Network([3, 3], output=output), X, y)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 1], "shape"), ([1, -1, 1, 1, 1], "negative"), ([0] * 5, "zero"), ([np.inf] * 5, "inf")],
)
def test_bad_weights(weights, message):
    with pytest.raises(strate.DataError, match=message):
        strate.train(strate.Network([3, 3]), X, Y, sample_weight=weights)


def test_a_network_that_is_not_finite():
    network = strate.Network([3, 3])
    network.weights[0][1, 2] = np.nan
    with pytest.raises(strate.DataError, match="network contains NaN"):
        strate.train(network, X, Y)
