"""What the network came to: nothing learnt, or the training rows learnt by heart."""

import math

from strate.analysis.diagnosis.evidence import STRONG_PENALTY, Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.analysis.diagnosis.scales import target_advice

#: Less skill than this is none.
NO_SKILL = 0.02
#: Up to this much can come from fitting noise, so held-out rows have the last word.
SKILL_BY_CHANCE = 0.2
#: Gaps between training and validation that count: in accuracy, and in skill.
ACCURACY_GAP, SKILL_GAP = 0.15, 0.4
STILL_USEFUL = 0.8


def no_better_than_constant(run: Evidence, *, explained: bool) -> Finding | None:
    fit, history, held_out = run.fit, run.history, run.held_out
    doubt = 0 if run.sample.whole else run.sample.noise(fit.losses - fit.constant_losses)

    def is_no_better(loss: float, error: float) -> bool:
        # A classifier can be right more often than a constant, and only too sure of itself.
        more_often_right = error < 0.8 * fit.constant_error
        return loss >= (1 - NO_SKILL) * fit.constant_loss and not more_often_right

    if run.crushed_by_penalty or is_no_better(fit.loss - doubt, fit.error):
        loss, error, rows = fit.loss, fit.error, ""
    elif held_out and fit.skill < SKILL_BY_CHANCE and is_no_better(held_out.loss, held_out.error):
        loss, error, rows = held_out.loss, held_out.error, " on held-out rows"
    else:
        return None
    if fit.classifies:
        message = (
            f"The accuracy{rows} is {1 - error:.3f} and the loss {loss:.3g}; one answer for "
            f"every row gives {1 - fit.constant_error:.3f} and {fit.constant_loss:.3g}."
        )
    else:
        message = (
            f"The loss{rows} is {loss:.3g}; predicting the mean gives {fit.constant_loss:.3g}."
        )
    if cure := target_advice(run) or ("Mend the other findings first." if explained else None):
        return Finding("no_better_than_constant", message, cure)
    if history is not None and history.settings.l2 >= STRONG_PENALTY:
        cure = weaker_penalty(history.settings.l2)
    elif not run.network.activations:
        cure = "Add a hidden layer."
    elif run.rate.high:
        cure = f"Try {run.rate.smaller}."
    else:
        cure = f"Train for longer, or with {run.rate.larger}."
    check = "If that fails, check that each target belongs to its row and depends on the inputs."
    return Finding("no_better_than_constant", message, f"{cure} {check}")


def overfitting(run: Evidence) -> Finding | None:
    fit, history = run.fit, run.history
    if run.held_out is None:
        return None
    loss, error, loss_doubt, error_doubt = run.held_out
    if not run.sample.whole:
        loss_doubt = math.hypot(loss_doubt, run.sample.noise(fit.losses))
    if not loss - loss_doubt > max(1.5 * fit.loss, fit.loss + SKILL_GAP * fit.constant_loss):
        return None
    stopped_early = history is not None and history.settings.patience is not None
    if stopped_early and loss < STILL_USEFUL * fit.constant_loss:
        return None  # the best epoch was kept, and it did learn something
    if fit.classifies:
        # With a rare class, all the accuracy that there is to gain may be less than the usual gap.
        if error - error_doubt - fit.error < min(ACCURACY_GAP, 0.9 * fit.constant_error):
            return None
        message = f"The accuracy is {1 - fit.error:.3f} on training rows, but {1 - error:.3f}"
    elif fit.skill > SKILL_GAP:
        message = f"The loss is {fit.loss:.3g} on training rows, but {loss:.3g}"
    else:
        return None
    message += " on held-out rows."
    if history is not None and history.best_epoch and history.best_epoch < history.epochs:
        message += f" The validation loss was lowest at epoch {history.best_epoch:,}."
    penalty = f"l2={max(0.01, 10 * history.settings.l2) if history else 0.01:.2g}"
    if stopped_early:
        cure = f"Try a penalty, such as {penalty}."
    else:
        cure = f"Keep the best validation epoch, with patience=10. Or try a penalty, {penalty}."
    return Finding("overfitting", message, f"{cure} More rows or fewer units help too.")


def weaker_penalty(l2: float) -> str:
    return f"Weaken the penalty, with l2={min(l2 / 100, 1e-3):.2g}."
