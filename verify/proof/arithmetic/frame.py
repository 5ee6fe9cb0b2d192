"""The data in the units of a step. Scaling and shifting the weights changes no optimum of the relaxations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from verify.arrays import Floats, Rows, row_blocks
from verify.errors import require
from verify.instance import Instance, with_entries
from verify.limits import require_memory
from verify.proof.arithmetic.interval import Interval
from verify.proof.format import Step

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_EXPONENT = 2200


@dataclass(frozen=True)
class Frame:
    """The real matrix with entries L_ij 2^exponent - shift off the diagonal, and zeros on it."""

    instance: Instance
    exponent: int = 0
    shift: float = 0.0

    @classmethod
    def of(cls, instance: Instance, step: Step) -> Frame:
        return cls(instance, step.integer("exponent", -MAX_EXPONENT, MAX_EXPONENT), step.number("shift"))

    def block(self, rows: Rows, columns: Rows) -> Floats:
        """Distinct rows and columns as a fresh array. An entry x is within 2 UNIT |x| + 2 TINY of the real one."""
        block = self.instance.block(rows, columns)
        for run in row_blocks(*block.shape):
            part = self._scale(block[run])
            part -= self.shift
            require(np.isfinite(part).all(), "a weight overflows in the units of the step")
        _, at_rows, at_columns = np.intersect1d(rows, columns, assume_unique=True, return_indices=True)
        block[at_rows, at_columns] = 0
        return block

    def weights_to(self, members: Rows) -> Interval:
        """Enclose every vertex's total weight to ``members``: the paper's e_i, (4)."""
        if self.instance.is_sparse and self.shift == 0:
            rows = self.instance.sparse[members]
            self._scale(rows.data)
        else:
            require_memory(16 * len(members) * self.instance.n, "the community's rows of the data")
            rows = self.block(members, np.arange(self.instance.n))
        return Interval.around(rows.sum(axis=0), abs(rows).sum(axis=0), len(members))

    def _scale(self, weights: Floats) -> Floats:
        """Scale in place. That is exact, but for underflow."""
        if abs(self.exponent) <= 1000:
            return np.multiply(weights, 2.0**self.exponent, out=weights)  # the same as ldexp, and far quicker
        return np.ldexp(weights, self.exponent, out=weights)


def scaled_weights(instance: Instance, step: Step) -> csr_array:
    """The data times 2^exponent, exactly."""
    data, exponent = instance.sparse, step.integer("exponent", -MAX_EXPONENT, MAX_EXPONENT)
    if exponent == 0:
        return data
    weights = np.ldexp(data.data, exponent)
    require((np.ldexp(weights, -exponent) == data.data).all(), "scaling the data rounds a weight")
    return with_entries(data, weights)


def sparse_weights_to(matrix: csr_array, rows: Rows) -> Interval:
    """Enclose each row's total in the columns ``rows``. The other columns add zeros, which round nothing."""
    indicator = np.zeros(matrix.shape[0])
    indicator[rows] = 1
    sums = matrix @ indicator
    sizes = sums if matrix.data.min(initial=0) >= 0 else with_entries(matrix, np.abs(matrix.data)) @ indicator
    return Interval.around(sums, sizes, min(len(rows), int(np.diff(matrix.indptr).max())))
