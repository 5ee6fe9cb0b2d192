"""The relaxation at one node, solved in low-rank form with matrix products alone.

To bound x'Wx + h'x over the 0/1 vectors with k ones, (1, x)(1, x)' is relaxed to Y = [1 x'; x X] = VV', with
X_ii = x_i, X >= 0 and triangle inequalities. The first row of V is (1, 0, ..., 0), and its other rows sum to k times
that, so Y is semidefinite and meets the size constraints by construction. V climbs the Lagrangian with momentum, while
the multipliers answer each violation and, far more strongly, its trend: that is what damps the pair.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from verify.instance import Array
from verify.search.densest.cuts import Cuts, violated_cuts
from verify.search.densest.tune import P


@dataclass(frozen=True, eq=False)
class Point:
    """Where the iteration stands. A child starts from its parent's point.

    Attributes:
        vectors: V.
        signs: The multipliers of Y >= 0.
        diagonal: The multipliers of X_ii = x_i.
        unit: The base-2 logarithm of what a multiplier of 1 is worth in the data.
        pace: The share of the full step that has proved stable.
    """

    vectors: Array
    signs: Array
    diagonal: Array
    cuts: Cuts
    unit: float
    pace: float = 1.0

    @classmethod
    def cold(cls, m: int, k: int, unit: float) -> Point:
        """Every vertex equally likely, and no multipliers."""
        rank = min(m, math.ceil(P["r0"] * math.sqrt(m)))
        vectors = np.zeros((m + 1, rank + 1), dtype=np.float32)
        vectors[1:, 1:] = np.random.default_rng(m).standard_normal((m, rank)) * math.sqrt(k * (m - k) / rank) / m
        vectors[0, 0] = 1
        return cls(vectors, np.zeros((m + 1, m + 1), np.float32), np.zeros(m, np.float32), Cuts.none(), unit, P['p0'])

    @property
    def shares(self) -> Array:
        """x: how much of each vertex the relaxation takes."""
        return self.vectors[1:, 0]

    def fixed(self, place: int, value: int) -> Point:
        """The point for a child: V is conditioned, like a covariance, on x at ``place`` being ``value``."""
        vectors, spread = self.vectors.copy(), self.vectors[place + 1, 1:]
        pull = vectors[:, 1:] @ spread / (spread @ spread + 0.01)
        vectors[:, 0] += pull * (value - vectors[place + 1, 0])
        vectors[:, 1:] -= np.outer(pull, spread)
        kept = np.arange(len(vectors)) != place + 1
        parts = vectors[kept], self.signs[kept][:, kept], self.diagonal[kept[1:]], self.cuts.fixed(place, value)
        return Point(*parts, self.unit, self.pace)


class Relaxation:
    """The iteration for one node, whose weights W and h count in units of 2^-exponent.

    Attributes:
        estimate: The Lagrangian at the current point, less ``offset``: near the relaxation's value, but no bound.
        scale: What the iteration multiplies W and h by.
    """

    def __init__(self, pairs: Array, linear: Array, k: int, exponent: int, start: Point | None) -> None:
        m = len(linear)
        self.k, self.m, self.estimate = k, m, math.inf
        spread = math.sqrt(max(pairs.var(), 0) * m * m + linear.var() * m / k / k) + 1
        centred = pairs - pairs.mean()
        np.fill_diagonal(centred, 0)
        probe = np.random.default_rng(m).standard_normal((m, 4))
        for _ in range(6):
            probe = centred @ (probe / (np.linalg.norm(probe) + 1e-9))
        spread *= max(1, np.linalg.norm(probe) * math.sqrt(m) / 2 / spread) ** P["spec"]
        self.scale = P["tau"] * 25 * (k / 25) ** P["rk"] / spread
        self.objective = np.zeros((m + 1, m + 1), dtype=np.float32)
        self.objective[1:, 1:] = (pairs - pairs.mean()) * self.scale
        self.objective[0, 1:] = self.objective[1:, 0] = (linear - linear.mean()) * (self.scale / 2)
        np.fill_diagonal(self.objective, 0)
        self.offset = float(pairs.mean() * k * (k - 1) + linear.mean() * k)
        unit = -exponent - math.log2(self.scale)
        if start is None or abs(start.unit - unit) > 3:
            start = Point.cold(m, k, unit)
        ratio = 2.0 ** (start.unit - unit)
        cuts = replace(start.cuts, multipliers=start.cuts.multipliers * ratio)
        signs = start.signs.astype(np.float32) * ratio
        self.point = Point(start.vectors, signs, start.diagonal * ratio, cuts, unit, start.pace)
        self.lagrangian = self.objective
        self._velocity = np.zeros_like(start.vectors)
        self._random = np.random.default_rng(m)

    def add_cuts(self) -> None:
        """Drop the cuts that are slack, and add those that are violated."""
        cuts = self.point.cuts
        new = violated_cuts(self.point.vectors, int(P["add"] * self.m))
        self.point = replace(self.point, cuts=cuts[cuts.multipliers > 0].joined(new))

    def advance(self) -> None:
        """Run one round of iterations. If it blows up, stay put and slow down."""
        with np.errstate(all="ignore"):
            point, lagrangian, estimate = self._iterate()
        if np.isfinite(estimate) and np.abs(point.vectors).max() < 4:
            self.point, self.lagrangian, self.estimate = point, lagrangian, estimate / self.scale
        else:
            P["blow"] = P.get("blow", 0) + 1
            self.point = replace(self.point, pace=self.point.pace / 2)
            self._velocity = np.zeros_like(self.point.vectors)

    def _iterate(self) -> tuple[Point, Array, float]:
        m, point, objective = self.m, self.point, self.objective
        rows, constants = point.cuts.constraints(m)
        columns = rows.T
        gain, memory = P["gain"], 1 - 1 / P["ex"]
        rates = self._rates(rows)
        offsets = rates * constants * np.float32(gain * (1 - memory))
        lowest = np.concatenate([np.full(m, -np.inf), np.zeros(len(point.cuts))], dtype=np.float32)
        multipliers = np.concatenate([point.diagonal, point.cuts.multipliers])
        raised, pace = objective + point.signs, point.pace
        vectors, velocity = self._resized(point.vectors, self._velocity)
        earlier = (vectors * gain) @ vectors.T
        lagrangian = (columns @ multipliers).reshape(m + 1, m + 1) + raised
        for _ in range(int(P["its"] // P["orth"])):
            vectors, velocity, sizes = _orthogonal(vectors, velocity)
            sizes[0] += P["th"]
            stiffness = np.sqrt(np.einsum("ij,ij->i", lagrangian[:, 1:], lagrangian[:, 1:]))
            steps = pace / (sizes + P["cf"] * (stiffness[:, None] + stiffness[1:].mean() * P['sm']) + 1e-3)
            steps[0] = 0
            shares, ones = steps / steps.sum(axis=0), np.ones(m + 1, np.float32)
            for _ in range(int(P["orth"])):
                push = lagrangian @ vectors
                push *= steps
                push -= shares * (ones @ push)
                previous, velocity = velocity, velocity * P["mom"]
                velocity += push
                vectors += velocity
                product = (vectors * gain) @ vectors.T
                earlier *= -memory
                earlier += product
                multipliers -= rates * (rows @ earlier.ravel()) + offsets
                np.maximum(multipliers, lowest, out=multipliers)
                raised -= earlier
                np.maximum(raised, objective, out=raised)
                earlier = product
                lagrangian = (columns @ multipliers).reshape(m + 1, m + 1)
                lagrangian += raised
            if not np.abs(vectors).max() < 4:
                return point, lagrangian, math.nan
            turn = np.vdot(velocity, previous) / (np.linalg.norm(velocity) * np.linalg.norm(previous) + 1e-20)
            pace = pace * P['down'] if turn < P["cos"] else min(1.0, pace * P["up"])
        self._velocity = velocity
        estimate = float(np.vdot(lagrangian @ vectors, vectors) + multipliers @ constants)
        cuts = replace(point.cuts, multipliers=multipliers[m:])
        return Point(vectors, raised - objective, multipliers[:m], cuts, point.unit, pace), lagrangian, estimate

    def _rates(self, rows) -> Array:
        """Each multiplier's step, which is smaller where constraints share entries of Y."""
        m, sizes = self.m, abs(rows)
        crowding = (sizes.T @ (np.arange(rows.shape[0]) >= m).astype(np.float32)).reshape(m + 1, m + 1)
        crowding[0] /= P["th"]
        crowding[:, 0] /= P["th"]
        rates = P["cut"] / np.maximum(sizes @ crowding.ravel(), 0.5)
        rates[:m] = P["eq"]
        return rates

    def _resized(self, vectors: Array, velocity: Array) -> tuple[Array, Array]:
        """V with its sums restored, and with a few faint columns beyond those in use, from which the rank can grow."""
        vectors, velocity, sizes = _orthogonal(vectors, velocity)
        kept = (sizes > P["small"]) | (np.arange(len(sizes)) == 0)
        spare = max(0, min(int(P["spare"]), self.m - int(kept.sum())))
        faint = self._random.standard_normal((self.m + 1, spare), np.float32) * math.sqrt(P["small"] / 2 / self.m)
        faint[0] = 0
        vectors = np.hstack([vectors[:, kept], faint])
        vectors[1:] -= vectors[1:].mean(axis=0)
        vectors[1:, 0] += self.k / self.m
        return vectors, np.hstack([velocity[:, kept], 0 * faint])


def _orthogonal(vectors: Array, velocity: Array) -> tuple[Array, Array, Array]:
    """Rotate all columns but the first to be orthogonal, which leaves Y alone. Also gives their squared lengths."""
    gram = vectors.T @ vectors
    rotation, sizes = np.zeros_like(gram), gram.diagonal().copy()
    rotation[0, 0] = 1
    sizes[1:], rotation[1:, 1:] = np.linalg.eigh(gram[1:, 1:])
    return vectors @ rotation, velocity @ rotation, sizes
