"""The exponential and its relatives on vectors, to a few units in the last place.

NaN passes through all of them, so that divergence stays visible.
"""

import math

import numpy as np

from strate.arrays import Array
from strate.engine.language.functions import inline
from strate.engine.language.primitives import (
    Vector,
    binary_exponent,
    copysign,
    fma,
    is_double,
    magnitude,
    power_of_two,
    splat,
    where,
)

LN2 = math.log(2)
# ln 2 in two parts. The first is so short that its products with exponents are exact.
LN2_HIGH, LN2_LOW = 355 / 512, -2.1219444005469058e-4
ODD_TERMS, EVEN_TERMS = (np.array([1 / math.factorial(k) for k in range(n, 14, 2)]) for n in (1, 2))
ODD_RECIPROCALS = np.array([1 / (2 * k + 1) for k in range(17)])

# tanh(x) / x as a ratio of polynomials in x², fitted to within 3e-8 of itself up to x = 9.1.
TANH_ABOVE = np.array([1, 0.13377498, 0.0034912878, 2.0534051e-05, 1.3242808e-08])
TANH_BELOW = np.array([1, 0.4671082, 0.025860904, 0.00032784167, 7.7324415e-07])


@inline
def polynomial(x: Vector, coefficients: Array, degree: int) -> Vector:
    total = splat(x, coefficients[degree])
    while degree > 0:
        degree -= 1
        total = fma(total, x, coefficients[degree])
    return total


@inline
def clamp(x: Vector, lowest: float, highest: float) -> Vector:
    x = where(x < lowest, lowest, x)
    return where(x > highest, highest, x)


@inline
def split_exp(x: Vector) -> tuple[Vector, Vector]:
    """A power of two p and a small q such that eˣ = p·(1 + q)."""
    double = is_double(x)
    lowest, highest = (-1023 * LN2, 1024 * LN2) if double else (-127 * LN2, 128 * LN2)
    x = clamp(x, lowest, highest)
    no_fraction = 1.5 * 2.0**52 if double else 1.5 * 2.0**23  # adding it rounds to a whole number
    n = fma(x, 1 / LN2, no_fraction) - no_fraction
    r = fma(n, -LN2_LOW, fma(n, -LN2_HIGH, x))
    # Two short chains of operations keep the core busier than one long one.
    square = r * r
    odd = polynomial(square, ODD_TERMS, 6 if double else 3)
    even = polynomial(square, EVEN_TERMS, 5 if double else 2)
    return power_of_two(n), fma(even, square, odd * r)


@inline
def exp(x: Vector) -> Vector:
    power, rest = split_exp(x)
    return power * (rest + 1.0)


@inline
def tanh(x: Vector) -> Vector:
    if is_double(x):
        power, rest = split_exp(-2.0 * magnitude(x))
        below_one = fma(power, rest, power - 1.0)  # e^(−2|x|) − 1, accurate near zero too
        return copysign(below_one / (below_one + 2.0), x)
    x = clamp(x, -10.0, 10.0)  # where the ratio has just passed 1
    ratio = x * polynomial(x * x, TANH_ABOVE, 4) / polynomial(x * x, TANH_BELOW, 4)
    return clamp(ratio, -1.0, 1.0)


@inline
def log1p(x: Vector) -> Vector:
    """ln(1 + x) for x from −½ to 1, as 2·atanh(x / (2 + x))."""
    s = x / (x + 2.0)
    return 2.0 * s * polynomial(s * s, ODD_RECIPROCALS, 16 if is_double(x) else 7)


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
