"""The course of the loss: up, level, or still on its way down."""

import math

import numpy as np

from strate.analysis.diagnosis.evidence import Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.analysis.diagnosis.scales import target_advice
from strate.arrays import is_sparse
from strate.display import counted
from strate.inputs import Examples
from strate.training.scoring import blank_loss

#: A loss is far above another at this multiple. With no record of the start, at the second.
FAR, FAR_BEYOND_DOUBT = 10, 1e4
#: A loss is level if training as long again would take less than this share of it.
LEVEL = 0.05
#: Above this, `Evidence.pull` is more than noise.
REAL_PULL = 8
_NEIGHBOURS_ROWS = 300


def diverged(run: Evidence) -> Finding | None:
    history, loss = run.history, run.fit.loss
    stopped = history is not None and history.stop_reason == "diverged"
    if not stopped and run.fit.skill > 0:
        return None
    blank = blank_loss(run.network, Examples(run.sample.X, run.sample.y, run.sample.shares))
    blank = max(blank, run.fit.constant_loss)
    if history is not None and stopped:
        last = history.loss[-1]
        fate = f"reached {last:.3g}" if math.isfinite(last) else "overflowed"
        message = f"The loss {fate} in epoch {history.epochs:,}, and training stopped."
    elif not math.isfinite(loss):
        message = "The loss is not a finite number."
    elif history is not None and loss > FAR * max(blank, min(history.loss)):
        message = f"The loss rose from {min(history.loss):.3g} to {loss:.3g}."
    elif loss > (FAR if run.rate_is_high else math.inf if history else FAR_BEYOND_DOUBT) * blank:
        message = f"The loss is {loss:.3g}, where weights of zero would give {blank:.3g}."
    else:
        return None
    advice = f"Try {run.calmer_rate()}. Or bound each step with clip_norm=1."
    return Finding("diverged", message, " ".join(filter(None, [target_advice(run), advice])))


def still_improving(run: Evidence) -> Finding | None:
    history, fit = run.history, run.fit
    if history is None or history.stop_reason == "patience":
        return None
    if fit.skill > 0.75 or fit.error < 0.2 * fit.constant_error:
        return None  # good enough that the length of the run was a choice
    fall = _prospect(history.loss) if history.epochs > 1 else 1 - fit.loss / history.loss[0]
    if len(history.validation_loss) > 1:
        fall = min(fall, _prospect(history.validation_loss))
    # What is left to gain must count beside what was gained, and be more than learning by heart.
    if not (fall > 2 * LEVEL and fall * (1 - fit.skill) > 0.25 * fit.skill):
        return None
    if not (run.pull > REAL_PULL or len(fit.losses) < 4 * REAL_PULL):
        return None
    span = _span(history.epochs)
    start, end = (
        (history.loss[-1 - span], history.loss[-1]) if span else (history.loss[0], fit.loss)
    )
    epochs = history.epochs * (5 if fit.skill > 0.3 else 20)
    return Finding(
        "still_improving",
        f"Training stopped at epoch {history.epochs:,} with the loss still falling: from "
        f"{start:.3g} to {end:.3g} in the last {counted(max(span, 1), 'epoch')}.",
        target_advice(run)
        or f"Train for longer, with epochs={epochs}. Or try {run.rate_times(3)}.",
    )


def plateau(run: Evidence) -> Finding | None:
    """A level loss is also how a good run on noisy data ends. It takes a sign that more is due."""
    history, fit = run.history, run.fit
    if run.crushed_by_penalty or fit.skill > 0.8:
        return None
    if history is None:
        level = "The gradient has all but gone"
        if not run.pull < 0.01:
            return None
    else:
        level = f"The loss has levelled off by epoch {history.epochs:,}"
        if history.epochs < 5 or abs(_prospect(history.loss)) > LEVEL:
            return None
        rates = np.array(history.learning_rate)
        idle = np.flatnonzero(rates > 0.01 * rates.max()).max(initial=0) + 1
        if run.pull > REAL_PULL and idle <= history.epochs / 2:
            return Finding(
                "plateau",
                f"{level}, at {fit.loss:.3g}: from epoch {idle + 1:,} on, the learning rate was "
                "under 1% of its peak.",
                "Keep the rate up for longer, with schedule='cosine'.",
            )
        barely_moved = 0 < np.ptp(history.loss) < 2 * LEVEL * history.loss[0]
        if run.pull > REAL_PULL and barely_moved and fit.skill < 0.1 and not run.rate_is_high:
            return Finding(
                "plateau",
                f"The loss has only gone from {history.loss[0]:.4g} to {history.loss[-1]:.4g} in "
                f"{history.epochs:,} epochs, although the gradient points a clear way down.",
                f"Try {run.bolder_rate()}.",
            )
    if not run.network.activations or not _learnable(run):
        return None
    if history is not None and history.settings.l2:
        cure = f"Weaken the penalty, with l2={history.settings.l2 / 10:.2g}."
    elif run.rate_is_high and history is not None and np.diff(history.loss[-10:]).max() > 0:
        cure = f"Try {run.calmer_rate()}."
    else:
        cure = "Start again from another seed, with wider hidden layers."
    return Finding(
        "plateau", f"{level}, at a loss of {fit.loss:.3g}, on data that allows far less.", cure
    )


def _prospect(losses: list[float]) -> float:
    """The share of the loss that would go in as many epochs again, at its latest pace."""
    span = _span(len(losses))
    recent = np.array(losses[-1 - span :])
    steps = np.arange(span + 1) - span / 2
    return float(-(steps @ recent) / (steps @ steps) * len(losses) / recent.mean())


def _span(epochs: int) -> int:
    return min(epochs - 1, math.ceil(epochs / 4))


def _learnable(run: Evidence) -> bool:
    """Whether the rows could be fitted far better: by heart, or by copying a neighbour."""
    step = -(-len(run.sample.y) // _NEIGHBOURS_ROWS)
    X, targets = run.sample.X[::step].astype(float), run.sample.targets[::step]
    products = (X @ X.T).toarray() if is_sparse(X) else X @ X.T
    lengths = products.diagonal()
    distances = lengths[:, None] + lengths - 2 * products
    np.fill_diagonal(distances, np.inf)
    disagreements = ((targets - targets[distances.argmin(axis=1)]) ** 2).sum(axis=1)
    if run.sample.whole and len(run.sample.y) <= min(run.network.n_parameters, 16):
        disagreements *= distances.min(axis=1) <= 1e-12 * lengths  # only equal rows must agree
    shares = run.sample.shares[::step]
    return bool(shares @ disagreements < 0.5 * shares @ (run.fit.residuals[::step] ** 2).sum(1))
