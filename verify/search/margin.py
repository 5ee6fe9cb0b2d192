"""Douglas-Rachford splitting for the programs that share the shape of (3) and (6):

    maximise <L, Z>  subject to  Z psd,  0 <= Z <= 1,  tr Z fixed,  the sum off the diagonal within a range.

It alternates between the semidefinite matrices of that trace and the polytope of the other constraints.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigvalsh

from verify.instance import Array
from verify.search.projections import project_psd

_MEMORY = 6
_RELAXATION = 1.6
_PERIOD = 10
_SINGLE_PRECISION_ABOVE = 3e-5
_NEWTON_STEPS = 80
_FIRST = 1.0
_BAL = 1.0

COPIES = 12 + _MEMORY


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
        return _inner(self.program.objective, self.point)

    @cached_property
    def least_eigenvalue(self) -> float:
        return _eigenvalue(self.point, 0)

    @cached_property
    def upper_bound(self) -> float:
        """Z maximises <Y, .> over the polytope, and <L - Y, .> is at most the trace times its largest eigenvalue."""
        largest = _eigenvalue(self.program.objective - self.multipliers, len(self.point) - 1)
        return self.program.trace * largest + _inner(self.multipliers, self.point)

    def feasible_point(self) -> Array:
        """Z, moved towards Slater's point until it is semidefinite."""
        size, trace = len(self.point), self.program.trace
        entry = self.program.least_spread / (size * (size - 1))
        room, deficit = max(0.0, trace / size - entry), max(0.0, -self.least_eigenvalue)
        share = deficit / (deficit + room) if deficit else 0.0
        point = (1 - share) * self.point + share * entry
        point[np.diag_indices(size)] += share * room
        return point


def iterates(program: Program) -> Iterator[Iterate]:
    """One iterate after every few eigendecompositions, without end."""
    objective, size = program.objective, len(program.objective)
    polytope, accelerator = _Polytope(program), _Anderson(size)
    step = _FIRST * program.trace / (math.sqrt(_inner(objective, objective)) or 1.0)
    state, residual = np.zeros((size, size)), 1.0
    point = polytope.project(state)
    while True:
        before = point, state - point
        for _ in range(_PERIOD):
            precision = np.float32 if residual > _SINGLE_PRECISION_ABOVE else np.float64
            move = project_psd((2 * point - state + step * objective).astype(precision), program.trace) - point
            residual = math.sqrt(_inner(move, move) / _inner(point, point))
            state = accelerator.advance(state, move)
            point = polytope.project(state)
            yield Iterate(program, point, (state - point) / step, residual)
        primal, dual = point - before[0], state - point - before[1]
        ratio = _BAL * math.sqrt((_inner(primal, primal) + 1e-30) / (_inner(dual, dual) + 1e-30))
        if not 1 / 2 < ratio < 2:
            factor = min(max(math.sqrt(ratio), 0.5), 2)
            state, step = point + factor * (state - point), factor * step
            accelerator.forget()


def _inner(left: Array, right: Array) -> float:
    return float(np.einsum("ij,ij->", left, right))


def _eigenvalue(matrix: Array, index: int) -> float:
    return float(eigvalsh(matrix, subset_by_index=(index, index), check_finite=False)[0])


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


class _Anderson:
    """Anderson acceleration: take the mix of the last few steps whose combined move is shortest."""

    def __init__(self, size: int) -> None:
        self.targets = np.zeros((_MEMORY, size * size), dtype=np.float32)
        self.moves = np.zeros((_MEMORY, size * size), dtype=np.float32)
        self.products = np.zeros((_MEMORY, _MEMORY))
        self.forget()

    def forget(self) -> None:
        self.count, self.length = 0, math.inf
        self.last: tuple[Array, Array] | None = None

    def advance(self, state: Array, move: Array) -> Array:
        target, length = state + _RELAXATION * move, _inner(move, move)
        if self.last is not None and self.count > 0 and length > 2 * self.length:
            plain = self.last[0]
            self.forget()
            return plain
        last, self.last, self.length = self.last, (target, move), length
        if last is None:
            return target
        slot, self.count = self.count % _MEMORY, self.count + 1
        used = min(self.count, _MEMORY)
        self.targets[slot], self.moves[slot] = (target - last[0]).ravel(), (move - last[1]).ravel()
        moves = self.moves[:used]
        self.products[slot, :used] = self.products[:used, slot] = np.einsum("ij,j->i", moves, self.moves[slot])
        products = self.products[:used, :used]
        system = products + (1e-6 * products.trace() + 1e-8 * length + 1e-300) * np.eye(used)
        mix = np.linalg.solve(system, np.einsum("ij,j->i", moves, move.ravel().astype(np.float32)))
        return target - np.einsum("i,ij->j", mix.astype(np.float32), self.targets[:used]).reshape(state.shape)
