"""One jitted `lax.scan` per epoch. Compiling and placing the data are left out of the timing."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.adapters import Fit, Predict
from benchmarks.workloads import Data, Workload


def prepare(workload: Workload, data: Data, cores: int) -> Fit:
    jax.config.update("jax_enable_x64", workload.dtype == "float64")
    X, y, sizes = jnp.asarray(data.X), jnp.asarray(data.y), data.sizes(workload)
    optimizer = getattr(optax, workload.optimizer)(workload.learning_rate)
    activation = getattr(jax.nn, workload.activation)

    def logits(layers, a):
        for weights, biases in layers[:-1]:
            a = activation(a @ weights + biases)
        return a @ layers[-1][0] + layers[-1][1]

    def loss(layers, inputs, labels):
        return optax.softmax_cross_entropy_with_integer_labels(
            logits(layers, inputs), labels
        ).mean()

    @jax.jit
    def epoch(state, X, y, batches):
        def step(state, rows):
            layers, moments = state
            inputs, labels = (array.at[rows].get(mode="promise_in_bounds") for array in (X, y))
            value, gradients = jax.value_and_grad(loss)(layers, inputs, labels)
            updates, moments = optimizer.update(gradients, moments)
            return (optax.apply_updates(layers, updates), moments), value

        return jax.lax.scan(step, state, batches)

    def fit() -> Predict:
        rng, layers = np.random.default_rng(0), []
        for n_in, n_out in pairwise(sizes):
            weights = rng.uniform(-1, 1, (n_in, n_out)) * np.sqrt(6 / (n_in + n_out))
            layers.append((jnp.asarray(weights, X.dtype), jnp.zeros(n_out, X.dtype)))
        state = layers, optimizer.init(layers)
        used = len(X) - len(X) % workload.batch_size  # a scan cannot take a short last batch
        for _ in range(workload.epochs):
            batches = rng.permutation(len(X))[:used].reshape(-1, workload.batch_size)
            state, _ = epoch(state, X, y, batches)
        jax.block_until_ready(state)
        return lambda inputs: np.asarray(logits(state[0], inputs).argmax(1))

    return fit
