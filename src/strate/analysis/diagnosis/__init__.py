"""`strate.diagnose`: what went wrong in a training, and what to try."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from strate.analysis.diagnosis import gradients, outcome, progress, scales, units
from strate.analysis.diagnosis.evidence import Evidence
from strate.analysis.diagnosis.findings import Finding, Findings
from strate.arrays import Rows
from strate.engine.blas import single_threaded_blas
from strate.errors import SettingError
from strate.inputs import check_validation_form
from strate.network import Network
from strate.training import History

__all__ = ["Finding", "Findings", "diagnose"]


def diagnose(
    network: Network,
    X: Rows,
    y: ArrayLike,
    *,
    history: History | None = None,
    validation: tuple[Any, ...] | None = None,
    sample_weight: ArrayLike | None = None,
    columns: Sequence[Any] | None = None,
) -> Findings:
    """What is wrong with a trained network: a list, with causes before their symptoms.

    It is empty when all is well. It reads a sample of the rows, the same one each time.

    Args:
        X, y, sample_weight: The training data, as the network was given it.
        history: What `train` returned, or the `history` of a `DivergenceError`.
        validation: `(X, y)` or `(X, y, sample_weight)`, not trained on, to reveal overfitting.
            By default the history's validation figures are used, if it has any.
        columns: Names for the inputs. By default a data frame's own, or else numbers from 0.
    """
    if not isinstance(network, Network):
        raise SettingError(f"diagnose takes a Network first; got {type(network).__name__}.")
    if history is not None and not isinstance(history, History):
        raise SettingError(f"history must be what train returned; got {type(history).__name__}.")
    if validation is not None:
        check_validation_form(validation)
    if columns is not None and len(columns) != network.sizes[0]:
        raise SettingError(f"columns must name {network.sizes[0]} inputs; got {len(columns)}.")
    names = getattr(X, "columns", None) if columns is None else columns
    # A broken network overflows, and that is evidence too.
    with np.errstate(all="ignore"), single_threaded_blas():
        evidence = Evidence(network, (X, y, sample_weight), validation, history)
        return Findings(filter(None, _examine(evidence, names)))


def _examine(run: Evidence, names: Sequence[Any] | None) -> Iterator[Finding | None]:
    """A fault makes other checks fire too. Those are left out where their advice would mislead."""
    yield (unscaled := scales.unscaled_input(run, names))
    if diverged := progress.diverged(run):
        # Any divergence leaves large weights behind. They are the cause only if nothing else is.
        if not (unscaled or scales.target_advice(run) or run.rate.excess > 3):
            yield gradients.exploding_gradient(run)
        yield diverged
        yield units.dead_units(run) if run.rate.high else None
        return
    inside = [units.symmetric_units(run)]
    if not inside[0] and not run.crushed_by_penalty:
        inside = [units.dead_units(run), units.saturated_units(run)]
        if not inside[0] and not (unscaled and inside[1]):
            inside += [gradients.exploding_gradient(run), gradients.vanishing_gradient(run)]
    yield from inside
    yield (collapse := units.affine_collapse(run))
    yield (overfitting := outcome.overfitting(run))
    if run.fit.solved:
        return
    cause = unscaled or next(filter(None, inside), None)
    if not cause and not overfitting:
        yield (cause := progress.still_improving(run) or progress.plateau(run))
    yield outcome.no_better_than_constant(run, explained=bool(cause or collapse))
