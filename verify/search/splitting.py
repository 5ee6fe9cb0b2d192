"""Douglas-Rachford splitting for the programs that share the shape of (3) and (6):

    maximise <L, Z>  subject to  Z psd,  0 <= Z <= 1,  tr Z fixed,  the sum off the diagonal within a range.

It alternates between the semidefinite matrices of that trace and the polytope of the other constraints.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from verify.budget import Budget
from verify.instance import Array
from verify.search.projections import eigenpairs, gram, project_simplex
from verify.search.spectrum import add_to_diagonal, inner, least_eigenvalue

# How many float64 matrices the iteration holds at its peak.
COPIES = 14

_RELAXATION = 1.8
_PERIOD = 10
# How far the step may move from its first value. One huge weight makes that value far too small.
_SHORTEST_STEP, _LONGEST_STEP = 2.0**-10, 2.0**20
_SINGLE_PRECISION_ABOVE = 3e-5
_NEWTON_STEPS = 80


@dataclass(frozen=True)
class Program:
    """The objective L, with a zero diagonal and entries of about size 1, and the constraints' constants."""

    objective: Array
    trace: float
    least_spread: float
    most_spread: float


@dataclass(frozen=True)
class Iterate:
    """A point Z that meets every constraint but semidefiniteness, with the multipliers Y of those constraints.

    ``residual`` is the distance from Z to the latest semidefinite iterate, over the size of Z.
    """

    program: Program
    point: Array
    multipliers: Array
    residual: float

    @cached_property
    def value(self) -> float:
        return inner(self.program.objective, self.point)

    @cached_property
    def least_eigenvalue(self) -> float:
        return least_eigenvalue(self.point, accurate=True)[0]

    @cached_property
    def upper_bound(self) -> float:
        """Z maximises <Y, .> over the polytope, and <L - Y, .> is at most the trace times its largest eigenvalue."""
        largest = -least_eigenvalue(self.multipliers - self.program.objective, accurate=True)[0]
        return self.program.trace * largest + inner(self.multipliers, self.point)

    def feasible_point(self) -> Array:
        """Z, moved towards Slater's point until it is semidefinite."""
        size, trace = len(self.point), self.program.trace
        entry = self.program.least_spread / (size * (size - 1))
        room, deficit = max(0.0, trace / size - entry), max(0.0, -self.least_eigenvalue)
        share = deficit / (deficit + room) if deficit else 0.0
        return add_to_diagonal((1 - share) * self.point + share * entry, share * room)


def iterates(
    program: Program,
    budget: Budget,
    name: str,
    project: Callable[[Array], Array] | None = None,
    start: Array | None = None,
) -> Iterator[Iterate]:
    """A starting point, and then one iterate for each eigendecomposition that the budget allows.

    ``project`` gives the nearest point of another polytope, such as that of (33). ``start`` is a guess at Z.
    """
    objective, project = program.objective, project or _Polytope(program).project
    step = first_step = program.trace / (math.sqrt(inner(objective, objective)) or 1.0)
    state = np.zeros_like(objective) if start is None else start.astype(np.float64)
    rank, residual, seconds = len(objective), 1.0, 0.0
    point = project(state)
    mark = point, state - point
    for count in itertools.count(1):
        yield Iterate(program, point, (state - point) / step, residual)
        if not budget.allows(2 * seconds):
            return
        started, precision = budget.elapsed, np.float32 if residual > _SINGLE_PRECISION_ABOVE else np.float64
        factor = _nearest_factor((2 * point - state + step * objective).astype(precision), program.trace, rank)
        move, rank = gram(factor) - point, factor.shape[1]
        residual = math.sqrt(inner(move, move) / inner(point, point))
        state += _RELAXATION * move
        point = project(state)
        if count % _PERIOD == 0:
            change = _rebalance(point - mark[0], state - point - mark[1])
            change = min(max(change, _SHORTEST_STEP * first_step / step), _LONGEST_STEP * first_step / step)
            state, step = point + change * (state - point), change * step
            mark = point, state - point
        seconds = budget.elapsed - started
        budget.step(f"{name}: step {count}, residual {residual:.1e}")


def _nearest_factor(matrix: Array, trace: float, rank: int) -> Array:
    """F, where F F' is the nearest semidefinite matrix of that trace. A low ``rank``, a guess, saves half the time."""
    size, wanted = len(matrix), rank + rank // 4 + 4
    is_partial = 5 * wanted <= size
    if is_partial:
        values, vectors = eigh(matrix.T, subset_by_index=(size - wanted, size - 1), check_finite=False)
    else:
        values, vectors = eigenpairs(matrix)
    if is_partial and (len(values) < wanted or project_simplex(values, trace)[0] > 0):
        values, vectors = eigenpairs(matrix)
    kept = project_simplex(values, trace)
    return np.asarray(vectors[:, kept > 0] * np.sqrt(kept[kept > 0]))


def _rebalance(primal: Array, dual: Array) -> float:
    """The factor for the step that brings the point and the scaled multipliers closer to moving equally far."""
    ratio = math.sqrt((inner(primal, primal) + 1e-30) / (inner(dual, dual) + 1e-30))
    return 1.0 if 1 / 2 < ratio < 2 else min(max(math.sqrt(ratio), 1 / 2), 2)


class _Polytope:
    """Projection on the linear constraints. Each threshold starts from its last value."""

    def __init__(self, program: Program) -> None:
        self.program, self.diagonal_level, self.level = program, 0.0, 0.0

    def project(self, matrix: Array) -> Array:
        program, others = self.program, matrix.copy()
        np.fill_diagonal(others, -np.inf)
        total = program.least_spread
        if total < program.most_spread:
            total = min(max(float(np.clip(others, 0, 1).sum()), total), program.most_spread)
        point, self.level = _fill(others, total, self.level)
        diagonal, self.diagonal_level = _fill(matrix.diagonal(), program.trace, self.diagonal_level)
        np.fill_diagonal(point, diagonal)
        return point


def _fill(values: Array, total: float, level: float) -> tuple[Array, float]:
    """``values`` less a level, clipped to [0, 1] so that they sum to ``total``: Newton's method within a bracket."""
    low, high, reach = -math.inf, math.inf, 1.0
    for _ in range(_NEWTON_STEPS):
        filled = np.clip(values - level, 0, 1)
        excess = float(filled.sum()) - total
        if abs(excess) <= 1e-13 * total:
            break
        low, high = (level, high) if excess > 0 else (low, level)
        free = np.count_nonzero(filled) - np.count_nonzero(filled == 1)
        level, reach = level + (excess / free if free else math.copysign(reach, excess)), 2 * reach
        if not low < level < high:
            if math.isinf(high - low) or not low < (low + high) / 2 < high:
                break
            level = (low + high) / 2
    return filled, level
