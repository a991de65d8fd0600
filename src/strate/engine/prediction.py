"""A network's prediction programs, built on first use and kept for the next call."""

from typing import TYPE_CHECKING, Any

import numpy as np

from strate.arrays import Array, Rows
from strate.engine.threads import thread_count
from strate.parameters import Parameters

if TYPE_CHECKING:
    from strate.engine.inference import Inference


class Predictor:
    """Safe to call from several threads: each takes an idle program, or builds one."""

    def __init__(self, store: Parameters) -> None:
        self._store = store
        self._idle: dict[Any, Inference] = {}

    def outputs(
        self, X: Rows, threads: int | None, y: Array | None = None, losses: Array | None = None
    ) -> Array:
        """The outputs for checked inputs. Given checked targets, it fills `losses` too."""
        from strate.engine import inference, layout  # these import Numba, which takes a while

        architecture, n_rows = self._store.architecture, X.shape[0]
        # A few sizes of program serve all sizes of input.
        batch_size = 1 if n_rows == 1 else 32 if n_rows <= 32 else layout.MAX_CHUNK
        threads = 1 if n_rows == 1 and threads is None else thread_count(threads)
        key = layout.Intake.of(X, architecture, training=False), batch_size, threads
        program = self._idle.pop(key, None) or inference.Inference(self._store, *key)
        outputs = np.empty((n_rows, architecture.sizes[-1]), architecture.dtype)
        program.run(X, outputs, y, losses)
        self._idle[key] = program
        return outputs
