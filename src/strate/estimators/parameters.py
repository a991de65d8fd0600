"""The constructor arguments that the two MLP estimators share, and their checks."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

from strate import options
from strate.engine.threads import thread_count
from strate.errors import SettingError
from strate.maths.activations import ACTIVATIONS
from strate.training.settings import Settings

_ACTIVATIONS = ["logistic", *(name for name in ACTIVATIONS if name != "step")]
_BELOW_ONE = math.nextafter(1, 0)


@dataclass(eq=False, repr=False)
class MLPParameters:
    hidden_layer_sizes: int | Iterable[int] = (100,)
    activation: str = "relu"
    _: KW_ONLY
    solver: str = "adam"
    alpha: float = 0.0001
    batch_size: int | str = "auto"
    learning_rate: str = "constant"
    learning_rate_init: float = 0.001
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    random_state: Any = None
    tol: float = 1e-4
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: float = 10
    max_fun: int = 15000
    standardize: bool | str = "auto"
    dropout: float = 0.0
    precision: str | None = None
    n_jobs: int | None = None


def check_parameters(mlp: MLPParameters) -> None:
    options.choice("activation", mlp.activation, _ACTIVATIONS)
    options.choice("solver", mlp.solver, ("adam", "sgd", "lbfgs"))
    options.choice("learning_rate", mlp.learning_rate, ("constant", "invscaling", "adaptive"))
    for name in ("alpha", "power_t", "tol", "momentum"):
        options.non_negative(name, getattr(mlp, name))
    for name in ("validation_fraction", "beta_1", "beta_2", "dropout"):
        options.non_negative(name, getattr(mlp, name), below=1)
    for name in ("learning_rate_init", "epsilon"):
        options.positive(name, getattr(mlp, name))
    for name in ("shuffle", "warm_start", "nesterovs_momentum", "early_stopping"):
        options.flag(name, getattr(mlp, name))
    for name in ("max_iter", "max_fun"):
        options.whole(name, getattr(mlp, name))
    if mlp.batch_size != "auto":
        options.whole('batch_size, if not "auto",', mlp.batch_size)
    if mlp.standardize != "auto":
        options.flag('standardize, if not "auto",', mlp.standardize)
    if mlp.n_iter_no_change != math.inf:
        options.whole("n_iter_no_change", mlp.n_iter_no_change)
    if mlp.verbose not in (False, True):
        options.whole("verbose", mlp.verbose, least=0)
    if mlp.momentum > 1:
        raise SettingError(f"momentum must be from 0 to 1; got {mlp.momentum!r}.")
    for name in ("dropout", "precision"):
        if getattr(mlp, name) and mlp.solver == "lbfgs":
            raise SettingError(f"{name} needs solver='adam' or 'sgd': L-BFGS cannot follow noise.")


def hidden_sizes(mlp: MLPParameters) -> tuple[int, ...]:
    sizes = mlp.hidden_layer_sizes
    listed = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    if not all(isinstance(size, Integral) and size > 0 for size in listed):
        raise SettingError(f"hidden_layer_sizes must be > 0, and whole numbers; got {sizes!r}.")
    return tuple(map(int, listed))


def threads(mlp: MLPParameters) -> int | None:
    """`n_jobs` as joblib counts it, within this process's share of the machine."""
    n_jobs = mlp.n_jobs
    if n_jobs is None:
        return None
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise SettingError(f"n_jobs must be None or a whole number other than 0; got {n_jobs!r}.")
    allowed = thread_count(None)
    return int(min(n_jobs, allowed) if n_jobs > 0 else max(1, allowed + 1 + n_jobs))


def settings(mlp: MLPParameters, batch_size: int, epochs: int, seed: int) -> Settings:
    """The nearest options of `strate.train`."""
    rule: dict[str, Any] = {"beta1": mlp.beta_1, "beta2": mlp.beta_2, "epsilon": mlp.epsilon}
    if mlp.solver == "sgd":
        nesterov = bool(mlp.nesterovs_momentum and mlp.momentum)
        rule = {"optimizer": "sgd", "momentum": min(mlp.momentum, _BELOW_ONE), "nesterov": nesterov}
    stops_early = mlp.early_stopping and mlp.solver != "lbfgs"
    return Settings(
        learning_rate=mlp.learning_rate_init,
        batch_size=batch_size,
        epochs=epochs,
        l2=mlp.alpha / (2 * batch_size),
        dropout=mlp.dropout,
        patience=int(min(mlp.n_iter_no_change, epochs)) + 1 if stops_early else None,
        shuffle=mlp.shuffle,
        seed=seed,
        precision=mlp.precision,
        threads=threads(mlp),
        **rule,
    )
