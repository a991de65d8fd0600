"""What the network came to: nothing learnt, or the training rows learnt by heart."""

import math

from strate.analysis.diagnosis.evidence import STRONG_PENALTY, Evidence
from strate.analysis.diagnosis.findings import Finding
from strate.analysis.diagnosis.fit import Fit
from strate.analysis.diagnosis.scales import target_advice

#: Less skill than this is none.
NO_SKILL = 0.02
#: Gaps between training and validation that count: in accuracy, and in skill.
ACCURACY_GAP, SKILL_GAP = 0.15, 0.3


def no_better_than_constant(run: Evidence, *, explained: bool) -> Finding | None:
    fit, history = run.fit, run.history
    doubt = 0 if run.sample.whole else run.sample.noise(fit.losses - fit.constant_losses)
    # A classifier can be right more often than a constant, and only too sure of itself.
    if fit.loss - doubt < (1 - NO_SKILL) * fit.constant_loss:
        return None
    if fit.error < 0.8 * fit.constant_error:
        return None
    if fit.classifies:
        message = (
            f"The accuracy is {1 - fit.error:.3f} and the loss {fit.loss:.3g}; one answer for "
            f"every row gives {1 - fit.constant_error:.3f} and {fit.constant_loss:.3g}."
        )
    else:
        message = (
            f"The loss is {fit.loss:.3g}; always predicting the mean gives {fit.constant_loss:.3g}."
        )
    if explained:
        cure = "Mend the other findings first."
    elif history is not None and history.settings.l2 >= STRONG_PENALTY:
        cure = f"Weaken the penalty, with l2={min(history.settings.l2 / 100, 1e-3):.2g}."
    elif not run.network.activations:
        cure = target_advice(run) or "Add a hidden layer."
    elif run.rate_is_high:
        cure = target_advice(run) or f"Try {run.calmer_rate()}."
    else:
        cure = target_advice(run) or f"Train for longer, or with {run.bolder_rate()}."
    check = "If that fails, check that each target belongs to its row and depends on the inputs."
    return Finding("no_better_than_constant", message, f"{cure} {check}")


def overfitting(run: Evidence) -> Finding | None:
    fit, history = run.fit, run.history
    loss_doubt = error_doubt = 0.0
    if run.validation:
        held_out = Fit(run.network, run.validation)
        loss, error = held_out.loss, held_out.error
        loss_doubt = run.validation.noise(held_out.losses)
        error_doubt = run.validation.noise(held_out.mistakes)
    elif history is not None and history.validation_loss:
        restored = history.settings.patience is not None or history.stop_reason == "patience"
        kept = history.best_epoch - 1 if restored and history.best_epoch else -1
        loss = history.validation_loss[kept]
        error = 1 - history.validation_accuracy[kept] if history.validation_accuracy else math.nan
    else:
        return None
    if not run.sample.whole:
        loss_doubt = math.hypot(loss_doubt, run.sample.noise(fit.losses))
    if not loss - loss_doubt > max(1.5 * fit.loss, fit.loss + SKILL_GAP * fit.constant_loss):
        return None
    if fit.classifies:
        # With a rare class, all the accuracy that there is to gain may be less than the usual gap.
        if error - error_doubt - fit.error < min(ACCURACY_GAP, 0.75 * fit.constant_error):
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
    if history is not None and history.settings.patience is not None:
        cure = f"Try a penalty, such as {penalty}."
    else:
        cure = f"Keep the best validation epoch, with patience=10. Or try a penalty, {penalty}."
    return Finding("overfitting", message, f"{cure} More rows or fewer units help too.")
