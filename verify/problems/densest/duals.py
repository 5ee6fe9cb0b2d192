"""The relaxation's multipliers during one round. Every symmetric matrix here is held as its upper triangle."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas
from scipy.sparse import csc_array, csr_array

from verify.arrays import Floats
from verify.problems.densest.cuts import Cuts
from verify.problems.densest.point import Point

# Tuned on random graphs and small networks. The multipliers answer _GAIN times (this violation less a share of the
# last), each at its rate.
_GAIN = 2.02
_DIAGONAL_RATE = 0.47
_CUT_RATE = 1.5
# A cut's rate falls with this power of the number of others that share its entries, since their signs partly cancel.
_CROWDING_POWER = 0.7


def times(upper: Floats, vectors: Floats) -> Floats:
    """A symmetric matrix times ``vectors``."""
    return np.asarray(blas.ssymm(1.0, upper.T, vectors.T, side=1, lower=1).T)


class Duals:
    """The multipliers of Y >= 0 as a matrix, and those of X_ii = x_i and of the cuts as a list.

    Attributes:
        lagrangian: The matrix D, with which <D, Y> plus a constant is the objective plus the multiplied constraints.
    """

    def __init__(self, objective: Floats, point: Point, cuts: Cuts, inertia: float, memory: float) -> None:
        m = self._m = len(point.diagonal)
        self._memory = memory
        self._objective = objective
        self._cuts = cuts
        self._set_constraints(inertia)
        self._lowest = np.concatenate([np.full(m, -np.inf), np.zeros(len(cuts))], dtype=np.float32)
        self._listed = np.concatenate([point.diagonal, cuts.multipliers])
        self._raised = objective + point.signs
        self._product = _gram(point.vectors, np.zeros_like(objective))
        self._spare = np.zeros_like(objective)
        self._assemble()
        self._first = self.lagrangian, self._product.copy()

    def answer(self, vectors: Floats) -> None:
        """Move the multipliers against each violation by V and, far more strongly, against its trend."""
        trend = self._product
        self._product = _gram(vectors, self._spare)
        self._spare = trend
        trend *= -self._memory
        trend += self._product
        self._listed -= self._rows @ trend.ravel()
        self._listed -= self._drift
        np.maximum(self._listed, self._lowest, out=self._listed)
        self._raised -= trend
        np.maximum(self._raised, self._objective, out=self._raised)
        self._assemble()

    def value(self, vectors: Floats) -> float:
        return float(np.vdot(times(self.lagrangian, vectors), vectors) + self._listed @ self._constants)

    @property
    def balance(self) -> float:
        """How far the Lagrangian has moved in this round, for each unit that Y has."""
        lagrangian, product = self._first
        moved = np.linalg.norm(self._product - product) / _GAIN
        return float(np.linalg.norm(self.lagrangian - lagrangian) + 1e-9) / float(moved + 1e-9)

    def at(self, point: Point) -> Point:
        """``point`` with these multipliers."""
        cuts = replace(self._cuts, multipliers=self._listed[self._m :])
        return replace(point, signs=self._raised - self._objective, diagonal=self._listed[: self._m], cuts=cuts)

    def _assemble(self) -> None:
        self.lagrangian: Floats = (self._columns @ self._listed).reshape(self._raised.shape)
        self.lagrangian += self._raised

    def _set_constraints(self, inertia: float) -> None:
        """The listed constraints as a matrix, with each multiplier's rate. That is less where cuts share entries."""
        m = self._m
        coefficients, cells, constants = self._cuts.rows(m)
        diagonal = np.arange(1, m + 1, dtype=np.int32)[:, None] * np.array([m + 2, 1], np.int32)
        starts = np.concatenate([2 * np.arange(m), 2 * m + cells.shape[1] * np.arange(len(cells) + 1)], dtype=np.int32)
        entries = np.concatenate([np.tile(np.array([1, -1], np.float32), m), coefficients.ravel()])
        shape = m + len(cells), (m + 1) ** 2
        rows = csr_array((entries, np.concatenate([diagonal.ravel(), cells.ravel()]), starts), shape)
        rows.eliminate_zeros()
        entries = rows.data
        rows.data = np.abs(entries)
        columns = csc_array((rows.data, rows.indices, rows.indptr), shape[::-1])
        is_cut = np.arange(shape[0]) >= m
        crowding = columns @ (is_cut * np.float32(0.5))
        crowding[: m + 1] /= inertia
        rates = np.where(is_cut, _CUT_RATE / np.maximum(rows @ crowding, 1) ** _CROWDING_POWER, _DIAGONAL_RATE)
        rows.data = entries * np.repeat(rates, np.diff(rows.indptr))
        # An entry off the diagonal stands for two.
        columns.data = entries / 2
        columns.data[: 2 * m : 2] = 1
        self._rows = rows
        self._columns = columns
        self._constants = np.concatenate([np.zeros(m, np.float32), constants])
        self._drift = rates * self._constants * (_GAIN * (1 - self._memory))


def _gram(vectors: Floats, out: Floats) -> Floats:
    return np.asarray(blas.ssyrk(_GAIN, vectors.T, trans=1, lower=1, c=out.T, overwrite_c=1).T)
