"""Cuts: carrying them down the tree, and writing them as rows of a sparse matrix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from verify.arrays import Floats, Integers, Mask
from verify.proof.bound.reduced import MAX_TREE_VERTICES

# A random number for each term, indexed by it. That of -t is minus that of t, and the one in the middle is for offsets.
_HALF = np.random.default_rng(0).integers(2**56, size=MAX_TREE_VERTICES + 1)
_KEYS = np.concatenate([[0], _HALF, -_HALF[-2::-1]])


@dataclass(frozen=True, eq=False)
class Cuts:
    """Inequalities (v'x - c)(v'x - c - 1) / 2 >= 0, with their multipliers. With three terms they are triangles.

    Attributes:
        terms: Each cut's v: i + 1 adds x_i, -(i + 1) subtracts it, and 0 adds nothing. The vertices increase.
        offsets: Each cut's c.
    """

    terms: Integers
    offsets: Integers
    multipliers: Floats

    @classmethod
    def of(cls, terms: Integers, offsets: Integers | Floats) -> Cuts:
        return cls(terms.astype(np.int16), offsets.astype(np.int8), np.zeros(len(offsets), np.float32))

    @classmethod
    def none(cls) -> Cuts:
        return cls.of(np.zeros((0, 3), int), np.zeros(0))

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, kept: Mask) -> Cuts:
        return Cuts(self.terms.compress(kept, axis=0), self.offsets[kept], self.multipliers[kept])

    def active(self) -> Cuts:
        return self[self.multipliers > 0]

    def by_length(self) -> Cuts:
        """In the order of their rows' lengths, so that the processor foresees the end of each loop over one."""
        terms = np.ascontiguousarray(self.terms.T)
        widths = np.count_nonzero(terms, axis=0)
        linear = np.count_nonzero((terms != 0) & (np.sign(terms) != 2 * self.offsets + 1), axis=0)
        order = np.argsort((widths * (widths - 1) // 2 + linear).astype(np.uint8), kind="stable")
        return Cuts(self.terms.take(order, axis=0), self.offsets[order], self.multipliers[order])

    def joined(self, *others: Cuts) -> Cuts:
        """These cuts, and those of ``others`` that are new."""
        parts = (self, *others)
        width = max(part.terms.shape[1] for part in parts)
        terms = np.vstack([np.pad(part.terms, ((0, 0), (width - part.terms.shape[1], 0))) for part in parts])
        offsets = np.concatenate([part.offsets for part in parts])
        # A cut is the same with -v and -c - 1.
        keys = np.abs(_KEYS[np.ascontiguousarray(terms.T)].sum(axis=0) + _HALF[-1] * (2 * offsets + 1))
        kept = np.arange(len(keys)) < len(self)
        order = np.argsort(keys)
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        kept[np.minimum.reduceat(order, firsts)] = True
        return Cuts(terms, offsets, np.concatenate([part.multipliers for part in parts]))[kept]

    def fixed(self, is_free: Mask, values: Mask) -> Cuts:
        """The same cuts with ``values`` for the x that are not free, less those that no longer hold a pair."""
        signs = np.sign(self.terms)
        places = np.abs(self.terms)
        ones = np.concatenate([[False], values & ~is_free])
        numbers = np.concatenate([[0], np.cumsum(is_free) * is_free]).astype(np.int16)
        terms = signs * numbers[places]
        offsets = self.offsets - (signs * ones[places]).sum(axis=1, dtype=np.int8)
        return Cuts(terms, offsets, self.multipliers)[np.count_nonzero(terms, axis=1) > 1]

    def rows(self, m: int) -> tuple[Floats, Integers, Floats]:
        """Each cut as coefficients, their cells in the upper triangle of Y, and a constant."""
        terms = np.ascontiguousarray(self.terms.T)
        signs = np.sign(terms).astype(np.float32)
        places = np.abs(terms).astype(np.int32)
        offsets = self.offsets.astype(np.float32)
        first, second = np.triu_indices(len(terms), 1)
        coefficients = np.vstack([signs * (signs - 2 * offsets - 1) / 2, signs[first] * signs[second]])
        cells = np.vstack([places, places[first] * (m + 1) + places[second]])
        return coefficients.T, cells.T, offsets * (offsets + 1) / 2
