"""The model of floating-point arithmetic that the checker relies on, and the bounds that follow from it.

One float64 operation gives (x op y)(1 + d) + t, with |d| <= UNIT and |t| <= TINY. TINY is the least normal number, so
the model also holds in a BLAS thread that flushes results to zero. Bounds are Fractions, and so are not rounded.
"""

import math
import sys
from fractions import Fraction

import numpy as np

from verify.arrays import Floats
from verify.errors import InputError, require

UNIT = Fraction(1, 2**53)
TINY = Fraction(sys.float_info.min)


def require_ieee_arithmetic() -> None:
    """Refuse to work where another library has switched off subnormal numbers or rounding to nearest."""
    least, one, unit = float.fromhex("0x1p-1022"), float(UNIT * 2**53), float(UNIT)
    if (least / 4) * 4 != least:
        raise InputError("another library has switched this process to flush-to-zero arithmetic: nothing can be proved")
    if not (one + unit == one and one + 1.5 * unit > one and -one - unit == -one):
        raise InputError("another library has changed this process's rounding mode: nothing can be proved")


def gamma(count: int) -> Fraction:
    """The relative error of ``count`` operations in a row, and of a dot product of that length in any order."""
    return Fraction(count, UNIT.denominator - count)


def exactly(number: float) -> Fraction:
    """A computed float as a Fraction. An overflow or a NaN on the way to it rejects."""
    require(math.isfinite(number), "a number overflowed while the proof was checked")
    return Fraction(float(number))


def sqrt_above(number: Fraction) -> Fraction:
    """A bound from above on the square root, within a part in 2^64."""
    # sqrt(p/q) = sqrt(p q 4^64) / (q 2^64), and isqrt rounds down by less than 1.
    return Fraction(math.isqrt(number.numerator * number.denominator << 128) + 1, number.denominator << 64)


def squares_above(array: Floats) -> Fraction:
    """A bound from above on the sum of the squares of a float64 vector or matrix."""
    rows = np.atleast_2d(array)
    computed = exactly(np.einsum("ij,ij->", rows, rows))
    # The terms are nonnegative, so the error is relative to the sum, but for two underflows to a term.
    return (computed + 4 * array.size * TINY) / (1 - gamma(array.size))


def norm_above(array: Floats) -> Fraction:
    """A bound from above on the Frobenius norm, and so on the spectral norm."""
    return sqrt_above(squares_above(array))
