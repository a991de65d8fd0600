"""Plots. Each draws on the Matplotlib `ax` that it is given, or on a new one, and returns it."""

from strate.reports.curves import gradient_by_layer, loss_curves
from strate.reports.importances import importances
from strate.reports.mistakes import confusion_matrix, residuals
from strate.reports.spaces import decision_regions, hidden_space
from strate.reports.sweeps import sweep
from strate.reports.weights import weights_as_images

__all__ = [
    "confusion_matrix",
    "decision_regions",
    "gradient_by_layer",
    "hidden_space",
    "importances",
    "loss_curves",
    "residuals",
    "sweep",
    "weights_as_images",
]
