"""Random problems, and a NumPy trainer on the textbook pass to hold the engine to."""

import numpy as np

from strate import Network

SMOOTH = ["identity", "sigmoid", "tanh", "silu"]
TRAINABLE = [*SMOOTH, "relu", "leaky_relu"]
OUTPUTS = ["identity", "sigmoid", "softmax", "exp"]


def random_network(rng, dtype, widths, activations=TRAINABLE):
    hidden = [int(rng.choice(widths)) for _ in range(rng.integers(0, 4))]
    residual = len(hidden) > 1 and rng.random() < 0.4
    if residual:
        hidden[1:] = [hidden[0]] * (len(hidden) - 1) if rng.random() < 0.7 else hidden[:-1][:1]
    n_outputs = int(rng.choice([1, 2, 3, 10, 17, 37]))
    network = Network(
        [int(rng.choice(widths)), *hidden, n_outputs],
        activation=[str(rng.choice(activations)) for _ in hidden],
        output=str(rng.choice([name for name in OUTPUTS if n_outputs > 1 or name != "softmax"])),
        init="xavier_normal",
        layer_norm=min(hidden, default=0) > 4 and rng.random() < 0.4,
        residual=residual,
        seed=int(rng.integers(1000)),
        dtype=dtype,
    )
    for array in [*network.biases, *network.gains, *network.shifts]:
        array += rng.normal(0, 0.2, array.shape)
    network.weights[-1] *= 0.3
    return network


def random_targets(rng, network, n_rows):
    shape = n_rows, network.sizes[-1]
    return {
        "identity": rng.normal(size=shape),
        "sigmoid": rng.integers(0, 2, shape),
        "softmax": rng.integers(0, shape[1], n_rows),
        "exp": rng.poisson(1.5, shape),
    }[network.output]


def in_float64(network):
    def wide(arrays):
        return [array.astype(float) for array in arrays]

    return Network.from_parameters(
        wide(network.weights),
        wide(network.biases),
        gains=wide(network.gains) or None,
        shifts=wide(network.shifts) or None,
        activation=network.activations,
        output=network.output,
        residual=network.residual,
    )


def textbook_training(
    network,
    X,
    y,
    *,
    optimizer,
    learning_rate,
    batch_size,
    epochs,
    momentum=0.0,
    nesterov=False,
    epsilon=1e-8,
    weight_decay=0.0,
    l2=0.0,
    clip_norm=None,
    schedule=None,
    sample_weight=None,
):
    """Train in place with the rows in order, and return the loss of each epoch."""
    n = X.shape[0]
    weights = np.ones(n) if sample_weight is None else sample_weight / np.mean(sample_weight)
    batches = [slice(start, start + (batch_size or n)) for start in range(0, n, batch_size or n)]
    first, second = ([np.zeros_like(p) for p in network.parameters] for _ in range(2))
    losses = np.zeros(epochs)
    for t in range(epochs * len(batches)):
        rows = batches[t % len(batches)]
        rate = learning_rate * (schedule(t / (epochs * len(batches))) if schedule else 1)
        heft = weights[rows].mean()
        found = network.gradients(X[rows], y[rows], l2=l2 / heft, sample_weight=weights[rows])
        losses[t // len(batches)] += found.loss * weights[rows].sum() / n
        gradients = [heft * g for g in found.parameters]
        if clip_norm:
            norm = np.sqrt(sum((g**2).sum() for g in gradients))
            gradients = [g * clip_norm / max(norm, clip_norm) for g in gradients]
        for p, g, m, v in zip(network.parameters, gradients, first, second, strict=True):
            if optimizer == "sgd":
                m[...] = momentum * m - rate * g
                p += momentum * m - rate * g if nesterov else m
                continue
            m += 0.1 * (g - m)
            v += 0.001 * (g * g - v)
            if p.ndim == 2:
                p -= rate * weight_decay * p
            p -= rate * m / (1 - 0.9 ** (t + 1)) / (np.sqrt(v / (1 - 0.999 ** (t + 1))) + epsilon)
    return losses
