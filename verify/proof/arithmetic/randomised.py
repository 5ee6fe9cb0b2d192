"""The randomised test of positive definiteness, which needs only products with the matrix.

Conjugate gradients with positive step sizes never shrink a residual's component along an eigenvector whose eigenvalue
is not positive. So if they bring a random vector close to zero, either there is no such eigenvector, or the vector
happened to be almost orthogonal to it.
"""

import os
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from verify.arrays import Floats
from verify.errors import require
from verify.instance import with_entries
from verify.proof.arithmetic.interval import Interval
from verify.proof.arithmetic.rounding import exactly, gamma, norm_above
from verify.proof.claims import float_above
from verify.proof.clock import keep_time
from verify.proof.format import Step

# A matrix that is not definite passes all trials with probability below 1e-15, so this covers a thousand attempts.
FAILURE_PROBABILITY = 1e-12
TRIALS = 4
THRESHOLD = Fraction(1, 2**13)
MAX_ITERATIONS = 20_000

_LARGEST = 2.0**100
_UNDERFLOW = Fraction(1, 2**500)


@dataclass(frozen=True)
class Operator:
    """The real matrix W (diag(diagonal) - matrix + left right') W, for W = diag(scales). Every float is exact.

    ``matrix``, left right' and |left| |right|' are symmetric.
    """

    scales: Floats
    diagonal: Floats
    matrix: csr_array
    left: csc_array
    right: csc_array

    @cached_property
    def _right_rows(self) -> csr_array:
        return self.right.T

    def times(self, vector: Floats) -> Floats:
        scaled = self.scales * vector
        product = self.diagonal * scaled
        product -= self.matrix @ scaled
        product += self.left @ (self._right_rows @ scaled)
        product *= self.scales
        return product

    def rounding(self) -> Fraction:
        """A bound on the error of ``times``, and of one more product with a number, per unit of the vector's norm."""
        parts = (self.scales, self.diagonal, self.matrix.data, self.left.data, self.right.data)
        in_range = all(-_LARGEST <= part.min(initial=0) <= part.max(initial=0) <= _LARGEST for part in parts)
        require(in_range, "the matrix has numbers too large for its underflows to be bounded")
        # The largest row sum of the same matrix in absolute values bounds that matrix's norm.
        negated = with_entries(self.matrix, np.copysign(self.matrix.data, -1))
        sizes = Operator(np.abs(self.scales), np.abs(self.diagonal), negated, abs(self.left), abs(self.right))
        sums, length = sizes.times(np.ones(len(self.scales))).max(), 2 * len(self.scales) + self.left.shape[1] + 8
        return gamma(length) * (exactly(Interval.around(sums, sums, length).high) + _UNDERFLOW)


def show_positive_definite(operator: Operator, step: Step, name: str) -> float:
    """Reject unless ``operator`` passes every trial, and give the probability that it is wrongly taken as definite."""
    iterations, rounding = step.integer("iterations", 1, MAX_ITERATIONS), operator.rounding()
    for _ in range(TRIALS):
        require(_vanishes(operator, rounding, iterations), f"{name} is not shown to be positive definite")
    return FAILURE_PROBABILITY


def _vanishes(operator: Operator, rounding: Fraction, iterations: int) -> bool:
    """Whether a fresh random residual falls below the threshold, with all rounding errors so far added to it."""
    residual = np.frombuffer(os.urandom(4 * len(operator.scales)), dtype=np.int32) / 2.0**31
    direction, errors = residual.copy(), Fraction()
    size = length = norm_above(residual)
    for _ in range(iterations):
        keep_time("the randomised test")
        image = operator.times(direction)
        curvature = np.einsum("i,i->", direction, image)
        if not curvature > 0 or errors > THRESHOLD:
            return False
        stride = float(size**2) / curvature
        image *= stride
        residual -= image
        size, previous = norm_above(residual), size
        # The image was off by `rounding`, and the subtraction rounded each entry once.
        errors += exactly(stride) * (rounding * length + _UNDERFLOW) + gamma(1) * size + _UNDERFLOW
        if size + errors <= THRESHOLD:
            return True
        momentum = float((size / previous) ** 2)
        direction *= momentum
        direction += residual
        length, previous = norm_above(direction), length
        # The product and the sum each rounded each entry once.
        errors = Fraction(float_above(errors + gamma(1) * (exactly(momentum) * previous + length) + _UNDERFLOW))
    return False
