"""The driver of ``certify``, and what it needs of a problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import ClassVar, Generic

from verify import interrupts
from verify.budget import Budget, Stop
from verify.errors import InputError
from verify.proof.claims import Facts
from verify.proof.evidence import Evidence, conclude
from verify.proof.format import Step
from verify.proof.verdict import S
from verify.results.certify import Anatomy, Bracket, CertifyResult, Construction, Diagnostics, Explanation
from verify.results.methods import Method
from verify.search.found import Found

# The answer that stands until a finder has given one.
_UNSEARCHED = "the order of the rows, for want of time"
_MAX_SPECTRUM = 5000


class Recovery(ABC, Generic[S]):
    """The untrusted side of the question whether a relaxation recovers a subject."""

    constructions: ClassVar[tuple[str, ...]]
    anatomies: Mapping[str, Callable[[S, Step], Anatomy]]
    spectral_kinds: ClassVar[tuple[str, ...]]
    """The kinds of step whose anatomy takes all n eigenvalues."""

    @abstractmethod
    def find(self, subject: S, budget: Budget) -> Iterator[Found]:
        """Ever better answers of the same shape as ``subject``."""

    @abstractmethod
    def search(self, evidence: Evidence[S], budget: Budget, margin_tol: float | None, *, seeking: bool) -> Found | None:
        """Add to ``evidence`` until it is settled. If ``seeking``, give any strictly heavier answer to try instead."""

    @abstractmethod
    def construct(self, name: str, evidence: Evidence[S], budget: Budget) -> Construction:
        """Offer just one of the paper's constructions, and say how that went."""

    @abstractmethod
    def diagnose(self, subject: S, facts: Facts, history: tuple[Bracket, ...], *, late: bool) -> Diagnostics:
        """The paper's conditions and the margin. ``late`` says that the time is up."""

    def dissect(self, subject: S, steps: tuple[Step, ...]) -> Anatomy:
        """What a report draws of the last step that has an anatomy. The steps have passed the checker."""
        for step in reversed(steps):
            if step.kind in self.anatomies and (subject.n <= _MAX_SPECTRUM or step.kind not in self.spectral_kinds):
                return self.anatomies[step.kind](subject, step)
        return Anatomy()

    def why_unsettled(self, subject: S) -> Stop:
        """Why a search that ran to its end has no verdict."""
        return Stop.MARGIN_NEAR_ZERO


def decide(
    problem: Recovery[S],
    subject: S,
    budget: Budget,
    *,
    seeking: bool,
    margin_tol: float | None = None,
    construction: str | None = None,
) -> CertifyResult:
    """The verdict on ``subject`` or, if ``seeking``, on the best answer of its shape that is found."""
    if construction not in (None, *problem.constructions):
        names = ", ".join(problem.constructions)
        raise InputError(f"there is no construction {construction!r} for a {subject.answer}: choose from {names}")
    evidence = Evidence(subject)
    found_by = _UNSEARCHED if seeking else None
    attempt = None
    with interrupts.interruptible():
        if seeking:
            budget.report(f"looking for the {subject.answer}")
            for found in problem.find(evidence.subject, budget):
                evidence.propose(found.answer)
                found_by = found.finder
        if construction is not None:
            attempt = problem.construct(construction, evidence, budget)
        while construction is None and (heavier := problem.search(evidence, budget, margin_tol, seeking=seeking)):
            evidence.propose(heavier.answer)
            found_by = heavier.finder
    conclusion = conclude(evidence)
    if not seeking and conclusion.subject is not subject:
        raise RuntimeError("the search has replaced the answer that the user gave")
    if conclusion.facts.recovered is not None:
        method: Method | Stop = Method(conclusion.method or "")
    elif attempt is not None:
        method = Stop[f"{attempt.name.upper()}_SILENT"] if budget.stop is None else budget.stop
    else:
        method = budget.stop or problem.why_unsettled(conclusion.subject)
    history = tuple(evidence.history)
    explanation = Explanation(
        partial(problem.diagnose, conclusion.subject, conclusion.facts, history, late=budget.stop is not None),
        partial(problem.dissect, conclusion.subject, conclusion.steps),
    )
    return CertifyResult(conclusion, method, budget.elapsed, explanation, found_by, history, attempt)
