"""The state of the relaxation, which a node hands on to its children."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from verify.arrays import Floats, Mask
from verify.problems.densest.cuts import Cuts
from verify.problems.densest.regimes import Regime

# The first rank, for each square root of m. Random graphs need that much, and large real ones far less.
_RANK_PER_ROOT = 3.6
_MOST_COLD_RANK = 64
_NOISE = 0.1
# Conditioning on a vertex that is all but decided would amplify noise, so this is added to its variance.
_VARIANCE_FLOOR = 0.04


@dataclass(frozen=True, eq=False)
class Point:
    """A solution Y = VV' and its multipliers.

    Attributes:
        vectors: V. Its first row is (1, 0, ..., 0), so the rest of its first column is x.
        signs: The multipliers of Y >= 0, as an upper triangle.
        diagonal: The multipliers of X_ii = x_i.
        unit: The base-2 logarithm of what a multiplier of 1 is worth in the data.
        pace: The share of the full step that has proved stable.
    """

    vectors: Floats
    signs: Floats
    diagonal: Floats
    cuts: Cuts
    unit: float
    pace: float = 0.7

    @classmethod
    def cold(cls, m: int, k: int, unit: float) -> Point:
        """Every vertex equally likely, and no multipliers."""
        rank = min(m, math.ceil(_RANK_PER_ROOT * math.sqrt(m)), _MOST_COLD_RANK)
        vectors = np.zeros((m + 1, rank + 1), dtype=np.float32)
        vectors[1:, 1:] = np.random.default_rng(m).standard_normal((m, rank)) * math.sqrt(k * (m - k) / rank) / m
        vectors[0, 0] = 1
        vectors[1:, 0] = k / m
        return cls(vectors, np.zeros((m + 1, m + 1), np.float32), np.zeros(m, np.float32), Cuts.none(), unit)

    @property
    def shares(self) -> Floats:
        """x: how much of each vertex the relaxation takes."""
        return self.vectors[1:, 0]

    def in_unit(self, unit: float) -> Point:
        ratio = 2.0 ** (self.unit - unit)
        cuts = replace(self.cuts, multipliers=self.cuts.multipliers * ratio)
        return Point(self.vectors, self.signs.astype(np.float32) * ratio, self.diagonal * ratio, cuts, unit, self.pace)

    def packed(self) -> Point:
        """The same in less memory, for a node that waits."""
        return replace(self, signs=np.minimum(self.signs, 1e4).astype(np.float16), cuts=self.cuts.active())

    def conditioned(self, place: int, value: bool) -> Point:
        """V is conditioned, like a covariance, on x at ``place`` being ``value``."""
        vectors = self.vectors.copy()
        own = self.vectors[place + 1, 1:]
        pull = vectors[:, 1:] @ own / (own @ own + _VARIANCE_FLOOR)
        vectors[:, 0] = np.clip(vectors[:, 0] + pull * (value - vectors[place + 1, 0]), 0, 1)
        vectors[:, 1:] -= np.outer(pull, own)
        return replace(self, vectors=vectors)

    def fixed(self, is_free: Mask, values: Mask) -> Point:
        """The point for a child, in which the other x have ``values``."""
        kept = np.concatenate([[True], is_free])
        signs = self.signs[kept].compress(kept, axis=1)
        return Point(
            self.vectors[kept], signs, self.diagonal[is_free], self.cuts.fixed(is_free, values), self.unit, self.pace
        )

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self.vectors, self.signs, *vars(self.cuts).values()))

    def resized(self, velocity: Floats, regime: Regime, random: np.random.Generator) -> tuple[Point, Floats]:
        """The point with orthogonal columns and just the regime's spare ones, and its velocity."""
        m = len(self.diagonal)
        faint = regime.faint
        rest = self.vectors[:, 1:]
        sizes, directions, _ = lapack.ssyevd(rest.T @ rest)
        rank = min(int(np.count_nonzero(sizes > faint)) + regime.spare_columns, m) or 1
        kept = directions[:, -rank:]
        rotation = np.zeros((len(sizes) + 1, rank + 1), np.float32)
        rotation[0, 0] = 1
        rotation[1:, 1 : 1 + kept.shape[1]] = kept
        vectors = self.vectors @ rotation
        # A spare column keeps its direction from round to round, and so turns to where the Lagrangian still rises.
        is_spare = np.square(vectors).sum(axis=0) < faint
        noise = random.standard_normal((m, is_spare.sum()), np.float32)
        spare = vectors[1:, is_spare] + noise * (_NOISE * math.sqrt(faint / m))
        vectors[1:, is_spare] = spare * np.sqrt(faint / np.square(spare).sum(axis=0))
        return replace(self, vectors=vectors), velocity @ rotation
