"""The order in which ``solve`` tries its bounds: cheapest first, and each only while the question is still open."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from verify.arrays import Rows
from verify.budget import Budget, Stop
from verify.errors import InputError
from verify.problems.densest.bounding import LARGE
from verify.problems.densest.bounds import Bounds, Checkpoint, Method
from verify.problems.densest.finder import Finder
from verify.problems.densest.incumbents import Incumbents
from verify.problems.densest.survey import Survey
from verify.problems.optimise import Bound
from verify.proof.evidence import Evidence
from verify.proof.format import Step
from verify.proof.subjects.community import Community, Count
from verify.proof.verdict import Conclusion
from verify.workers import Workers

# The share of the time, and the steps, that the relaxation's certificate gets where a tree would be large, or small.
_RECOVERY_SHARE = 0.3
_RECOVERY_STEPS = 50
_QUICK_RECOVERY_STEPS = 12
_MOST_FOR_QUICK_RECOVERY = 3000


class Search:
    """The search for the best set of ``evidence.subject``'s question. ``optimise`` runs it.

    The subject's own set and ``starts`` are where it begins; of equally good ones the first of ``starts`` is kept.
    With ``runner_up`` it also finds the next best set, and bounds all but the best.
    """

    def __init__(
        self,
        evidence: Evidence[Community],
        budget: Budget,
        starts: Sequence[Rows] = (),
        gap: float = 0.0,
        runner_up: bool = False,
        survey: Survey | None = None,
    ) -> None:
        self.evidence = evidence
        self.budget = budget
        self.is_certified = False
        self._subject = subject = evidence.subject
        self._survey = survey or Survey.of(subject)
        self._earlier: Step | None = None
        self.incumbents = Incumbents(
            subject.members,
            subject.value,
            Fraction(self._survey.spacing),
            gap,
            subject.unit,
            title=f"K={subject.k}",
            runner_up=runner_up,
        )
        self._bounds = Bounds(subject, self._survey, self.incumbents, budget)
        self._finder = Finder(subject, subject.counts, self._survey, self.incumbents, budget)
        self._finder.start_from(starts)

    @property
    def answer(self) -> Rows:
        return self.incumbents.answer

    @property
    def quickest(self) -> Bound:
        return self._bounds.quickest

    @property
    def is_settled(self) -> bool:
        return self.is_certified or self._bounds.is_settled

    @property
    def obstacle(self) -> Stop | None:
        return self._bounds.obstacle

    @property
    def nodes(self) -> int:
        """How many nodes all its trees had."""
        return self._bounds.nodes

    def best(self) -> Bound:
        return Bound((), Method.CERTIFICATE, self.incumbents.value) if self.is_certified else self._bounds.best()

    def resume(self, earlier: Conclusion[Community]) -> None:
        self._finder.start_from([earlier.subject.members])
        self._earlier = next((step for step in earlier.steps if step.kind == "bound.tree"), None)

    def run(self, workers: Workers, checkpoint: Checkpoint = int) -> None:
        bounds = self._bounds
        if self._subject.k == self._subject.n:
            bounds.settle_by_size()
            return
        self._finder.search(bounds.closes_already)
        if self.incumbents.runner_up:
            self._finder.polish([self.answer], Count(self.answer, 0, self._subject.k - 1))
        if bounds.settles("found a set"):
            return
        if self._earlier is not None and bounds.continue_tree(self._earlier, workers, checkpoint):
            return
        # On a small graph the certificate is quicker than the loads.
        is_small = self._subject.n <= LARGE
        if is_small and self._is_recovered(self._subject.n):
            return
        size = bounds.reduce()
        if not (bounds.is_settled or (not is_small and self._is_recovered(size))):
            bounds.search_kernels(size, workers, checkpoint)

    def _is_recovered(self, size: int) -> bool:
        """Whether the paper's relaxation proves the best set so far. Its proof is small, and scales much further."""
        subject, budget = self._subject, self.budget
        if self.incumbents.runner_up or subject.modularity is not None or not budget.allows():
            return False
        is_large = size > LARGE and not subject.counts
        if not (is_large or ((size > LARGE or subject.n <= _MOST_FOR_QUICK_RECOVERY) and self._stands_out())):
            return False
        from verify.problems.community.attempts import search_recovery

        self.evidence.propose(self.answer)
        seconds = max(0.0, _RECOVERY_SHARE * (budget.remaining - self._bounds.pass_seconds))
        steps = _RECOVERY_STEPS if size > LARGE else _QUICK_RECOVERY_STEPS
        budget.report(f"K={subject.k}: trying the certificate of exact recovery")
        try:
            search_recovery(self.evidence, Budget(seconds, min(steps, budget.max_steps)))
        except InputError:  # too large for the memory at hand
            return False
        self.is_certified = bool(self.evidence.facts.best_set)
        return self.is_certified

    def _stands_out(self) -> bool:
        """Whether each member outweighs each outsider, as in a planted community and seldom in real data."""
        weights = self._survey.weights(self._subject, (), self.budget).to(self.answer)
        return bool(weights[self.answer].min() > np.delete(weights, self.answer).max())
