"""Bringing data to a size at which floats are safe. No optimum of (3) or (6) depends on scale or shift."""

import math
from dataclasses import dataclass

import numpy as np

from verify.instance import Array


@dataclass(frozen=True)
class Units:
    """Working weights are the data's times 2^exponent, less ``shift``."""

    exponent: int
    shift: float

    def convert(self, weight: float) -> float:
        """One of the data's weights in working units."""
        return math.ldexp(weight, self.exponent) - self.shift

    def restore(self, number: float, pairs: float = 0.0) -> float:
        """``number`` in the data's units, where it is a sum of weights whose coefficients add up to ``pairs``."""
        with np.errstate(over="ignore"):
            return float(np.ldexp(number + pairs * self.shift, -self.exponent))


def working_copy(matrix: Array) -> tuple[Array, Units]:
    """A copy of ``matrix`` whose entries off the diagonal have mean about 0 and size at most 2, with its units."""
    size = len(matrix)
    exponent = -math.frexp(max(matrix.max(initial=0.0), -matrix.min(initial=0.0)))[1]
    copy = np.ldexp(matrix, exponent, dtype=np.float64)
    shift = float(copy.sum()) / max(1, size * (size - 1))
    copy -= shift
    np.fill_diagonal(copy, 0)
    return copy, Units(exponent, shift)


def off_diagonal(matrix: Array) -> Array:
    """The entries off the diagonal, as n - 1 rows of n; a view where ``matrix`` is C-ordered."""
    size = len(matrix)
    return matrix.reshape(-1)[1:].reshape(size - 1, size + 1)[:, :-1]
