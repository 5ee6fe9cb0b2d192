"""The dual slack matrices of Lemma 1 for one community, with the members first.

With eta = e_min - lambda K, which loses nothing, S is fixed by lambda on the diagonal and among the members. Its other
entries are at most lambda - L, and each outsider's entries towards the members sum to zero.
"""

import math

import numpy as np

from verify.arrays import Floats, row_blocks
from verify.paper.dual_certificate import theorem1_multipliers
from verify.proof.format import Step, pack
from verify.proof.subjects.community import Community
from verify.search.polyhedron import Direction, Polyhedron
from verify.search.projections import project_simplex
from verify.search.spectrum import add_to_diagonal, inner
from verify.search.units import Units

# Tuned on planted communities with a few huge weights, as in benchmarks/instances.py.
_TYPICAL_MEMBER = 0.25
_LIMIT_OVER_DIAGONAL = 8
_NEWTON_STEPS = 4
_LARGEST_ENTRY = 2.0**44


class CommunityPolyhedron(Polyhedron):
    """The polyhedron of the data with its outliers clipped, as a certificate may clip them."""

    def __init__(self, subject: Community, units: Units, limit: float | None = None) -> None:
        self.instance = subject.instance
        self.units = units
        self.n, self.k = subject.n, subject.k
        self.order = np.r_[subject.members, subject.outsiders]
        k = self.k
        rows = units.block(self.instance, subject.members, self.order)
        weights = rows.sum(axis=0)
        # No entry of a semidefinite S is much larger than its diagonal, so far larger weights need not be told apart.
        strongest = weights[k:].max()
        typical = np.quantile(weights[:k], _TYPICAL_MEMBER, method="lower")
        self.limit = limit or float(_LIMIT_OVER_DIAGONAL * (abs(typical - strongest) + abs(strongest) / k + 1))
        self.clipped_inside = rows[:, :k] > self.limit
        self.clipped_between = rows[:, k:] < -self.limit
        rows[:, :k][self.clipped_inside] = self.limit
        rows[:, k:][self.clipped_between] = -self.limit
        self.weights = rows.sum(axis=0)
        self.diagonal = np.r_[self.weights[:k], np.full(self.n - k, self.weights[:k].min())]
        # The checker needs lambda K >= e_max in spite of rounding.
        self.least_lam = self.weights[k:].max() / k + 8 * (k + 4) * 2.0**-53 * np.abs(rows[:, k:]).max() + 2.0**-900
        self.lam = self.least_lam
        self.most_lam = math.inf
        self.latest_direction: Floats | None = None
        self._data = np.empty((0, 0), dtype=np.float16)

    def data(self, dtype: np.dtype) -> Floats:
        """The clipped data in the precision that the search now works in."""
        if self._data.dtype != dtype:
            self._data = np.empty((self.n, self.n), dtype=dtype)
            for run in row_blocks(self.n, self.n // 16):
                self._data[run] = self.units.block(self.instance, self.order[run], self.order)
            k, data = self.k, self._data
            np.minimum(data[:k, :k], self.limit, out=data[:k, :k])
            for part in (data[:k, k:], data[k:]):
                np.clip(part, -self.limit, _LARGEST_ENTRY, out=part)
        return self._data

    def theorem1(self, lam: float) -> Floats:
        """Theorem 1's S, in which B is even along each outsider and zero between outsiders."""
        self.lam = lam
        slack = float(lam) - self.data(np.dtype(np.float32))
        slack -= theorem1_multipliers(self.weights, np.arange(self.k), lam, np.float32)
        return self._complete(slack)

    def _complete(self, slack: Floats) -> Floats:
        slack[: self.k, self.k :] = slack[self.k :, : self.k].T
        np.fill_diagonal(slack, self.diagonal - self.lam * (self.k - 1))
        return slack

    def project(self, target: Floats) -> Floats:
        """The distance is convex in lambda, and lambda usually stays at its least value, where one pass is enough."""
        slack = self.project_at_lam(target)
        for _ in range(_NEWTON_STEPS):
            normal = target - slack
            slope = self._slope(normal)
            if slope <= 0 and self.lam == self.least_lam:
                break
            curvature = self._curvature(normal)
            if slope**2 <= 100 * np.finfo(target.dtype).eps ** 1.5 * curvature * inner(normal, normal):
                break
            self.lam = max(self.least_lam, self.lam + slope / curvature)
            slack = self.project_at_lam(target)
        return slack

    def project_at_lam(self, target: Floats) -> Floats:
        """The nearest S with lambda as it stands."""
        k = self.k
        slack = float(self.lam) - self.data(target.dtype)
        np.minimum(slack[k:, k:], target[k:, k:], out=slack[k:, k:])
        slack[k:, :k] -= project_simplex(slack[k:, :k] - target[k:, :k], self.lam * k - self.weights[k:])
        return self._complete(slack)

    def _slope(self, matrix: Floats) -> float:
        """How fast the bound on <S, X> grows with lambda."""
        floors = matrix[self.k :, : self.k].min(axis=1)
        total, trace, floor = (part.sum(dtype=np.float64) for part in (matrix.sum(axis=1), matrix.diagonal(), floors))
        return float(total - self.k * (trace + 2 * floor))

    def _curvature(self, normal: Floats) -> float:
        """The squared norm of the change of S with lambda, with the constraints that hold with equality held so."""
        k, between = self.k, normal[self.k :, : self.k]
        noise = 8 * np.finfo(normal.dtype).eps * (1 + np.abs(between).max())
        tight = np.count_nonzero(between > between.min(axis=1, keepdims=True) + noise, axis=1)
        return float(
            self.n * (k - 1) ** 2 + k * k + np.count_nonzero(normal[k:, k:] != 0) + 2 * (k * tight / (k - tight)).sum()
        )

    def deflate(self, matrix: Floats, eigenvalue: float) -> Floats:
        k = self.k
        deflated = matrix.copy()
        means = matrix[:k].mean(axis=0)
        means[:k] -= (means[:k].mean() + eigenvalue / k) / 2
        deflated[:k] -= means
        deflated[:, :k] -= means[:, None]
        return deflated

    def certificate(self, slack: Floats) -> Step:
        k = self.k
        multipliers = float(self.lam) - self.data(slack.dtype)
        multipliers -= slack
        np.fill_diagonal(multipliers, 0)
        np.maximum(multipliers, 0, out=multipliers)
        arrays = {"lam": self.lam, "limit": self.limit, **self.units.arrays}
        if multipliers[k:, k:].any():
            arrays["outside"] = pack(multipliers[k:, k:])
        shares = multipliers[:k, k:] + 1e-30
        # Even shares are Theorem 1's, and need not be stored.
        if np.ptp(shares, axis=0).max() > 8 * np.finfo(slack.dtype).eps * np.abs(slack[:k, k:]).max():
            arrays["shares"] = shares
        return Step("community.dual", **arrays)

    def direction(self, normal: Floats) -> Direction:
        """The normal is nonnegative between outsiders, and is at its least wherever S has room to spare."""
        k, n = self.k, self.n
        matrix = self.latest_direction = self.deflate(normal, 0.0)
        self._tie_clipped_members(matrix[:k])
        self._tie_clipped_members(matrix[:, :k].T)
        floors = matrix[k:, :k].min(axis=1)
        diagonal = matrix.diagonal()
        slope = self._slope(matrix)
        lam = self.least_lam
        constant = (self.diagonal * diagonal).sum() + 2 * (self.weights[k:] * floors).sum()
        value = constant - inner(self.data(matrix.dtype), matrix) + slope * lam
        # The slope must end up negative in spite of rounding, and I lowers it.
        noise = 16 * np.finfo(matrix.dtype).eps * k * float(np.abs(diagonal).sum())
        identity_value = float(self.diagonal.sum() - lam * n * (k - 1))
        if self.clipped_inside.any():
            # The refutation adds I only on the vectors that are level across each clipped weight.
            spared = np.eye(k) - self._level_identity()
            slack = np.diag(self.weights[:k] - lam * k) - self.data(matrix.dtype)[:k, :k]
            identity_value -= inner(slack, spared)
        return Direction(matrix, value, identity_value, float(slope + noise) / (n * (k - 1)))

    def _tie_clipped_members(self, rows: Floats) -> None:
        """Average, in place, the rows of members that a clipped weight joins. X is then blind to that weight."""
        if self.clipped_inside.any():
            from scipy.sparse.csgraph import connected_components

            groups = connected_components(self.clipped_inside, directed=False)[1]
            for group in np.flatnonzero(np.bincount(groups) > 1):
                rows[groups == group] = rows[groups == group].mean(axis=0)

    def _level_identity(self) -> Floats:
        identity = np.eye(self.k)
        self._tie_clipped_members(identity)
        return identity

    def refutation(self, direction: Direction, shift: float) -> Step:
        k, matrix = self.k, direction.matrix
        if self.clipped_inside.any():
            matrix = matrix.astype(np.float64)
            matrix[:k, :k] += shift * (self._level_identity() - np.eye(k) * (1 - 2.0**-24))
        add_to_diagonal(matrix, shift)
        between = matrix[:k, k:]
        np.copyto(between, between.min(axis=0), where=self.clipped_between)
        packed = pack(matrix)
        packed *= math.ldexp(1, -math.frexp(np.abs(packed).max())[1])
        return Step("community.direction", support=np.arange(self.n), matrix=packed, **self.units.arrays)
