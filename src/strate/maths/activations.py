"""Activation functions, each with its derivative."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strate.arrays import Array

LEAK = 0.01


def identity(z: Array) -> Array:
    return z


def identity_slope(z: Array) -> Array:
    return np.ones_like(z)


def sigmoid(z: Array) -> Array:
    small = np.exp(-np.abs(z))  # never overflows
    return np.asarray(np.where(z >= 0, 1, small) / (1 + small))


def sigmoid_slope(z: Array) -> Array:
    return np.asarray(sigmoid(z) * sigmoid(-z))


def tanh(z: Array) -> Array:
    return np.asarray(np.tanh(z))


def tanh_slope(z: Array) -> Array:
    return np.asarray(1 - tanh(z) ** 2)


def relu(z: Array) -> Array:
    return np.asarray(np.maximum(z, 0))


def relu_slope(z: Array) -> Array:
    return (z > 0).astype(z.dtype)


def leaky_relu(z: Array) -> Array:
    return np.where(z > 0, z, LEAK * z)


def leaky_relu_slope(z: Array) -> Array:
    return np.where(z > 0, 1, LEAK).astype(z.dtype)


def silu(z: Array) -> Array:
    return np.asarray(z * sigmoid(z))


def silu_slope(z: Array) -> Array:
    return np.asarray(sigmoid(z) + z * sigmoid_slope(z))


def step(z: Array) -> Array:
    return (z >= 0).astype(z.dtype)


def step_slope(z: Array) -> Array:
    return np.zeros_like(z)


class Activation(NamedTuple):
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    #: The initialiser that keeps a signal's size through this function.
    init: str


ACTIVATIONS = {
    "identity": Activation(identity, identity_slope, "xavier_uniform"),
    "sigmoid": Activation(sigmoid, sigmoid_slope, "xavier_uniform"),
    "tanh": Activation(tanh, tanh_slope, "xavier_uniform"),
    "relu": Activation(relu, relu_slope, "he_normal"),
    "leaky_relu": Activation(leaky_relu, leaky_relu_slope, "he_normal"),
    "silu": Activation(silu, silu_slope, "he_normal"),
    "step": Activation(step, step_slope, "xavier_uniform"),
}
