"""SciPy's L-BFGS-B on the engine's gradient."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from strate.arrays import Array
from strate.engine.blas import single_threaded_blas
from strate.errors import DivergenceError, InterruptedWarning
from strate.parameters import Parameters
from strate.training.divergence import non_finite
from strate.training.loop import Callback, Run


class Outcome(NamedTuple):
    loss: float
    #: Why the search ended short of its tolerance, if it did.
    shortfall: str | None


def minimise(run: Run, tol: float, max_evaluations: int, callback: Callback | None) -> Outcome:
    """Train the run's network in place. Its history gets a loss for each iteration.

    The run must have one batch, and a step whose method is "none".
    """
    store, trainer, history = run.network.store, run.trainer, run.history
    slopes = Parameters(store.architecture).arrays()
    # Each array in the order that it lies in memory.
    arrays, gradients = ([array.T for array in group] for group in (store.arrays(), slopes))
    ends = np.cumsum([array.size for array in arrays]).tolist()
    n_weights = ends[len(store.layers) - 1]
    run.arrange(0)

    def place(point: Array) -> None:
        with np.errstate(over="ignore"):
            for array, end in zip(arrays, ends, strict=True):
                array[...] = point[end - array.size : end].reshape(array.shape)

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        place(point)
        trainer.refresh()
        trainer.run_epoch()
        trainer.write_gradient(slopes)
        gradient = np.concatenate(gradients, axis=None, dtype=np.float64)
        gradient[:n_weights] += run.penalties[0] * point[:n_weights]
        return run.epoch_loss(), gradient

    def note(intermediate_result: Any) -> None:
        reached[:] = intermediate_result.x
        history.loss.append(float(intermediate_result.fun))
        if callback is not None:
            callback(history)

    reached = np.concatenate(arrays, axis=None, dtype=np.float64)
    limits = {"maxiter": run.settings.epochs, "maxfun": max_evaluations, "gtol": tol}
    search = {"method": "L-BFGS-B", "jac": True, "callback": note, "options": limits}
    try:
        with single_threaded_blas():
            result = minimize(loss_and_gradient, reached, **search)
    except KeyboardInterrupt:
        place(reached)
        history.stop_reason = "interrupted"
        message = f"Interrupted in iteration {history.epochs + 1}; the model keeps what it learnt."
        warnings.warn(message, InterruptedWarning, stacklevel=3)
        return Outcome(history.loss[-1] if history.loss else math.nan, None)
    # After a failed line search, SciPy reports the loss of the step that it rejected.
    loss, gradient = loss_and_gradient(result.x)
    if not (math.isfinite(loss) and np.isfinite(gradient).all()):
        history.stop_reason = "diverged"
        message = f"L-BFGS diverged: {non_finite(loss)}. {run.advice(overflowed=True)}"
        raise DivergenceError(message, history, history.epochs + 1, math.nan)
    return Outcome(loss, None if result.success else str(result.message))
