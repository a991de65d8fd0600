"""Holding a gradient to central differences of the loss."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from strate import options
from strate.arrays import Array, Rows, is_sparse
from strate.display import Table
from strate.engine.blas import single_threaded_blas
from strate.errors import DataError
from strate.inputs import as_numbers, check_examples, textbook_examples
from strate.maths import passes
from strate.network import Network

#: A layer is wrong when it is off by this share of its largest gradient, beyond rounding.
TOLERANCE = 1e-5
#: Each later step is tried when the one before crosses a kink, or is too coarse to agree.
_STEPS = (1e-5, 1e-7, 1e-9)
_CURVE_STEPS = tuple(10.0**-power for power in range(1, 13))
_KINKED = ("relu", "leaky_relu")

GradientFunction = Callable[[Network, Rows, Array], Any]


class ErrorCurve(NamedTuple):
    steps: Array
    #: The largest gap at each step; NaN where every difference crossed a kink.
    errors: Array


class _Probe(NamedTuple):
    """One parameter, and the slope claimed for it."""

    layer: int
    array: Array
    place: tuple[Any, ...]
    claim: float


class _Differences:
    """Central differences of the loss, on a network that is ours to nudge."""

    def __init__(self, network: Network, X: Rows, y: Array, l2: float) -> None:
        loss, self.layers, self.l2 = network.loss(X, y, l2=l2), network.layers, l2
        if not math.isfinite(loss):
            raise DataError("The loss is not finite here, so it has no gradient to check.")
        #: Generously, how far rounding can move the loss.
        self.rounding = 16 * float(np.finfo(float).eps) * max(loss, 1)
        X, self.target, self.shares = textbook_examples(network.architecture, X, y)
        self.columns = np.unique(X.indices) if is_sparse(X) else slice(None)
        #: What each layer is given. A nudge changes nothing below its own layer.
        self.inputs = [X[:, self.columns], *passes.forward(self.layers, X).a]

    def gap(self, probe: _Probe, h: float) -> float:
        """How far the claim is from the measured slope; NaN if the step crosses a kink."""
        centre, losses, sides = probe.array[probe.place], [], []
        above = self.layers[probe.layer :]
        kinked = [index for index, layer in enumerate(above) if layer.function in _KINKED]
        for value in (centre + h, centre - h):
            probe.array[probe.place] = value
            if probe.layer == 0:  # a few sparse rows leave most of its weights unused
                above[0] = above[0]._replace(weights=self.layers[0].weights[:, self.columns])
            seen = passes.forward(above, self.inputs[probe.layer])
            losses.append(passes.loss(self.layers, seen.z[-1], self.target, self.shares, self.l2))
            sides.append([seen.u[index] > 0 for index in kinked])
        probe.array[probe.place] = centre
        if not all(map(np.array_equal, *sides)):
            return math.nan
        gap = abs((losses[0] - losses[1]) / (2 * h) - probe.claim)
        return gap if math.isfinite(gap) else math.inf

    def compare(self, probe: _Probe, steps: Iterable[float], scale: float) -> tuple[float, bool]:
        """The smallest gap over the steps, and whether rounding and the tolerance explain it."""
        smallest, allowed = math.nan, math.nan
        for h in steps:
            gap = self.gap(probe, h)
            # The first usable step sets the allowance: a finer one must not excuse more.
            if math.isnan(smallest):
                allowed = TOLERANCE * scale + self.rounding / h
            smallest = float(np.fmin(smallest, gap))
            if smallest <= allowed:
                break
        return smallest, not smallest > allowed


@dataclass(frozen=True, eq=False, repr=False)
class GradientCheck:
    """Each array has one entry per layer, indexed like `Network.weights`."""

    #: The largest gap between the gradient and the differences; NaN if none could be taken.
    errors: Array
    #: The largest gradient checked, to read the gap against.
    scales: Array
    #: Whether the gap is more than rounding and the tolerance explain.
    wrong: Array
    n_checked: Array
    #: Parameters left out because they sit on a kink, where the loss has no slope.
    n_kinks: int
    n_parameters: int
    n_rows: int
    _differences: _Differences
    _probes: list[_Probe]

    @property
    def passed(self) -> bool:
        """Whether every layer could be checked, and agrees."""
        return bool(self.n_checked.all() and not self.wrong.any())

    @property
    def max_error(self) -> float:
        return float(np.fmax.reduce(self.errors))

    @property
    def wrong_layer(self) -> int | None:
        """The wrong layer nearest the output, counted from 1: those before it inherit its δ."""
        return int(np.flatnonzero(self.wrong)[-1]) + 1 if self.wrong.any() else None

    @single_threaded_blas()
    def curve(self, steps: Iterable[float] = _CURVE_STEPS) -> ErrorCurve:
        """The largest gap at each step h. It falls as h², until rounding makes it rise."""
        sizes = [options.positive("Each step", h) for h in steps]
        gaps = [[self._differences.gap(probe, h) for probe in self._probes] for h in sizes]
        return ErrorCurve(np.array(sizes), np.array([np.fmax.reduce(row) for row in gaps]))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if blamed := self.wrong_layer:
            verdict = f"failed: look first at layer {blamed}, that is weights[{blamed - 1}]"
        else:
            verdict = "passed" if self.passed else "incomplete: a whole layer sits on kinks"
        layers = zip(self.n_checked, self.scales, self.errors, self.wrong, strict=True)
        rows = [
            (str(number), f"{count:,}", f"{scale:.2e}", f"{error:.2e}", "wrong" if wrong else "")
            for number, (count, scale, error, wrong) in enumerate(layers, 1)
        ]
        header = ("layer", "checked", "largest gradient", "largest error", "")
        kinks = f"; {self.n_kinks:,} left out on a kink" if self.n_kinks else ""
        return (
            f"{Table(header, rows, f'Gradient check {verdict}').as_text()}\n"
            f"  {self.n_checked.sum():,} of {self.n_parameters:,} parameters, on "
            f"{self.n_rows:,} rows{kinks}"
        )


@single_threaded_blas()
def check_gradients(
    network: Network,
    X: Rows,
    y: ArrayLike,
    *,
    gradient: GradientFunction | None = None,
    h: float | None = None,
    l2: float = 0.0,
    max_parameters: int = 400,
    max_rows: int = 100,
    seed: int = 0,
) -> GradientCheck:
    """Compare a gradient with (loss(θ + h) − loss(θ − h)) / 2h, on a float64 copy.

    Args:
        gradient: Your own `gradient(network, X, y)`, in place of backpropagation. It returns
            `(weight_gradients, bias_gradients)`, or one list in the order of
            `network.parameters`, for the mean loss over the rows that it is given.
        h: The one step to use. By default 1e-5, and finer ones where that crosses a kink of
            ReLU or disagrees.
        l2: The penalty in the loss.
        max_parameters, max_rows: Beyond these, a random sample is checked. Every array of
            parameters has its share, of at least one.
        seed: Fixes the samples.
    """
    network.require_slopes()
    steps = _STEPS if h is None else (options.positive("h", h),)
    rng = np.random.default_rng(options.whole("seed", seed, least=0))
    twin = network.copy("float64")
    X, target, _ = check_examples(twin.architecture, X, y)
    rows = _sample(rng, len(target), options.whole("max_rows", max_rows))
    # Your function gets y in the shape that you gave it.
    X, target = X[rows].astype(np.float64), target[rows] if is_sparse(y) else np.asarray(y)[rows]
    differences = _Differences(twin, X, target, l2)
    claimed = gradient(twin.copy(), X, target) if gradient else twin.gradients(X, target, l2=l2)
    probes = _choose_probes(twin, claimed, options.whole("max_parameters", max_parameters), rng)

    layers = []
    for index in range(len(twin.layers)):
        own = [probe for probe in probes if probe.layer == index]
        scale = max((abs(probe.claim) for probe in own if math.isfinite(probe.claim)), default=0.0)
        gaps, fine = zip(*(differences.compare(probe, steps, scale) for probe in own), strict=True)
        layers.append((np.fmax.reduce(gaps), scale, not all(fine), (~np.isnan(gaps)).sum()))
    errors, scales, wrong, n_checked = map(np.array, zip(*layers, strict=True))
    n_kinks = len(probes) - int(n_checked.sum())
    return GradientCheck(
        errors, scales, wrong, n_checked, n_kinks, twin.n_parameters, len(rows), differences, probes
    )


def _sample(rng: np.random.Generator, count: int, most: int) -> Array:
    return np.sort(rng.choice(count, min(count, most), replace=False))


def _choose_probes(
    network: Network, claimed: Any, most: int, rng: np.random.Generator
) -> list[_Probe]:
    arrays, claims = network.parameters, _as_arrays(claimed)
    wanted, given = ([array.shape for array in group] for group in (arrays, claims))
    if wanted != given:
        raise DataError(
            "gradient must return (weight_gradients, bias_gradients), or one list in the order "
            f"of network.parameters, with shapes {wanted}; got {given}."
        )
    depth = len(network.layers)
    owners = [*range(depth)] * 2 + [*range(len(network.gains))] * 2
    probes: list[_Probe] = []
    # Small arrays go first, and leave what they do not need of their share to the large ones.
    for done, which in enumerate(np.argsort([array.size for array in arrays], kind="stable")):
        array, share = arrays[which], max(1, (most - len(probes)) // (len(arrays) - done))
        for flat in _sample(rng, array.size, share):
            place = np.unravel_index(flat, array.shape)
            probes.append(_Probe(owners[which], array, place, float(claims[which][place])))
    return probes


def _as_arrays(claimed: Any) -> list[Array]:
    parts = getattr(claimed, "parameters", claimed)
    if not isinstance(parts, list | tuple):
        return []
    groups = [part if isinstance(part, list | tuple) else [part] for part in parts]
    return [as_numbers(array, "The gradient") for group in groups for array in group]
