"""``verify.certify``: does the relaxation recover this community, or this partition?"""

from __future__ import annotations

import math
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from verify import interrupts
from verify.api.question import given_rows
from verify.arrays import Rows
from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress
from verify.data import load
from verify.data.members import partition_blocks
from verify.errors import ON_COMMAND_LINE, InputError, option, whole_number
from verify.instance import Instance
from verify.problems.recovery import Recovery, decide
from verify.reading import Reading
from verify.results.certify import CertifyResult
from verify.threads import blas_threads_for

if TYPE_CHECKING:
    from verify.proof.evidence import Evidence
    from verify.proof.subject import Subject
    from verify.proof.subjects.community import Community

Posed = tuple[Recovery[Any], "Subject", bool]
"""A problem, a subject of it, and whether that only stands in for an answer that is yet to be found."""


def certify(
    data: object,
    community: object = None,
    *,
    k: int | None = None,
    partition: object = None,
    blocks: int | None = None,
    group: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: float = math.inf,
    margin_tol: float | None = None,
    construction: str | None = None,
    digits: int | None = None,
    cross_check: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> CertifyResult:
    """Decide whether a community is the only optimum of (3), or a partition the only optimum of (33).

    Give one of ``community``, ``k``, ``partition`` and ``blocks``. A generated case needs none.

    Args:
        data: Whatever ``verify.load`` takes. ``reading`` holds its options.
        community: The members' labels, or a file that lists them.
        k: Find a community of this size first. The verdict is about the set found.
        partition: Lists of labels, or a file of ``label block`` lines.
        blocks: Find a partition into this many equal blocks first.
        group: Which group is meant, where ``community`` holds several.
        time_limit: Seconds after which the answer is whatever has been proved.
        max_steps: The same in steps of the search, which gives the same answer on every run.
        margin_tol: Go on until the margin is known this closely, in the data's units.
        construction: Try only this one: theorem1, theorem2, lemma3, lemma4 or theorem7.
        digits: Also give the proof's residuals and eigenvalues to this many digits.
        cross_check: Also solve the relaxation with an outside solver: auto, scs, clarabel or mosek.
        progress: Called with a line of text as the search goes on.

    >>> triangle_and_edge = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])
    >>> print(certify(triangle_and_edge, [0, 1, 2]).verdict, certify(triangle_and_edge, [1, 2, 3]).verdict)
    recovered not-recovered
    """
    budget = Budget(time_limit, max_steps, progress)
    if margin_tol is not None and not (isinstance(margin_tol, Real) and float(margin_tol) > 0):
        raise InputError(f"{option('margin_tol')} takes a positive number, not {margin_tol!r}")
    with interrupts.immediate():
        instance = load(data, **reading)
    if digits is not None:
        from verify.referee.digits import precision, require_digits

        require_digits(digits)
    if cross_check is not None:
        from verify.referee import cross_check as outside
        from verify.search.outside import choose_solver

        choose_solver(cross_check, instance.n)  # refuses, before any work, a solver that cannot run this
    problem, subject, seeking = _posed(instance, community, k, partition, blocks, group, reading)
    with interrupts.deferred():
        with blas_threads_for(instance.n):
            result = decide(problem, subject, budget, seeking=seeking, margin_tol=margin_tol, construction=construction)
        with interrupts.interruptible():
            if digits is not None and result.proof is not None and not interrupts.received():
                result = replace(result, precision=precision(instance, result.proof, digits))
            if cross_check is not None and not interrupts.received():
                second_opinion = outside.cross_check(result, cross_check, time_limit=max(budget.remaining, 0))
                result = replace(result, cross_check=second_opinion)
    return result


def _posed(
    instance: Instance,
    community: object,
    k: int | None,
    partition: object,
    count: int | None,
    group: str | None,
    reading: Reading,
) -> Posed:
    one = community is not None or k is not None
    many = partition is not None or count is not None
    choices = [option("community", "FILE"), option("k", "K"), option("partition", "FILE"), option("blocks", "R")]
    if one and many:
        raise InputError("ask about a community ({} or {}) or a partition ({} or {}), not both".format(*choices))
    if many or (not one and instance.partition is not None):
        blocks = None if partition is None else partition_blocks(instance, partition, header=reading.get("header"))
        return _posed_partition(instance, blocks, count)
    if one or instance.community is not None:
        return _posed_community(instance, given_rows(instance, community, group, reading), k)
    raise InputError("say what to certify: {}, {}, {} or {}".format(*choices))


def _posed_community(instance: Instance, members: Rows | None, k: int | None) -> Posed:
    from verify.problems.community.certify import CommunityRecovery
    from verify.proof.subjects.community import Community

    if members is None and k is None:
        members = instance.community
    size = _size("K", k, None if members is None else len(members), instance.n)
    subject = Community.of(instance, np.arange(size) if members is None else members)
    return CommunityRecovery(_settle_tie), subject, members is None


def _settle_tie(evidence: Evidence[Community], budget: Budget) -> None:
    from verify.problems.densest.decision import settle_tie

    settle_tie(evidence, budget)


def _posed_partition(instance: Instance, blocks: Rows | None, count: int | None) -> Posed:
    from verify.problems.partition.certify import PartitionRecovery, in_order
    from verify.proof.subjects.partition import Partition

    n = instance.n
    if blocks is None and count is None:
        blocks = instance.partition
    count = _size("the number of blocks", count, None if blocks is None else int(blocks.max()) + 1, n)
    if blocks is not None and np.ptp(np.bincount(blocks)):
        sizes = ", ".join(map(str, np.unique(np.bincount(blocks))[:8]))
        other = "hcverify partition --partition FILE" if ON_COMMAND_LINE.get() else "verify.solve_partition"
        raise InputError(
            f"the relaxation (33) needs equal blocks, and their sizes are {sizes}."
            f" For blocks of any size, {other} proves how far they are from the best partition"
        )
    if n % count:
        raise InputError(f"{n:,} vertices do not split into {count:,} blocks of equal size")
    given = np.arange(n) // (n // count) if blocks is None else in_order(blocks)
    return PartitionRecovery(), Partition.of(instance, given), blocks is None


def _size(name: str, asked: int | None, listed: int | None, n: int) -> int:
    """The size that was asked for, which must agree with the one that was listed."""
    size = whole_number(name, listed if asked is None else asked, 1, n)
    if listed not in (None, size):
        raise InputError(f"{name} is given as {size}, but the list has {listed}")
    return size
