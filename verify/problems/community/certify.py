"""``certify`` for one community, given or found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from verify.budget import Budget, Stop
from verify.problems.community.anatomy import ANATOMIES
from verify.problems.community.attempts import search_recovery
from verify.problems.community.diagnostics import diagnose
from verify.problems.community.rounding import heavier_set
from verify.problems.recovery import Recovery
from verify.proof.evidence import Evidence
from verify.proof.subjects.community import Community
from verify.results.certify import Construction
from verify.search.finders import quick_sets
from verify.search.found import Found
from verify.search.pace import Copies, fits_dense, overdue
from verify.search.weights import Weights

# On so few vertices a search tree costs no more than the verdict did.
_MOST_FOR_A_TREE = 40


@dataclass(frozen=True)
class CommunityRecovery(Recovery[Community]):
    """``settle_tie`` tells whether sets that tie are best ones, which the relaxation may leave open."""

    settle_tie: Callable[[Evidence[Community], Budget], None]

    constructions = ("theorem1", "theorem2", "lemma3", "lemma4")
    anatomies = ANATOMIES
    spectral_kinds = ("community.dual",)
    diagnose = staticmethod(diagnose)

    def find(self, subject: Community, budget: Budget) -> Iterator[Found]:
        if not overdue(budget):
            yield from quick_sets(Weights(subject.instance, budget), subject.k)

    def search(
        self, evidence: Evidence[Community], budget: Budget, margin_tol: float | None, *, seeking: bool
    ) -> Found | None:
        search_recovery(evidence, budget, margin_tol)
        is_open = evidence.facts.best_set is None and evidence.subject.n <= _MOST_FOR_A_TREE
        if is_open and evidence.accepted("community.rival"):
            self.settle_tie(evidence, budget)
        return heavier_set(evidence, budget) if seeking else None

    def construct(self, name: str, evidence: Evidence[Community], budget: Budget) -> Construction:
        from verify.problems.community.constructions import attempt

        return attempt(name, evidence, budget)

    def why_unsettled(self, subject: Community) -> Stop:
        return Stop.MARGIN_NEAR_ZERO if fits_dense(subject.n, Copies.COMMUNITY) else Stop.NO_SPARSE_PROOF
