"""``verify.solve_partition``: which partition is best, with blocks of any number and size?"""

import math
from fractions import Fraction
from typing import Unpack

import numpy as np

from verify import interrupts
from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress
from verify.data import load
from verify.data.members import partition_blocks
from verify.decimals import as_typed_number
from verify.errors import InputError, option
from verify.files import PathLike
from verify.instance import Instance
from verify.outcomes import Objective
from verify.problems.clustering.comparison import moved_rows
from verify.problems.clustering.compiling import load_loops
from verify.problems.clustering.search import Search
from verify.problems.optimise import optimise
from verify.proof.evidence import Evidence
from verify.proof.format import Proof
from verify.proof.subjects.clustering import PARAMETERS, Clustering
from verify.proof.verdict import Conclusion
from verify.reading import Reading
from verify.results.partition import GivenPartition, PartitionResult
from verify.workers import Workers


def solve_partition(
    data: object,
    partition: object = None,
    *,
    objective: str | None = None,
    resolution: float | None = None,
    baseline: float | None = None,
    gap: float = 0.0,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: float = math.inf,
    resume: Proof | PathLike | None = None,
    checkpoint: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> PartitionResult:
    """Find the best partition, and prove that it is best or how far off it can be.

    At a limit, or on Ctrl-C, the answer is the best partition so far with a proved bound.

    Args:
        data: Whatever ``verify.load`` takes. ``reading`` holds its options.
        partition: One to start from and compare with: a file, lists of labels, a mapping or igraph's clustering.
        objective: ``modularity``, the default, or ``weight``: the total of L_ij - baseline over the pairs in blocks.
        resolution: Modularity's resolution. The default is 1.
        baseline: What each pair in a block costs, for ``weight``. The default is 0.
        gap: Stop once the bound is within this share of the value.
        time_limit: Seconds for the whole call, the final check included.
        max_steps: The most nodes to expand. It gives the same answer on every run, in one process.
        resume: A proof of the same question to go on from, or its path.
        checkpoint: A file that gets the proof about every minute, and at the end.
        jobs: How many processes search. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers search instead.
        progress: Called with a line of text as the search goes on.

    >>> two_edges = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    >>> result = solve_partition(two_edges)
    >>> print(result.status, result.partition, result.value)
    optimal [[0, 1], [2, 3]] 0.5
    """
    budget = Budget(time_limit, max_steps, progress)
    question = _question(objective, resolution, baseline)
    share = float(as_typed_number("gap", gap, least=0, most=1))
    workers = Workers(jobs, scheduler, prepare=load_loops)
    with interrupts.immediate():
        instance = load(data, **reading)
        if question["objective"] == Objective.MODULARITY:
            _require_modularity(instance)
        blocks = np.arange(instance.n)
        if partition is not None:
            blocks = partition_blocks(instance, partition, header=reading.get("header"))
        start = Clustering.posed(instance, question, partition=blocks)
        evidence = Evidence(start)
        search = Search(evidence.subject, budget, share)
    with interrupts.deferred(), workers:
        run = optimise(evidence, search, budget, workers, resume=resume, checkpoint=checkpoint)
        conclusion = run.conclusion
        given = None if partition is None else _compared(start, conclusion)
        last = (budget.elapsed, conclusion.figure(conclusion.subject.value), conclusion.figure(_bound(conclusion)))
        history = (*search.incumbent.history, last)
        return PartitionResult(
            conclusion, run.method, search.nodes, budget.elapsed, run.stopped, history, run.saved, given
        )


def _question(objective: str | None, resolution: float | None, baseline: float | None) -> dict[str, str]:
    """The question, as a proof's header stores it."""
    if objective not in (None, *PARAMETERS):
        raise InputError(f"{option('objective')} takes {' or '.join(PARAMETERS)} for a partition, not {objective!r}")
    chosen = Objective(objective or Objective.MODULARITY)
    numbers = {"resolution": resolution, "baseline": baseline}
    for other, name in PARAMETERS.items():
        if other != chosen and numbers[name] not in (None, Clustering.defaults[name]):
            raise InputError(f"{option(name)} goes with {option('objective', str(other))}")
    name = PARAMETERS[chosen]
    number = Clustering.defaults[name] if numbers[name] is None else numbers[name]
    parameter = as_typed_number(name, number, least=0 if chosen == Objective.MODULARITY else -math.inf)
    return {"objective": str(chosen), name: str(parameter)}


def _require_modularity(instance: Instance) -> None:
    if instance.entries.min(initial=0) < 0:
        raise InputError(
            f"modularity is not defined for negative weights: use {option('objective', 'weight')} for signed data"
        )
    if not instance.edges:
        raise InputError("modularity is not defined for a graph with no edge")


def _compared(given: Clustering, conclusion: Conclusion[Clustering]) -> GivenPartition:
    best = conclusion.subject
    return GivenPartition(
        value=conclusion.figure(given.value),
        behind=conclusion.figure(best.value - given.value),
        behind_at_most=conclusion.figure(_bound(conclusion) - given.value),
        blocks=int(given.blocks.max()) + 1,
        moved=best.data.labels_of(moved_rows(given.blocks, best.blocks)),
    )


def _bound(conclusion: Conclusion[Clustering]) -> Fraction:
    assert conclusion.facts.upper_bound is not None
    return conclusion.facts.upper_bound
