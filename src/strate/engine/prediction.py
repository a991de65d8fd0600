"""A network's prediction programs, built on first use and kept for the next call.

The rest of the engine is imported only then, so that importing Strate stays quick.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from strate.arrays import READ_IN_PLACE, Array, Rows
from strate.engine.threads import thread_count
from strate.parameters import Parameters

if TYPE_CHECKING:
    from strate.engine.inference import Inference, SmallInference

_BATCH_SIZES = 1, 32, 256, 512
#: Up to this many rows and multiply-adds, setting up and waking threads would take longer.
_FEW_ROWS, _LITTLE_WORK = 256, 16_000_000


class Predictor:
    """Safe to call from several threads: each takes an idle program, or builds one."""

    def __init__(self, store: Parameters) -> None:
        self._store = store
        self._n_inputs = store.architecture.sizes[0]
        self._few = max(1, min(_FEW_ROWS, _LITTLE_WORK // store.values.size))
        self._idle: dict[Any, Inference] = {}
        self._idle_small: dict[Any, SmallInference] = {}

    def quick_outputs(self, X: Any) -> Array | None:
        """The outputs if X, which may be unchecked, is a few rows that the engine can read."""
        if type(X) is not np.ndarray or X.ndim != 2:
            return None
        n_rows, n_columns = X.shape
        if n_columns != self._n_inputs or not 0 < n_rows <= self._few:
            return None
        key = X.dtype, 1 if n_rows == 1 else self._few
        if (program := self._idle_small.pop(key, None)) is None:
            if X.dtype not in READ_IN_PLACE:
                return None
            from strate.engine.inference import SmallInference

            program = SmallInference(self._store, X, key[1])
        outputs = program.outputs(X)
        self._idle_small[key] = program
        return outputs

    def outputs(
        self, X: Rows, threads: int | None, y: Array | None = None, losses: Array | None = None
    ) -> Array:
        """The outputs for checked inputs. Given checked targets, it fills `losses` too."""
        from strate.engine.inference import Inference
        from strate.engine.intake import Intake

        architecture, n_rows = self._store.architecture, X.shape[0]
        # A few sizes of program serve all sizes of input.
        batch_size = next((size for size in _BATCH_SIZES if n_rows <= size), _BATCH_SIZES[-1])
        key = Intake.of(X, architecture, training=False), batch_size, thread_count(threads)
        program = self._idle.pop(key, None) or Inference(self._store, *key)
        outputs = np.empty((n_rows, architecture.sizes[-1]), architecture.dtype)
        program.run(X, outputs, y, losses)
        self._idle[key] = program
        return outputs
