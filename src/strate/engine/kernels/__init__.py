"""The compiled code. Each kernel sits under the struct that holds its operands.

A *stage* `(operands, round, block)` computes one block of its result; a program is a list of
stages. A *finisher* has the same signature, but the block comes with values: it is called on
each block of a matrix product while that block is still in the first-level cache.
"""

# All are compiled together, so that no later network or option has to wait for the compiler.
from strate.engine.kernels import (  # noqa: F401
    activations,
    batches,
    curves,
    epochs,
    interpreter,
    marks,
    normalisation,
    optimisers,
    outputs,
    perceptron,
    products,
    sparse,
    tiles,
)
