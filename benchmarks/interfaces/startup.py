"""A new process, with the cache warm: to a trained network, and to the command's help."""

from benchmarks.contest import Job, Task
from benchmarks.interfaces.processes import python

JOBS = {"first-network": Job(("Strate", "JAX", "scikit-learn")), "help": Job(("Strate",))}

_DATA = """
import numpy as np
X = np.random.default_rng(0).standard_normal((300, 5), np.float32)
y = (X[:, 0] * X[:, 1] > 0).astype(int)
"""
_PROGRAMS = {
    "Strate": """
import strate
strate.train(strate.Network([5, 24, 2], output="softmax"), X, y, epochs=20)
""",
    # One gradient, and no training.
    "JAX": """
import jax
def loss(weights):
    logits = jax.nn.relu(X @ weights[0]) @ weights[1]
    return -(jax.nn.log_softmax(logits) * np.eye(2)[y]).mean()
weights = [np.full(shape, 0.1, np.float32) for shape in [(5, 24), (24, 2)]]
jax.block_until_ready(jax.jit(jax.grad(loss))(weights))
""",
    "scikit-learn": """
from sklearn.neural_network import MLPClassifier
MLPClassifier(24, max_iter=20).fit(X, y)
""",
}


def prepare(name: str, library: str, cores: int) -> Task:
    arguments = ("-m", "strate", "--help") if name == "help" else ("-c", _DATA + _PROGRAMS[library])
    return lambda: python(*arguments)
