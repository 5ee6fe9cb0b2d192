"""``verify.check``: does this proof hold for this data?"""

import os
from dataclasses import replace
from typing import Unpack

from verify import interrupts
from verify.api.question import Asked, Size, checked_size, given_rows, is_block, reading_for
from verify.arrays import Rows, groups_of
from verify.budget import DEFAULT_TIME_LIMIT, Budget, Progress, Stop
from verify.case import is_case
from verify.data import load
from verify.data.members import partition_blocks
from verify.errors import InputError, OutOfTime, Rejected, whole_number
from verify.files import PathLike
from verify.instance import Instance
from verify.outcomes import Status
from verify.proof.clock import timed
from verify.proof.format import Proof
from verify.proof.verdict import Conclusion
from verify.reading import FILE_OPTIONS, Reading, as_typed, recorded, restored
from verify.results.check import Checker, CheckResult
from verify.threads import blas_threads_for

CLAIMS = ("recovered", "not-recovered", "optimal", "bounded")

# Version 1 merged the floats of repeated edges, and not the decimals that they stand for.
_FLOAT_MERGES = {"sum": "float-sum", "mean": "float-mean"}


def check(
    data: object,
    proof: Proof | PathLike,
    *,
    exact: bool = False,
    expect: str | None = None,
    community: object = None,
    partition: object = None,
    k: Size | None = None,
    blocks: int | None = None,
    group: str | None = None,
    objective: str | None = None,
    resolution: float | None = None,
    baseline: float | None = None,
    include: object = None,
    exclude: object = None,
    keep: int | None = None,
    within: float | None = None,
    recheck: bool = False,
    digits: int | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> CheckResult:
    """Check a proof, with no search. A proof that fails gives ``valid=False`` and a reason; it does not raise.

    With none of the arguments that pin it down, the question is the proof's own, and ``statement`` spells it out. With
    any of them, or with ``recheck``, it is yours: an option that you do not give has its default.

    Args:
        data: Whatever ``verify.load`` takes. ``reading`` holds its options.
        proof: A proof, or the path of one.
        exact: Use the second checker, which works in exact arithmetic.
        expect: Fail unless the proof establishes this claim.
        community: Fail unless the proof is about these labels. ``group`` says which, if they are of several groups.
        partition: Fail unless the proof is about these blocks.
        k: Fail unless the proof is about a set of this size, or a block of ``(rows, columns)``.
        blocks: Fail unless the proof is about a partition into this many equal blocks.
        objective: Fail unless the proof is about this objective. So too for the other options of a question, from
            ``resolution`` to ``within``. With ``keep``, ``community`` is the set that is kept and not the answer.
        recheck: Try the proof even if it was made for a matrix with another hash.
        digits: Also give the proof's residuals and eigenvalues to this many digits.
        time_limit: Seconds after which the proof is neither accepted nor rejected.
        progress: Called with a line of text as the check goes on.
    """
    budget = Budget(time_limit, progress=progress)
    if expect not in (None, *CLAIMS):
        raise InputError(f"there is no claim {expect!r} to expect: choose from {', '.join(CLAIMS)}")
    if not isinstance(proof, Proof | str | os.PathLike):
        raise InputError(f"the proof must be a Proof or the path of one, not {type(proof).__name__}")
    if digits is not None:
        from verify.referee.digits import precision, require_digits

        require_digits(digits)
    checker = Checker.EXACT if exact else Checker.FLOAT
    try:
        proof = proof if isinstance(proof, Proof) else Proof.load(proof)
    except Rejected as rejection:
        return CheckResult(checker, budget.elapsed, load(data, **reading), reason=str(rejection))
    asked = Asked(objective, resolution, include, exclude, keep, within, baseline)
    is_pinned = recheck or any(pin is not None for pin in (expect, community, partition, k, blocks, *asked))
    instance = load(data, **_reading(data, proof, reading_for(data, k, reading), is_pinned=is_pinned))
    members = given_rows(instance, community, group, reading)
    terms = asked.terms(instance, members)
    if k is not None:
        terms |= {"k": checked_size(instance, k), "k.sides": is_block(k)}
    # The best of the partitions into equal blocks must not pass for the best of all.
    if blocks is not None or expect in tuple(Status):
        terms["blocks"] = None if blocks is None else whole_number("blocks", blocks, 1)
    answer = _expected_answer(instance, members if keep is None else None, partition, reading.get("header"))
    result = CheckResult(checker, 0.0, instance, proof)
    try:
        with interrupts.immediate():
            conclusion = _run(checker, instance, proof, budget, recheck)
            if is_pinned:
                conclusion.require_answer_to(expect, terms, answer)
        result = replace(result, conclusion=conclusion)
    except Rejected as rejection:
        result = replace(result, reason=f"{rejection}{_other_reading(instance, proof)}")
    except OutOfTime as stop:
        result = replace(result, reason=str(stop), stopped=Stop.LIMIT)
    result = replace(result, seconds=budget.elapsed)
    return replace(result, precision=precision(instance, proof, digits)) if digits and result.valid else result


def _reading(data: object, proof: Proof, given: Reading, *, is_pinned: bool) -> Reading:
    """The user's options. Unless the question is theirs, the proof's own fill the gaps."""
    options = recorded(given)
    is_file = isinstance(data, str | os.PathLike)
    if not (is_pinned or (isinstance(data, str | os.PathLike) and is_case(data))):
        options = {name: text for name, text in proof.options.items() if is_file or name not in FILE_OPTIONS} | options
    if proof.decimals is None and (merge := _FLOAT_MERGES.get(options.get("symmetrize", ""))):
        options["symmetrize"] = merge
    return restored(options)


def _expected_answer(
    instance: Instance, members: Rows | None, partition: object, header: bool | None
) -> tuple[str, list[list[int]]] | None:
    if members is not None and partition is not None:
        raise InputError("a proof is about a community or a partition, so expect only one of them")
    if members is not None:
        return "community", [members.tolist()]
    if partition is not None:
        return "partition", sorted(
            rows.tolist() for rows in groups_of(partition_blocks(instance, partition, header=header))
        )
    return None


def _run(checker: Checker, instance: Instance, proof: Proof, budget: Budget, recheck: bool) -> Conclusion:
    if checker == Checker.EXACT:
        from verify.exact.checker import check_proof
    else:
        from verify.proof.checker import check_proof
    with blas_threads_for(instance.n), timed(budget.remaining, budget.progress):
        return Conclusion(*check_proof(instance, proof, recheck=recheck), proof)


def _other_reading(instance: Instance, proof: Proof) -> str:
    """How the proof's data was read, if that may be why it is other data."""
    if proof.data == instance.digest or proof.options == instance.options:
        return ""
    theirs, yours = (as_typed(options) or "no options" for options in (proof.options, instance.options))
    return f" (the proof's data was read with {theirs}, and this with {yours})"
