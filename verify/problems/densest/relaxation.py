"""The relaxation at one node, solved in the low-rank form of Burer and Monteiro, with matrix products alone.

To bound x'Wx + h'x over the 0/1 vectors with k ones, (1, x)(1, x)' is relaxed to Y = [1 x'; x X] = VV', with
X_ii = x_i, X >= 0 and cuts. The first row of V is (1, 0, ..., 0), and its other rows sum to k times that, so Y is
semidefinite and meets the size constraints by construction. V climbs the Lagrangian with momentum, while the
multipliers answer each violation and its trend: that is what damps the pair.

The constants were fitted to the work on random graphs, networks and correlations. They affect speed alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from verify.arrays import Floats
from verify.problems.densest.centring import Centring
from verify.problems.densest.cuts import Cuts
from verify.problems.densest.duals import Duals, times
from verify.problems.densest.point import Point
from verify.problems.densest.polytope import Polytope, Projection
from verify.problems.densest.products import Products
from verify.problems.densest.regimes import SETTLING, TRIANGLES, WIDE_CUTS, Regime
from verify.problems.densest.separation import violated_triangles, violated_wide_cuts
from verify.proof.bound.leaf import Quadratic
from verify.proof.format import mirror

# A round has so many bursts of steps. Each burst starts by fitting the step sizes to V and the Lagrangian.
_BURSTS = 3
_STEPS = 14
# How much heavier x is to move than an entry of X. It appears in many more constraints.
_INERTIA = 4.0
_INERTIA_PER_MEMBER = 0.2
# The pace grows by the first factor after a calm burst. Ringing cuts it by the second, and its ceiling by the third.
_FASTER = 1.03
_SLOWER = 0.65
_SAFE_PACE = 0.8
# V rings if it gets less far than this share of its path, and keeps this share of its speed.
_CROOKED = 0.23
_UNDAMPED = 0.83
# The objective starts with about this norm times k^0.7. Its linear part counts by this share.
_SCALE = 0.55
_LINEAR_SHARE = 0.3
# Its scale is changed until the multipliers move between these amounts for each unit that Y does: by at most so many
# doublings in a round, and in all. A child gives back a share of them.
_LOW_BALANCE = 0.22
_HIGH_BALANCE = 2.2
_STEEPEST = 0.7
_MOST_DOUBLINGS = 7
_RETURN = 0.3
# V drifts if its path is this straight and keeps this share of its speed. The balance then counts so many times less.
_STRAIGHT = 0.95
_STEADY = 0.9
_DRIFT = 5
# While V settles, the objective weighs this many times as much.
_SETTLING_WEIGHT = 4.7
# A new column's squared length is its eigenvalue, within these limits.
_NEW_SIZES = (1e-7, 0.1)
_TRIANGLES_PER_VERTEX = 16
_MOST_TRIANGLES = 8000


@dataclass(frozen=True, eq=False)
class Iterate:
    """The state after a round.

    Attributes:
        lagrangian: The upper triangle of the Lagrangian's matrix, for the objective times ``scale``.
        limit_weights: For each inequality of the polytope, the w of its term 2 (most - a'x)(w'x), in W's units.
        estimate: The Lagrangian's value in the units of W: near that of the relaxation, but no bound.
        residual: How fast V still moves. A bound from here exceeds the estimate by about a multiple of this.
    """

    point: Point
    scale: float
    lagrangian: Floats
    limit_weights: Floats
    estimate: float
    residual: float

    @property
    def limit_prices(self) -> Floats:
        """What one more member of its group would cost under each inequality."""
        return np.asarray(2 * self.limit_weights @ self.point.shares)


class Relaxation:
    """The iteration for one node, whose weights W and h count in units of 2^-exponent.

    Attributes:
        scale: What W and h are multiplied by, to balance the steps of V against those of the multipliers.
        point: Where the next round starts.
    """

    def __init__(self, form: Quadratic, exponent: int, start: Point | None) -> None:
        self.k = k = form.k
        self.m = len(form.linear)
        self.polytope = Polytope(self.m, k, form.limits)
        self._random = np.random.default_rng(self.m)
        self._prices: Floats = np.zeros(len(self.polytope.most), np.float32)
        self._centring = Centring(form, self.polytope)
        pairs, linear = self._centring.centred()
        self.scale: float = _SCALE * k**0.7 / self._size(pairs, linear)
        unit = -exponent - math.log2(self.scale)
        if start is not None and abs(start.unit - unit) <= _MOST_DOUBLINGS:
            self.point = start.in_unit(start.unit + _RETURN * (unit - start.unit))
            self.scale *= 2 ** (unit - self.point.unit)
        else:
            self.point = Point.cold(self.m, k, unit)
        self._units = unit - _MOST_DOUBLINGS, unit + _MOST_DOUBLINGS
        self._objective = np.zeros((self.m + 1, self.m + 1), dtype=np.float32)
        self._objective[1:, 1:] = np.triu(pairs * self.scale)
        self._objective[0, 1:] = linear * (self.scale / 2)
        self._inertia = _INERTIA + _INERTIA_PER_MEMBER * k
        self._products = Products(self.polytope, self._inertia)
        self._velocity = np.zeros_like(self.point.vectors)
        self._top_speed = 0.15 * max(1.0, math.sqrt(self.m / 110))
        self._top_pace = 1.0

    def advance(self, *, is_wide: bool = False) -> Iterate:
        """Renew the cuts, and run one round of steps. ``is_wide`` seeks cuts beyond the triangles."""
        cuts = self.point.cuts.active()
        cuts = cuts.joined(*self._new_cuts(cuts, is_wide))
        iterate, balance = self._round(cuts, WIDE_CUTS if is_wide else TRIANGLES)
        self._rescale(balance)
        return iterate

    def settle(self) -> Iterate:
        """Run a round that leaves the estimate about where it is, and brings the multipliers' bound close to it."""
        self._reweigh(_SETTLING_WEIGHT)
        iterate, _ = self._round(self.point.cuts.active(), SETTLING)
        self._reweigh(1 / _SETTLING_WEIGHT)
        return iterate

    def lagrangian(self, iterate: Iterate) -> tuple[Floats, Floats]:
        """The quadratic and linear parts of the Lagrangian in the units of W, without the limits' terms."""
        pairs = mirror(iterate.lagrangian[1:, 1:].astype(float)) / iterate.scale
        linear = iterate.lagrangian[0, 1:].astype(float) * (2 / iterate.scale)
        return self._centring.restored(pairs, linear)

    def marginal_gains(self, iterate: Iterate) -> tuple[Floats, Floats]:
        """What each vertex adds to the solution, beyond the marginal one of its side, and how much that varies."""
        polytope = self.polytope
        images = times(self._objective, iterate.point.vectors).astype(float) * (2 / self.scale)
        gains = (images[:, 0] - iterate.limit_prices @ polytope.groups)[1:]
        shares = iterate.point.shares
        for side, total in enumerate(polytope.totals):
            places = np.flatnonzero(polytope.sides[1:] == side)
            ranked = places[np.argsort(-shares[places])]
            gains[places] -= (gains[ranked[:total]].min() + gains[ranked[total:]].max()) / 2
        return gains, np.linalg.norm(images[1:, 1:], axis=1)

    def _round(self, cuts: Cuts, regime: Regime) -> tuple[Iterate, float]:
        """Gives the balance too: how far the multipliers moved for each unit that Y did."""
        point, self._velocity = self.point.resized(self._velocity, regime, self._random)
        self.polytope.restore(point.vectors)
        duals = Duals(self._objective, point, cuts.by_length(), self._inertia, regime.memory)
        self._products.start(point.vectors)
        if regime.new_columns:
            columns = self._rising(duals.lagrangian, regime.new_columns)
            point = replace(point, vectors=np.hstack([point.vectors, columns]))
            self._velocity = np.hstack([self._velocity, 0 * columns])
        vectors = point.vectors
        pace = point.pace
        for _ in range(_BURSTS):
            origin = vectors.copy()
            steps = self._step_sizes(vectors, duals.lagrangian) * (regime.stride * pace)
            speeds = self._burst(vectors, duals, steps, regime)
            early = sum(speeds[: _STEPS // 2])
            late = sum(speeds[_STEPS // 2 :])
            residual = late / pace / self.scale
            straightness = float(np.linalg.norm(vectors - origin)) / (early + late + 1e-12)
            if straightness < _CROOKED and late > _UNDAMPED * early > 1e-4:
                self._top_pace = max(_SAFE_PACE * pace, 0.2)
                pace = max(_SLOWER * pace, 1e-3)
            else:
                pace = min(_FASTER * pace, self._top_pace)
        self.point = replace(duals.at(point), vectors=vectors, pace=pace)
        value = duals.value(vectors) + float(np.vdot(self._products.times(vectors), vectors))
        weights = (self._prices[:, None] / self.k + self._products.multipliers[:, 1:] / 2) / self.scale
        estimate = value / self.scale + self._centring.offset
        iterate = Iterate(self.point, self.scale, duals.lagrangian, weights, estimate, residual)
        is_drifting = straightness > _STRAIGHT and late > _STEADY * early
        balance = duals.balance / (_DRIFT if is_drifting else 1)
        # While V is at its top speed, a heavier objective would not move it faster.
        return iterate, max(balance, _LOW_BALANCE) if min(speeds) == self._top_speed else balance

    def _rising(self, lagrangian: Floats, count: int) -> Floats:
        """New columns for V: the leading eigenvectors of the Lagrangian, among those that sum to zero on each side."""
        projection = Projection(self.polytope, self.polytope.marks.sum(axis=0)[:, None], self._prices)
        matrix = mirror(lagrangian)
        if self.polytope.inequalities:
            matrix += self._products.times(np.eye(self.m + 1, dtype=np.float32))
        matrix[0] = matrix[:, 0] = 0
        projection.keep_sums(matrix)
        projection.keep_sums(matrix.T)
        values, directions, found, *_ = lapack.ssyevr(matrix.T, range="I", il=max(self.m + 2 - count, 1), iu=self.m + 1)
        columns = directions[:, :found] * np.sqrt(np.clip(values[:found], *_NEW_SIZES))
        columns[0] = 0
        projection.keep_sums(columns)
        return np.asarray(columns)

    def _size(self, pairs: Floats, linear: Floats) -> float:
        """The Frobenius norm for noise, and more where a few large eigenvalues stand out."""
        size = math.hypot(np.linalg.norm(pairs), _LINEAR_SHARE * np.linalg.norm(linear) / self.k) + 1
        probe = self._random.standard_normal((self.m, 4))
        for _ in range(6):
            probe = pairs @ (probe / (np.linalg.norm(probe) + 1e-9))
        return math.sqrt(size * max(size, float(np.linalg.norm(probe)) * math.sqrt(self.m) / 2))

    def _new_cuts(self, cuts: Cuts, is_wide: bool) -> list[Cuts]:
        vectors = self.point.vectors
        wide = violated_wide_cuts(vectors, cuts, self._random) if is_wide else []
        if sum(map(len, wide)) >= self.m:
            return wide
        return [violated_triangles(vectors, min(_TRIANGLES_PER_VERTEX * self.m, _MOST_TRIANGLES)), *wide]

    def _rescale(self, balance: float) -> None:
        """Weigh the objective more if V has moved far while the multipliers have not, and less in the other case."""
        doublings = math.log2(min(max(balance, _LOW_BALANCE), _HIGH_BALANCE) / balance) / 2
        unit = float(np.clip(self.point.unit - np.clip(doublings, -_STEEPEST, _STEEPEST), *self._units))
        if unit != self.point.unit:
            self._reweigh(2 ** (self.point.unit - unit))

    def _reweigh(self, ratio: float) -> None:
        self.point = self.point.in_unit(self.point.unit - math.log2(ratio))
        self.scale *= ratio
        self._objective *= ratio
        self._prices = self._prices * ratio
        self._products.multipliers *= ratio

    def _step_sizes(self, vectors: Floats, lagrangian: Floats) -> Floats:
        """A step for each entry of V: shorter in a long column, and in a row where the Lagrangian curves sharply."""
        squares = np.square(lagrangian[1:, 1:])
        stiffness = np.sqrt(squares.sum(axis=0) + squares.sum(axis=1) - squares.diagonal())
        sizes = np.square(vectors).sum(axis=0)
        sizes[0] += self._inertia
        steps = np.zeros_like(vectors)
        steps[1:] = 1 / (sizes + (1.07 * stiffness + 0.32 * stiffness.mean() + 1e-3)[:, None])
        return steps

    def _burst(self, vectors: Floats, duals: Duals, steps: Floats, regime: Regime) -> list[float]:
        """Move ``vectors`` in place, within the polytope, and give the length of each move."""
        projection = Projection(self.polytope, steps, self._prices)
        velocity = self._velocity
        projection.keep_sums(velocity)
        speeds = []
        for _ in range(_STEPS):
            push = times(duals.lagrangian, vectors)
            if self.polytope.inequalities:
                push += self._products.times(vectors)
            push *= steps
            projection.keep_sums(push)
            velocity *= regime.momentum
            velocity += push
            if self.polytope.inequalities:
                velocity[:, 0] -= projection.correction(vectors[:, 0] + velocity[:, 0])
            speed = math.sqrt(np.vdot(velocity, velocity))
            if speed > self._top_speed:  # this also keeps every number finite
                velocity *= self._top_speed / speed
            vectors += velocity
            duals.answer(vectors)
            if self.polytope.inequalities:
                self._products.answer(vectors, regime.memory)
            speeds.append(min(speed, self._top_speed))
        self._prices = projection.multipliers
        return speeds
