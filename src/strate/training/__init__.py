"""The one training loop, and what steers it."""

from strate.training.api import train
from strate.training.history import History

__all__ = ["History", "train"]
