"""The course of the loss: up, level, or still on its way down."""

import math

import numpy as np

from strate.analysis.diagnosis.evidence import STRONG_PENALTY, Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.analysis.diagnosis.scales import target_advice
from strate.arrays import is_sparse
from strate.display import counted
from strate.inputs import Examples
from strate.training import History
from strate.training.scoring import blank_loss

#: A loss is far above another at this multiple. With no record of the start, at the second.
FAR, FAR_BEYOND_DOUBT = 10, 1e4
#: A loss is level if training as long again would take less than this share of it.
LEVEL = 0.1
#: Above this, `Evidence.pull` is more than noise.
REAL_PULL = 8
_TOO_FEW_TO_MEMORISE = 3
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
        fate = "became NaN" if math.isnan(last) else f"reached {last:.3g}"
        rate = history.learning_rate[-1]
        message = f"The loss {fate} in epoch {history.epochs:,}, with learning rate {rate:g}."
    elif not math.isfinite(loss):
        message = "The loss is not a finite number."
    elif history is not None and loss > FAR * max(blank, min(history.loss)):
        message = f"The loss rose from {min(history.loss):.3g} to {loss:.3g}."
    elif loss > (FAR if run.rate.high else math.inf if history else FAR_BEYOND_DOUBT) * blank:
        message = f"The loss is {loss:.3g}, where weights of zero would give {blank:.3g}."
    else:
        return None
    advice = f"Try {run.rate.smaller}. Or bound each step with clip_norm=1."
    return Finding("diverged", message, " ".join(filter(None, [target_advice(run), advice])))


def still_improving(run: Evidence) -> Finding | None:
    history, fit = run.history, run.fit
    if history is None or history.stop_reason == "patience":
        return None
    if fit.skill > 0.75 or fit.error < 0.2 * fit.constant_error:
        return None  # good enough that the length of the run was a choice
    # A lone epoch's mean loss is that of its middle, so the loss now gives a second point.
    losses = history.loss if history.epochs > 1 else [*history.loss, fit.loss]
    fall = _prospect(losses)
    if len(history.validation_loss) > 1:
        fall = min(fall, _prospect(history.validation_loss))
    worth_it = fall * (1 - fit.skill) > 0.35 * fit.skill or run.rate.low
    if not (fall > LEVEL and worth_it):
        return None
    # The loss also falls while rows are learnt by heart. Few rows cannot show a strong pull.
    if history.epochs > _TOO_FEW_TO_MEMORISE and not run.pull > min(
        REAL_PULL, len(fit.losses) / 40
    ):
        return None
    span = max(_span(history.epochs), 1)
    longer = f"epochs={history.epochs * (5 if fit.skill > 0.3 else 20)}"
    first, second = (run.rate.larger, longer) if run.rate.low else (longer, run.rate.larger)
    return Finding(
        "still_improving",
        f"Training stopped at epoch {history.epochs:,} with the loss still falling: from "
        f"{losses[-1 - span]:.3g} to {losses[-1]:.3g} over {counted(span, 'epoch')}.",
        target_advice(run) or f"Try {first}. Or try {second}.",
    )


def plateau(run: Evidence) -> Finding | None:
    """A level loss is also how a good run on noisy data ends. It takes a sign that more is due."""
    history = run.history
    if run.crushed_by_penalty or run.fit.skill > 0.8:
        return None
    if history is None:
        return _local_minimum(run, "The loss has almost no gradient") if run.pull < 0.01 else None
    if history.epochs < 5 or abs(_prospect(history.loss)) > LEVEL:
        return None
    level = f"The loss has levelled off by epoch {history.epochs:,}"
    return _idle_rate(run, history) or _local_minimum(run, level)


def _idle_rate(run: Evidence, history: History) -> Finding | None:
    rates = np.array(history.learning_rate)
    last_active = np.flatnonzero(rates > 0.01 * rates.max()).max(initial=0) + 1
    if last_active <= history.epochs / 2 and run.pull > REAL_PULL / 4:
        return Finding(
            "plateau",
            f"The loss is stuck at {run.fit.loss:.3g}: from epoch {last_active + 1:,} on, the "
            "learning rate was under 1% of its peak.",
            "Keep the rate up for longer, with schedule='cosine'.",
        )
    barely_moved = np.ptp(history.loss) < 2 * LEVEL * history.loss[0]
    if run.rate.low and barely_moved and run.fit.skill < 0.1:
        return Finding(
            "plateau",
            f"The loss has only gone from {history.loss[0]:.4g} to {history.loss[-1]:.4g} in "
            f"{history.epochs:,} epochs, with a learning rate far below the usual.",
            f"Try {run.rate.larger}.",
        )
    return None


def _local_minimum(run: Evidence, level: str) -> Finding | None:
    # A linear model has one minimum, so the best that it can do is no plateau.
    if set(run.network.activations) <= {"identity"} or not _learnable(run):
        return None
    history = run.history
    if rescale := target_advice(run):
        cure = rescale
    elif history is not None and history.settings.l2 >= STRONG_PENALTY / 10:
        cure = f"Weaken the penalty, with l2={history.settings.l2 / 10:.2g}."
    elif history is not None and run.rate.high and np.diff(history.loss[-10:]).max() > 0:
        cure = f"Try {run.rate.smaller}."
    else:
        cure = "Start again from another seed, with wider hidden layers."
    message = f"{level}: it is {run.fit.loss:.3g}, on data that could be fitted far better."
    return Finding("plateau", message, cure)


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
