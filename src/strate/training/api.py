"""`strate.train`."""

from typing import Any

from numpy.typing import ArrayLike

from strate.arrays import Rows
from strate.atomic import PathLike
from strate.engine.threads import at_most
from strate.errors import SettingError
from strate.inputs import Examples, check_examples, check_validation_form
from strate.network import Network
from strate.training.checkpoint import Checkpoint
from strate.training.history import History
from strate.training.loop import Callback, Run
from strate.training.schedules import Schedule
from strate.training.settings import Settings, fresh_seed


def train(
    network: Network,
    X: Rows,
    y: ArrayLike,
    *,
    optimizer: str = Settings.optimizer,
    learning_rate: float | None = None,
    batch_size: int | None = Settings.batch_size,
    epochs: int = Settings.epochs,
    momentum: float = Settings.momentum,
    nesterov: bool = Settings.nesterov,
    beta1: float = Settings.beta1,
    beta2: float = Settings.beta2,
    epsilon: float = Settings.epsilon,
    weight_decay: float | None = None,
    schedule: str | Schedule | None = None,
    l2: float = Settings.l2,
    clip_norm: float | None = None,
    dropout: float = Settings.dropout,
    sample_weight: ArrayLike | None = None,
    validation: tuple[Any, ...] | None = None,
    patience: int | None = None,
    shuffle: bool = Settings.shuffle,
    seed: int | None = Settings.seed,
    precision: str | None = None,
    threads: int | None = None,
    callback: Callback | None = None,
    checkpoint: PathLike | None = None,
) -> History:
    """Train a network in place, and return the record of the run.

    Ctrl-C ends the run with a warning, and the network keeps what it has learnt.

    Args:
        X: One row per example, as an array or a sparse matrix. Nothing is scaled.
        y: Class indices for a softmax output; otherwise a column for each output unit.
        optimizer: "sgd", "adam" or "adamw".
        learning_rate: By default 0.1 for SGD, and 0.001 for the others.
        batch_size: Rows per update. None is the full batch.
        epochs: Passes over the data.
        momentum, nesterov: For SGD.
        beta1, beta2, epsilon: For Adam and AdamW.
        weight_decay: For AdamW, where it is 0.01 by default. Only weights decay.
        schedule: "linear", "cosine", "warmup_cosine", "exponential", or a function from the
            fraction of updates done to a multiple of the learning rate.
        l2: Adds `l2 * sum(W**2)` to the mean loss. Biases are free.
        clip_norm: Scales the whole gradient down, where need be, to this norm.
        dropout: The chance that a hidden unit is silenced, for each example.
        sample_weight: How much each row counts in the mean loss.
        validation: `(X, y)` or `(X, y, sample_weight)`, scored after each epoch.
        patience: Stop after this many epochs without a new lowest validation loss. However the
            run then ends, short of divergence, the network returns to its best epoch.
        shuffle: Visit the rows in a new order at each epoch.
        seed: Fixes the shuffles and the dropout. None draws a new one.
        precision: "bfloat16" rounds the operands of large products, which is quicker on a CPU that
            has instructions for it. Weights and sums stay in float32.
        threads: The most to use; by default the cores available. It never changes the result.
        callback: Called with the history after each epoch. Returning True stops the run.
        checkpoint: A file that keeps the run's progress. The same call again goes on from there,
            and ends with the same bits as an unbroken run.

    Raises:
        DivergenceError: The loss or the weights became non-finite, or the loss kept growing.
        DataError, SettingError: Before any training, for data or options that cannot be used,
            or for the checkpoint of another run.
    """
    if not isinstance(network, Network):
        raise SettingError(f"train takes a Network first; got {type(network).__name__}.")
    if callback is not None and not callable(callback):
        raise SettingError("callback must be a function that takes the history.")
    kept = Checkpoint.at(checkpoint)
    settings = Settings.of(
        optimizer=optimizer,
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        momentum=momentum,
        nesterov=nesterov,
        beta1=beta1,
        beta2=beta2,
        epsilon=epsilon,
        weight_decay=weight_decay,
        schedule=schedule,
        l2=l2,
        clip_norm=clip_norm,
        dropout=dropout,
        patience=patience,
        shuffle=shuffle,
        seed=kept.seed(fresh_seed()) if kept and seed is None else seed,
        precision=precision,
        threads=threads,
    )
    with at_most(threads):
        examples = check_examples(network.architecture, X, y, sample_weight)
        run = Run(network, examples, settings, check_validation(network, validation))
    return run.train(callback, kept)


def check_validation(network: Network, validation: tuple[Any, ...] | None) -> Examples | None:
    if validation is None:
        return None
    check_validation_form(validation)
    return check_examples(network.architecture, *validation, prefix="validation ")
