"""Each limit times each x_j: (most - a'x) x_j >= 0.

A limit alone can be met on average, by a set that breaks it mixed with a trace of a distant set that is far within it.
These products hold the two to it one by one.
"""

import numpy as np

from verify.arrays import Floats
from verify.problems.densest.polytope import Polytope

# Tuned on social and collaboration networks. The rate is shared among the limits, whose groups are often alike.
_RATE = 3.0


class Products:
    """The products of the polytope's inequalities. Their terms in the Lagrangian have low rank, and are kept apart.

    Attributes:
        multipliers: A row for each inequality. The first entry is for the constant 1, and stays 0.
    """

    def __init__(self, polytope: Polytope, inertia: float) -> None:
        # most - a'x, less the multiples of the fixed sums that make its coefficients least.
        means = polytope.groups @ polytope.marks.T / polytope.marks.sum(axis=1)
        self._slacks: Floats = means @ polytope.marks - polytope.groups
        sizes = np.square(self._slacks).sum(axis=1, keepdims=True)
        self._slacks[:, 0] = polytope.most - means @ polytope.totals
        sizes += np.square(self._slacks[:, :1]) / inertia
        self._rates = _RATE / (len(sizes) * (sizes + 1))
        self._values = np.zeros_like(self._slacks)
        self.multipliers: Floats = np.zeros_like(self._slacks)

    def start(self, vectors: Floats) -> None:
        self._values = self._slacks @ vectors @ vectors.T
        self._values[:, 0] = 0

    def answer(self, vectors: Floats, memory: float) -> None:
        """Move the multipliers against each violation by V, less ``memory`` times the last."""
        last = self._values
        self.start(vectors)
        self.multipliers = np.maximum(self.multipliers - self._rates * (self._values - memory * last), 0)

    def times(self, vectors: Floats) -> Floats:
        """Their part of the Lagrangian's matrix, times ``vectors``."""
        both = np.vstack([self.multipliers, self._slacks])
        return np.asarray(both.T @ np.roll(both @ vectors, len(self._slacks), axis=0) / 2)
