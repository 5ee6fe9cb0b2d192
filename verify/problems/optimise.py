"""The one way from a search for the best answer to a conclusion: resume, search, checkpoint, check."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Generic, NamedTuple, Protocol

from verify import interrupts
from verify.arrays import Rows
from verify.budget import Budget, Stop
from verify.files import PathLike
from verify.problems.checkpoint import Checkpoint
from verify.problems.earlier import resumable
from verify.proof.claims import Facts
from verify.proof.evidence import Evidence, conclude
from verify.proof.format import Proof, Step
from verify.proof.verdict import Conclusion, S
from verify.results.common import Saved
from verify.workers import Workers

EARLIER = "an earlier proof"

# Going on from a proof costs about one more check to bound its leaves, and up to two are kept back for the last.
_CHECKS_TO_RESUME = 3


class Bound(NamedTuple):
    """Steps that are not yet checked, what found them, and the bound that the checker will give, after rounding."""

    steps: tuple[Step, ...]
    method: str
    bound: Fraction


class Search(Protocol[S]):
    """A search whose ``answer`` and ``best`` are valid at every checkpoint, and wherever Ctrl-C ends ``run``."""

    @property
    def answer(self) -> Rows:
        """The best answer so far, as its subject stores it."""

    @property
    def quickest(self) -> Bound:
        """A bound whose check is about one pass over the data."""

    @property
    def is_settled(self) -> bool: ...

    @property
    def obstacle(self) -> str | None:
        """What, other than a limit of the budget, kept the bound from its goal."""

    def best(self) -> Bound: ...

    def resume(self, earlier: Conclusion[S]) -> None:
        """Before ``run``, take the answer of a checked proof of the same question, and go on from its steps if any."""

    def run(self, workers: Workers, checkpoint: Callable[[], None]) -> None:
        """Search, and call ``checkpoint`` at least twice a minute. That costs nothing until one is due."""


@dataclass(frozen=True, eq=False)
class Run(Generic[S]):
    """How a search ended.

    Attributes:
        stopped: Why the answer is not proved to be the best, or the search did not reach its goal.
        saved: What became of the checkpoint's file. None if there is none, or if it could not be written.
    """

    conclusion: Conclusion[S]
    method: str
    stopped: str | None
    saved: Saved | None = None


def optimise(
    evidence: Evidence[S],
    search: Search[S],
    budget: Budget,
    workers: Workers,
    *,
    resume: Proof | PathLike | None = None,
    checkpoint: PathLike | None = None,
    beyond_optimum: bool = False,
) -> Run[S]:
    """Run ``search``, which was given ``evidence`` and ``budget``, and make the status from the checker's answer alone.

    Args:
        resume: A proof of the same question to go on from. The conclusion is at least as good.
        checkpoint: A file that gets the search's proof about every minute, and the checked one at the end.
        beyond_optimum: The search wants more than the best answer, so it goes on even from an ``optimal`` proof.
    """
    with interrupts.deferred():
        subject = conclude(evidence).subject
        with interrupts.immediate():
            started = budget.elapsed
            earlier = None if resume is None else resumable(resume, subject, budget)
            check_seconds = budget.elapsed - started
            file = Checkpoint(checkpoint, subject, budget, resume, earlier)
        with file:
            if earlier is not None:
                search.resume(_lent(earlier, evidence))
                # A proof of version 1 took decimals as floats. Only its answer is of use.
                earlier = earlier if earlier.subject.unit == subject.unit else None
            if earlier is not None and earlier.facts.best_set and not beyond_optimum:
                run = Run(earlier, EARLIER, None)
            elif earlier is not None and not budget.allows(_CHECKS_TO_RESUME * check_seconds):
                conclusion = _with_earlier(evidence, conclude(evidence), earlier, budget)
                run = Run(conclusion, EARLIER, None if conclusion.facts.best_set else budget.stop)
            else:
                run = _search(evidence, search, budget, workers, file, earlier)
            return replace(run, saved=file.finish(run.conclusion))


def _search(
    evidence: Evidence[S],
    search: Search[S],
    budget: Budget,
    workers: Workers,
    file: Checkpoint,
    earlier: Conclusion[S] | None,
) -> Run[S]:
    def checkpoint() -> None:
        if file.is_due:
            steps, _, bound = search.best()
            file.update(search.answer, steps, bound)

    with interrupts.interruptible():
        search.run(workers, checkpoint)
    stopped = None if search.is_settled else search.obstacle or Stop.LIMIT
    best = search.best()
    is_certified = evidence.facts.best_set
    if not is_certified:
        evidence.propose(search.answer)
        if not _passes(evidence, best, budget):
            stopped = Stop.REJECTED
            _passes_all(evidence, search.quickest)
    conclusion = conclude(evidence, "optimal", "bounded")
    if earlier is not None and _is_weaker(conclusion.facts, earlier.facts):
        conclusion = _with_earlier(evidence, conclusion, earlier, budget)
    if interrupts.received() and stopped is not None:
        stopped = Stop.INTERRUPTED
    method = best.method if is_certified else conclusion.method or EARLIER
    return Run(conclusion, method, stopped or (None if conclusion.facts.best_set else Stop.WITHIN_GAP))


def _passes(evidence: Evidence[S], bound: Bound, budget: Budget) -> bool:
    """Have a bound checked, unless a second Ctrl-C comes."""
    with interrupts.interruptible(tolerated=1):
        budget.report("checking the proof")
        return _passes_all(evidence, bound)
    return False


def _passes_all(evidence: Evidence[S], bound: Bound) -> bool:
    passed = [evidence.offer(step, bound.method) for step in bound.steps]
    return all(passed)


def _is_weaker(facts: Facts, other: Facts) -> bool:
    return other.upper_bound is not None and (facts.upper_bound is None or facts.upper_bound > other.upper_bound)


def _with_earlier(
    evidence: Evidence[S], latest: Conclusion[S], earlier: Conclusion[S], budget: Budget
) -> Conclusion[S]:
    """The earlier bound, with the latest answer if that is better."""
    if latest.subject.value > earlier.subject.value and interrupts.received() < 2:
        _passes(evidence, Bound(earlier.steps, EARLIER, earlier.subject.value), budget)
        latest = conclude(evidence, "optimal", "bounded")
    return earlier if _is_weaker(latest.facts, earlier.facts) else latest


def _lent(earlier: Conclusion[S], evidence: Evidence[S]) -> Conclusion[S]:
    """A copy for the search, in its own units."""
    subject = earlier.subject
    if subject.unit != evidence.subject.unit:
        return Conclusion(
            subject.answered(subject.arrays[subject.answer]).lent(evidence.subject.instance), Facts(), None
        )
    subject = subject.lent(evidence.subject.instance)
    return Conclusion(subject, earlier.facts, subject.proof("bounded", [step.copy() for step in earlier.steps]))
