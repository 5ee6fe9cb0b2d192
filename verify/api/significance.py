"""``verify.significance``: is this group more than chance?"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Unpack

import numpy as np

from verify import interrupts
from verify.api.posing import questions_of
from verify.api.question import Asked, Size, given_rows, reading_for
from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress
from verify.data import load
from verify.errors import InputError, option, whole_number
from verify.files import PathLike
from verify.instance import Instance
from verify.problems.densest.questions import Question
from verify.problems.significance import nulls
from verify.problems.significance.sizes import score_of
from verify.problems.significance.supplied import Folder, Function
from verify.problems.significance.trial import Trial
from verify.proof.claims import float_nearest
from verify.proof.evidence import Evidence, conclude
from verify.reading import Reading
from verify.results.significance import SignificanceResult, SizeRow
from verify.threads import blas_threads_for
from verify.workers import Workers

_BUILT_IN = ("shuffle", "degrees", "samples")
_MOST_DRAWS = 10**7
# Nodes for one size of one draw. The sequential rule limits how many draws can use them in vain.
_DEFAULT_STEPS = 300

NullFunction = Callable[[np.random.Generator], object]


def significance(
    data: object,
    community: object = None,
    k: Size | Iterable[int] | None = None,
    *,
    null: str | PathLike | NullFunction | None = None,
    draws: int = 999,
    seed: int | None = None,
    objective: str | None = None,
    resolution: float | None = None,
    group: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> SignificanceResult:
    """How likely chance alone is to give some set as good as this one. The p-value holds however the set was found.

    It also holds at the time limit and on Ctrl-C, where the draws that were not made count against the group.

    Args:
        data: Whatever ``verify.load`` takes. ``reading`` holds its options.
        community: The group: its labels, or a file. ``group`` chooses among several. Without it, one is searched for.
        k: The size, or ``(rows, columns)``; or a list or a range of sizes, whose choice the p-value then allows for.
        null: What chance means: ``shuffle`` (the weights), ``degrees`` (of a graph stay), ``samples`` (are permuted,
            with ``correlate``), a folder of matrices, or a function from a ``numpy.random.Generator`` to a matrix.
        draws: The most matrices to draw from the null. With 0, ``shuffle`` uses its formula alone.
        seed: The seed of the draws. The default is taken from the data's hash.
        objective: ``weight``, the default; ``least``; ``absolute``; or ``modularity``, with its ``resolution``.
        time_limit: Seconds for the whole call.
        max_steps: The most nodes for one size of one draw, after which the draw is unsettled. The default is 300.
        jobs: How many processes draw. The default is one for each core. The answer does not depend on it.
        scheduler: The address of a Dask scheduler, whose workers draw instead.
        progress: Called with a line of text as the test goes on.

    >>> graph = np.zeros((40, 40))
    >>> graph[:8, :8] = 1
    >>> result = significance(graph, k=8, null="shuffle")
    >>> print(result.method, result.community, round(result.log10_p_value))
    formula [0, 1, 2, 3, 4, 5, 6, 7] -33
    """
    budget = Budget(time_limit, _DEFAULT_STEPS if max_steps is None else max_steps, progress)
    name = _name_of(null)
    planned = whole_number("the number of draws", draws, 0 if null == "shuffle" else 1, _MOST_DRAWS)
    seed = None if seed is None else whole_number("the seed", seed, 0)
    workers = Workers(jobs, scheduler, prepare=partial(import_module, "verify.problems.significance.draws"))
    with interrupts.immediate():
        instance = load(data, **reading_for(data, k, reading))
        if instance.n < 2:
            raise InputError("a test needs at least two vertices")
        given = given_rows(instance, community, group, reading)
        if given is None and k is None:
            given = instance.community
        questions = questions_of(instance, k, given, Asked(objective, resolution).terms(instance, given))
        # One fixed default would give every data set of a study the same draws.
        seed = int(instance.digest[:7], 16) if seed is None else seed
        trial = Trial(questions, _null(instance, null, seed), seed, planned, budget)
    with interrupts.deferred(), blas_threads_for(1):
        trial.run(given, workers)
        p_value, method = trial.p_value
        return SignificanceResult(
            conclusion=conclude(Evidence(trial.subject)),
            p_value=p_value.value,
            log10_p_value=p_value.log10,
            method=method,
            null=name,
            seed=seed,
            planned=trial.rule.planned,
            outcomes=tuple(trial.draws),
            choices=tuple(map(_as_typed, questions)),
            sizes=_size_rows(trial, questions),
            is_given=given is not None,
            is_plain_chance=trial.is_plain_chance,
            seconds=budget.elapsed,
            stopped=budget.stop,
        )


def _name_of(null: object) -> str:
    if callable(null):
        return "function"
    if isinstance(null, str) and null in _BUILT_IN:
        return null
    if isinstance(null, str | os.PathLike) and os.path.isdir(null):  # noqa: PTH112 (Path raises on a long name)
        folder = os.fspath(null)
        return f"./{folder}" if folder in (*_BUILT_IN, "function") else folder
    problem = "say what chance means" if null is None else f"{null!r:.100} is neither a null nor a folder"
    raise InputError(
        f"{problem}: {option('null', 'degrees')} suits a network, {option('null', 'samples')} correlations from "
        f"{option('correlate')}, {option('null', 'shuffle')} independent weights, and {option('null', 'FOLDER')} "
        "takes matrices of your own"
    )


def _null(data: Instance, null: str | PathLike | NullFunction | None, seed: int) -> nulls.Null | Folder | Function:
    if callable(null):
        return Function(data, null, seed)
    if null == "shuffle":
        nulls.require_no_correlations(data)
        return nulls.Shuffle(data)
    if null == "degrees":
        return nulls.Degrees(data, nulls.stream(seed))
    return nulls.Samples(data) if null == "samples" else Folder(data, Path(str(null)))


def _as_typed(question: Question) -> str:
    rows = question.first_side
    return str(question.k) if rows is None else f"{rows}x{question.k - rows}"


def _size_rows(trial: Trial, questions: Sequence[Question]) -> tuple[SizeRow, ...] | None:
    if len(questions) == 1:
        return None
    scale = trial.scale
    rows = []
    for place, subject in trial.subjects.items():
        sign = 1 if subject.unit > 0 else -1
        score = score_of(subject)
        typical = None if scale is None else float_nearest(sign * scale.typical[place])
        level = None if scale is None else float_nearest(scale.level(place, score))
        rows.append(SizeRow(subject.k, float_nearest(sign * score), typical, level))
    return tuple(rows)
