"""The exponential and its relatives on vectors, to a few units in the last place.

NaN passes through all of them, so that divergence stays visible.
"""

import math

import numpy as np

from strate.engine.language.bits import binary_exponent, power_of_two
from strate.engine.language.compiler import inline
from strate.engine.language.vectors import Vector, fma, is_double, splat, where

LN2 = math.log(2)
# ln 2 in two parts. The first is so short that its products with exponents are exact.
LN2_HIGH, LN2_LOW = 355 / 512, -2.1219444005469058e-4
INVERSE_FACTORIALS = np.array([1 / math.factorial(k) for k in range(14)])
ODD_RECIPROCALS = np.array([1 / (2 * k + 1) for k in range(17)])


@inline
def split_exp(x: Vector) -> tuple[Vector, Vector]:
    """A power of two p and a small q such that eˣ = p·(1 + q)."""
    double = is_double(x)
    lowest, highest = (-1023 * LN2, 1024 * LN2) if double else (-127 * LN2, 128 * LN2)
    x = where(x < lowest, lowest, x)
    x = where(x > highest, highest, x)
    no_fraction = 1.5 * 2.0**52 if double else 1.5 * 2.0**23  # adding it rounds to a whole number
    n = fma(x, 1 / LN2, no_fraction) - no_fraction
    r = fma(n, -LN2_LOW, fma(n, -LN2_HIGH, x))
    k = 13 if double else 7
    series = splat(x, INVERSE_FACTORIALS[k])
    while k > 1:
        k -= 1
        series = fma(series, r, INVERSE_FACTORIALS[k])
    return power_of_two(n), series * r


@inline
def exp(x: Vector) -> Vector:
    power, rest = split_exp(x)
    return power * (rest + 1.0)


@inline
def log1p(x: Vector) -> Vector:
    """ln(1 + x) for x from −½ to 1, as 2·atanh(x / (2 + x))."""
    s = x / (x + 2.0)
    k = 16 if is_double(x) else 7
    series = splat(x, ODD_RECIPROCALS[k])
    while k > 0:
        k -= 1
        series = fma(series, s * s, ODD_RECIPROCALS[k])
    return 2.0 * s * series


@inline
def log(x: Vector) -> Vector:
    """For positive, finite x."""
    n = binary_exponent(x)
    return fma(n, LN2, log1p(x / power_of_two(n) - 1.0))


@inline
def mix(x: np.uint64) -> np.uint64:
    """Scramble 64 bits, with SplitMix64's constants."""
    x = np.uint64(x) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
