"""``verify.solve_relaxation``: the optimal Z of (3), as a numerical solver gives it."""

from typing import Any

from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress
from verify.data import load
from verify.errors import InputError, whole_number
from verify.results.relaxation import Relaxation
from verify.search import relaxation
from verify.threads import blas_threads_for


def solve_relaxation(
    data: Any,
    k: int,
    *,
    tolerance: float = relaxation.TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress | None = None,
) -> Relaxation:
    """Solve (3) for a community of ``k`` vertices, to a relative ``tolerance``. The result is not a proof.

    >>> solution = solve_relaxation([[0, 1, 0.5], [1, 0, 0.5], [0.5, 0.5, 0]], 2)
    >>> round(solution.value, 3), solution.Z.diagonal().round(3)
    (1.0, array([1., 1., 0.]))
    """
    budget, instance = Budget(time_limit, progress=progress), load(data)
    k = whole_number("k", k, 1, instance.n)
    if not 0 < tolerance < 1:
        raise InputError(f"the tolerance must lie between 0 and 1, not {tolerance}")
    with blas_threads_for(instance.n):
        return relaxation.solve_relaxation(instance.dense, k, budget, tolerance)
