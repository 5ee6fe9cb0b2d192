"""A node's objective with the row means taken out. As the sums of x are fixed, terms u_i + u_j in W are linear ones."""

import numpy as np

from verify.arrays import Floats
from verify.problems.densest.polytope import Polytope
from verify.proof.bound.leaf import Quadratic


class Centring:
    """Gives W and h with rows whose mean is about zero on each side. Left in W, the means would shorten the steps.

    Attributes:
        offset: What the objective of every set loses by it.
    """

    def __init__(self, form: Quadratic, polytope: Polytope) -> None:
        self._form = form
        self._marks = polytope.marks[:, 1:].astype(float)
        sides = polytope.sides[1:]
        averages = self._marks / self._marks.sum(axis=1)[:, None]
        means = form.pairs.astype(float) @ averages.T
        self._levels = means - (averages @ means)[sides] / 2
        self._gained = 2 * self._levels @ polytope.totals
        own_levels = self._levels[np.arange(len(sides)), sides]
        linear = form.linear + self._gained + form.pairs.diagonal() - 2 * own_levels
        linear_means = averages @ linear
        self._linear_means = linear_means[sides]
        self._linear = linear - self._linear_means
        self.offset = float(polytope.totals @ linear_means)

    def centred(self) -> tuple[Floats, Floats]:
        pairs = self._form.pairs - self._moved()
        np.fill_diagonal(pairs, 0)
        return pairs, self._linear

    def restored(self, pairs: Floats, linear: Floats) -> tuple[Floats, Floats]:
        """A centred quadratic and linear part, with the means put back."""
        return pairs + self._moved(), linear - self._gained + self._linear_means

    def _moved(self) -> Floats:
        half = self._levels @ self._marks
        return np.asarray(half + half.T)
