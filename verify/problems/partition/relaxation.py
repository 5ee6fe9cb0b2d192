"""Solving (33) itself, for Z = ((r - 1) Y + J) / r. Only its linear constraints differ from those of (3)."""

from collections.abc import Iterator

import numpy as np

from verify.arrays import Floats
from verify.budget import Budget
from verify.limits import require_dense
from verify.results.relaxation import Relaxation
from verify.search import relaxation
from verify.search.pace import Copies
from verify.search.programs import Iterate, Program, iterates
from verify.search.spectrum import inner
from verify.search.units import working_copy

_MAX_SWEEPS = 40
_DAMPING = 0.9
_INEXACTNESS = 1e-2
_ROUNDING = 1e-13


def solve_partition_relaxation(matrix: Floats, count: int, budget: Budget, tolerance: float) -> Relaxation:
    """An optimum of (33) for ``count`` blocks, or the last iterate when the budget runs out."""
    n = len(matrix)
    require_dense(n, Copies.SOLVER)
    data, units = working_copy(matrix)
    k = n // count
    if k in (1, n) or not data.any():
        point = np.kron(np.eye(count), np.ones((k, k)))
        return relaxation.known_optimum(point, units.restore(inner(data, point) / 2, n * (k - 1) / 2))
    return relaxation.converge(partition_iterates(data, k, budget, "solving the relaxation"), units, tolerance)


def partition_iterates(
    data: Floats, k: int, budget: Budget, name: str, start: Floats | None = None
) -> Iterator[Iterate]:
    n = len(data)
    return iterates(Program(data, n, n * (k - 1), n * (k - 1)), budget, name, _RowSums(n, k).project, start)


class _RowSums:
    """Projection on Z >= 0, Z_ii = 1 and Z 1 = K 1: max(M_ij - v_i - v_j, 0), starting from the last v."""

    def __init__(self, n: int, k: int) -> None:
        self.k = k
        self.levels = np.full(n, (1 - k) / (2 * n - 2))
        self.last = np.zeros(n)

    def project(self, matrix: Floats) -> Floats:
        """The row sums are met to a small share of the distance that the matrix has moved."""
        moved = np.abs(matrix[0] - self.last).max()
        self.last = matrix[0].copy()
        point = np.empty_like(matrix)
        for _ in range(_MAX_SWEEPS):
            np.subtract(matrix, self.levels, out=point)
            point -= self.levels[:, None]
            np.fill_diagonal(np.maximum(point, 0, out=point), 0)
            excess = point.sum(axis=1) - (self.k - 1)
            if np.abs(excess).max() <= _INEXACTNESS * moved + _ROUNDING * self.k:
                break
            # Newton's step for each row, held back where entries are yet to turn positive, less half its common part.
            slopes = np.count_nonzero(point, axis=1) + 1 + 4 * np.maximum(-excess, 0)
            self.levels += _DAMPING * (excess / slopes - excess.sum() / (2 * slopes.sum()))
        np.fill_diagonal(point, 1)
        return point
