"""``verify.solve``: which K vertices have the largest total weight?"""

import math
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from numbers import Real
from typing import Unpack, overload

from verify import interrupts
from verify.api.posing import questions_of
from verify.api.question import Asked, Size, given_rows, is_several, reading_for
from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress
from verify.data import load
from verify.errors import InputError, whole_number
from verify.files import PathLike
from verify.problems.densest.sizes import Solver
from verify.proof.format import Proof
from verify.reading import Reading
from verify.results.solve import RangeResult, SolveResult
from verify.threads import blas_threads_for
from verify.workers import Workers


class SolveOptions(Reading, total=False):
    """The keywords of ``solve`` that do not change the type of its result."""

    objective: str | None
    resolution: float | None
    include: object
    exclude: object
    community: object
    group: str | None
    keep: int | None
    within: float | None
    gap: float
    runner_up: bool
    time_limit: float
    max_steps: float
    jobs: int | None
    scheduler: str | None
    resume: Proof | PathLike | None
    checkpoint: PathLike | None
    progress: Progress | None


@overload
def solve(  # type: ignore[overload-overlap]  # A pair is rows by columns, though it can be iterated.
    data: object, k: Size | None = None, *, top: None = None, **options: Unpack[SolveOptions]
) -> SolveResult: ...
@overload
def solve(data: object, k: Size | None = None, *, top: int, **options: Unpack[SolveOptions]) -> RangeResult: ...
@overload
def solve(
    data: object, k: Iterable[int], *, top: int | None = None, **options: Unpack[SolveOptions]
) -> RangeResult: ...
def solve(
    data: object,
    k: Size | Iterable[int] | None = None,
    *,
    objective: str | None = None,
    resolution: float | None = None,
    include: object = None,
    exclude: object = None,
    community: object = None,
    group: str | None = None,
    keep: int | None = None,
    top: int | None = None,
    within: float | None = None,
    gap: float = 0.0,
    runner_up: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: float = math.inf,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: Proof | PathLike | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> SolveResult | RangeResult:
    """Find the K-set of largest total weight, and prove that it is best or how far off it can be.

    One size gives a ``SolveResult``; several, or ``top``, give a ``RangeResult``. At a limit, or on Ctrl-C, the answer
    is the best set so far with a proved bound. All the options combine.

    Args:
        data: Whatever ``verify.load`` takes. ``reading`` holds its options.
        k: The size; a list or a range of sizes; or a tuple ``(rows, columns)`` for a block of a table. The default is
            the size of ``community``, or of a case's own.
        objective: ``weight``, the default; ``least``; ``absolute``; or ``modularity``, with its ``resolution``.
        include: Labels that every set must hold. ``exclude`` holds those that it must leave out.
        community: A set to start from and compare with: its labels, or a file. ``group`` chooses among several.
        keep: Every set must hold at least this many of ``community``.
        top: Go on with the best set among the rest, up to this many sets. They share only the labels of ``include``.
        within: Also prove what all sets agree on whose value is within this share of the best.
        gap: Stop once the bound is within this share of the value.
        runner_up: Also find the next best set, and prove how far behind it is.
        time_limit: Seconds for the whole call, the final check included.
        max_steps: The most nodes to expand for each set. It gives the same answer on every run, in one process.
        jobs: How many processes search. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers search instead.
        resume: A proof of the same question to go on from, once it has been checked.
        checkpoint: A file to which the proof so far is written about every minute, and at the end.
        progress: Called with a line of text as the search goes on.

    >>> triangle_and_edge = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]]
    >>> result = solve(triangle_and_edge, k=3)
    >>> print(result.status, result.community, result.value)
    optimal [0, 1, 2] 3.0
    >>> solve(triangle_and_edge, k=3, include=[3], exclude=[0]).community
    [1, 2, 3]
    """
    budget = Budget(time_limit, max_steps, progress)
    if not (isinstance(gap, Real) and 0 <= float(gap) <= 1):
        raise InputError(f"the gap is a share of the value, from 0 to 1 (0.05 is 5%), not {gap!r}")
    ranks = None if top is None else whole_number("top", top, 1)
    workers = Workers(jobs, scheduler, prepare=partial(import_module, "verify.problems.densest.search"))
    with interrupts.immediate():
        instance = load(data, **reading_for(data, k, reading))
    given = given_rows(instance, community, group, reading)
    terms = Asked(objective, resolution, include, exclude, keep, within).terms(instance, given)
    questions = questions_of(instance, k, given, terms)
    if given is not None and keep is None and len(given) not in (question.k for question in questions):
        raise InputError(f"the community has {len(given)} members, which is not a size that was asked for")
    for question in questions:
        question.require_feasible()
    with interrupts.deferred(), workers if max_steps == math.inf else Workers(1) as pool, blas_threads_for(instance.n):
        solver = Solver(pool, float(gap), runner_up, given, resume, checkpoint)
        if is_several(k) or top is not None:
            return solver.several(questions, ranks, budget, by_size=is_several(k))
        return solver.one(questions[0], budget)


def solve_range(data: object, low: int, high: int, **options: Unpack[SolveOptions]) -> RangeResult:
    """``solve`` for each size from ``low`` to ``high`` inclusive."""
    low, high = whole_number("the least size", low, 1), whole_number("the greatest size", high, 1)
    return solve(data, range(low, high + 1), **options)
