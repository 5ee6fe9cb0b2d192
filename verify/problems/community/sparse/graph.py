"""What the attempts on one sparse graph share: the scaled data, and a few sums."""

import math
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from verify.arrays import Floats, Integers, Rows
from verify.budget import Budget
from verify.instance import with_entries
from verify.paper.extremes import Extremes
from verify.proof.evidence import Evidence
from verify.proof.subjects.community import Community
from verify.search.products import Products
from verify.search.units import Units


class Graph(Products):
    """The data in working units, with the evidence and the budget of the search.

    Attributes:
        weights: Each vertex's total weight to the community, e_i.
        least_lam: e_max / K, the least lambda of Lemma 1.
        favoured: The supports of the vectors that came closest to refuting the community.
    """

    def __init__(self, evidence: Evidence[Community], budget: Budget) -> None:
        subject = evidence.subject
        super().__init__(subject.instance.matrix, budget)
        self.evidence = evidence
        self.k, self.members, self.outsiders = subject.k, subject.members, subject.outsiders
        self.units = Units.typical(subject.instance)
        self.exponent = self.units.exponent
        self.data = self.units.sparse(subject.instance)
        self.inside = np.zeros(self.n)
        self.inside[self.members] = 1
        self.weights = self.data @ self.inside
        extremes = Extremes.of(self.weights, self.members)
        self.e_min = extremes.e_min
        self.least_lam = extremes.rate
        self.favoured: list[Rows] = []
        self._low, self._high = -math.inf, math.inf

    @cached_property
    def outside(self) -> csr_array:
        """The positive weights between outsiders, in a matrix of n rows."""
        data, outer = self.data, self.inside == 0
        kept = np.repeat(outer, np.diff(data.indptr)) & outer.take(data.indices) & (data.data > 0)
        starts = np.r_[np.int32(0), np.cumsum(kept, dtype=np.int32)][data.indptr]
        return csr_array((data.data[kept], data.indices[kept], starts), data.shape)

    @cached_property
    def mean_outside(self) -> float:
        """The mean of the positive weights over all pairs of outsiders."""
        positive, outer = with_entries(self.data, np.maximum(self.data.data, 0)), 1 - self.inside
        return float((outer * (positive @ outer)).sum()) / len(self.outsiders) ** 2

    @cached_property
    def between(self) -> tuple[Integers, Floats]:
        """The edges between a member and an outsider: the outsider of each, and its weight."""
        rows = self.data[self.members]
        kept = self.inside[rows.indices] == 0
        return rows.indices[kept], rows.data[kept]

    @cached_property
    def room_to_round(self) -> float:
        """How far lambda must stay above a mean weight for the checker to see that it does."""
        owners, weights = self.between
        heaviest = np.bincount(owners, np.maximum(weights, 0), self.n).max()
        return float(32 * (self.k + 4) * 2.0**-53 * (heaviest + abs(self.e_min)) / self.k + 2.0**-200)

    def diagonal(self, lam: float) -> float:
        """S_jj for an outsider j."""
        return self.e_min - lam * (self.k - 1)

    def record(self, low: float = -math.inf, high: float = math.inf) -> None:
        """Narrow the estimated bounds on the margin, and add them to the evidence's history."""
        self._low, self._high = max(self._low, low), min(self._high, high)
        self.evidence.history.append((self.units.figure(self._low), self.units.figure(self._high)))
