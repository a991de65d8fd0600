"""Dense neural networks that train fast on a CPU and say what happened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from strate.analysis.flow import gradient_flow as gradient_flow
    from strate.errors import DataError as DataError
    from strate.errors import DivergenceError as DivergenceError
    from strate.errors import InterruptedWarning as InterruptedWarning
    from strate.errors import SettingError as SettingError
    from strate.errors import StrateError as StrateError
    from strate.model import Model as Model
    from strate.network import Network as Network
    from strate.storage import load as load
    from strate.storage import save as save
    from strate.training import History as History
    from strate.training import train as train

# Names load on first use, so that a program pays only for the libraries it needs.
_HOMES = {
    "DataError": "errors",
    "DivergenceError": "errors",
    "InterruptedWarning": "errors",
    "SettingError": "errors",
    "StrateError": "errors",
    "Network": "network",
    "History": "training",
    "train": "training",
    "Model": "model",
    "load": "storage",
    "save": "storage",
    "gradient_flow": "analysis.flow",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'strate' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"strate.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
