"""Dense neural networks that train fast on a CPU and say what happened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from strate import plots as plots
    from strate.analysis.bumps import bump_network as bump_network
    from strate.analysis.diagnosis import Finding as Finding
    from strate.analysis.diagnosis import diagnose as diagnose
    from strate.analysis.flow import GradientFlow as GradientFlow
    from strate.analysis.flow import gradient_flow as gradient_flow
    from strate.analysis.gates import logic_gate as logic_gate
    from strate.analysis.gradient_check import check_gradients as check_gradients
    from strate.analysis.hidden import hidden_representation as hidden_representation
    from strate.analysis.landscape import loss_along_line as loss_along_line
    from strate.analysis.separability import best_margin as best_margin
    from strate.analysis.separability import separability as separability
    from strate.analysis.stacking import collapse as collapse
    from strate.analysis.stacking import embed as embed
    from strate.analysis.stacking import product_rank as product_rank
    from strate.analysis.symmetry import swap_units as swap_units
    from strate.errors import ClusterError as ClusterError
    from strate.errors import DataError as DataError
    from strate.errors import DivergenceError as DivergenceError
    from strate.errors import InterruptedWarning as InterruptedWarning
    from strate.errors import SettingError as SettingError
    from strate.errors import StrateError as StrateError
    from strate.estimators.classifier import MLPClassifier as MLPClassifier
    from strate.estimators.findings import FindingsWarning as FindingsWarning
    from strate.estimators.perceptron import Perceptron as Perceptron
    from strate.estimators.regressor import MLPRegressor as MLPRegressor
    from strate.estimators.tables import TableClassifier as TableClassifier
    from strate.estimators.tables import TableRegressor as TableRegressor
    from strate.estimators.weights import from_sklearn as from_sklearn
    from strate.model import Model as Model
    from strate.network import Network as Network
    from strate.storage import load as load
    from strate.storage import save as save
    from strate.storage.onnx_export import to_onnx as to_onnx
    from strate.training import History as History
    from strate.training import train as train
    from strate.training.sweep import sweep as sweep
    from strate.training.trials import Sweep as Sweep

# Names load on first use, so that a program pays only for the libraries it needs.
_HOMES = {
    "ClusterError": "errors",
    "DataError": "errors",
    "DivergenceError": "errors",
    "InterruptedWarning": "errors",
    "SettingError": "errors",
    "StrateError": "errors",
    "Network": "network",
    "History": "training",
    "train": "training",
    "diagnose": "analysis.diagnosis",
    "Finding": "analysis.diagnosis",
    "sweep": "training.sweep",
    "Sweep": "training.trials",
    "Model": "model",
    "load": "storage",
    "save": "storage",
    "gradient_flow": "analysis.flow",
    "separability": "analysis.separability",
    "best_margin": "analysis.separability",
    "collapse": "analysis.stacking",
    "embed": "analysis.stacking",
    "product_rank": "analysis.stacking",
    "hidden_representation": "analysis.hidden",
    "swap_units": "analysis.symmetry",
    "loss_along_line": "analysis.landscape",
    "logic_gate": "analysis.gates",
    "bump_network": "analysis.bumps",
    "check_gradients": "analysis.gradient_check",
    "Perceptron": "estimators.perceptron",
    "MLPClassifier": "estimators.classifier",
    "MLPRegressor": "estimators.regressor",
    "TableClassifier": "estimators.tables",
    "TableRegressor": "estimators.tables",
    "FindingsWarning": "estimators.findings",
    "from_sklearn": "estimators.weights",
    "to_onnx": "storage.onnx_export",
    "GradientFlow": "analysis.flow",
}
__all__ = [*_HOMES, "plots"]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("strate.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'strate' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"strate.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
