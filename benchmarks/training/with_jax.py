"""One jitted `lax.scan` per epoch. Compiling and placing the data are left out of the timing."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.training.adapter import Fit, Predict, padded_lists
from benchmarks.training.workloads import Data, Workload


def prepare(workload: Workload, data: Data, cores: int) -> Fit:
    jax.config.update("jax_enable_x64", workload.dtype == "float64")
    X, y, sizes = _placed(data.X), jnp.asarray(data.y), data.sizes(workload)
    optimizer = getattr(optax, workload.optimizer)(workload.learning_rate)
    activation = getattr(jax.nn, workload.activation)

    def logits(layers, inputs, key=None):
        (weights, biases), *later = layers
        if isinstance(inputs, tuple):
            z = jnp.einsum("rk,rku->ru", inputs[1], weights[inputs[0]]) + biases
        else:
            z = inputs @ weights + biases
        for index, (weights, biases) in enumerate(later):
            a = activation(z)
            if key is not None:
                chance = 1 - workload.dropout
                a *= jax.random.bernoulli(jax.random.fold_in(key, index), chance, a.shape) / chance
            z = a @ weights + biases
        return z

    def loss(layers, inputs, labels, key):
        z = logits(layers, inputs, key)
        return optax.softmax_cross_entropy_with_integer_labels(z, labels).mean()

    @jax.jit
    def epoch(state, X, y, batches):
        def step(state, rows):
            layers, moments = state
            inputs, labels = jax.tree.map(
                lambda array: array.at[rows].get(mode="promise_in_bounds"), (X, y)
            )
            key = jax.random.key(rows[0]) if workload.dropout else None
            value, gradients = jax.value_and_grad(loss)(layers, inputs, labels, key)
            updates, moments = optimizer.update(gradients, moments)
            return (optax.apply_updates(layers, updates), moments), value

        return jax.lax.scan(step, state, batches)

    def fit() -> Predict:
        rng, layers = np.random.default_rng(0), []
        for n_in, n_out in pairwise(sizes):
            weights = rng.uniform(-1, 1, (n_in, n_out)) * np.sqrt(6 / (n_in + n_out))
            layers.append((jnp.asarray(weights, workload.dtype), jnp.zeros(n_out, workload.dtype)))
        state = layers, optimizer.init(layers)
        used = len(y) - len(y) % workload.batch_size  # a scan cannot take a short last batch
        for _ in range(workload.epochs):
            batches = rng.permutation(len(y))[:used].reshape(-1, workload.batch_size)
            state, _ = epoch(state, X, y, batches)
        jax.block_until_ready(state)
        return lambda inputs: np.asarray(logits(state[0], _placed(inputs)).argmax(1))

    return fit


def _placed(X):
    return jax.tree.map(jnp.asarray, X if isinstance(X, np.ndarray) else padded_lists(X))
