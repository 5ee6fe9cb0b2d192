"""A second look for the community, for when the set that the quick finders gave is not recovered."""

from collections.abc import Iterator
from itertools import islice

from verify.budget import Budget
from verify.problems.community.sparse import takes_sparse_path
from verify.proof.evidence import Evidence
from verify.proof.subjects.community import Community
from verify.search.constraints import top
from verify.search.finders import TABU_ALONE
from verify.search.found import Found
from verify.search.local import polish, tabu_sets
from verify.search.pace import STEP_COST, Copies, affordable, fits_dense
from verify.search.programs import Program, iterates
from verify.search.units import working_copy
from verify.search.weights import Weights

# Tuned on planted communities that (3) recovers and the quick finders miss.
_STEPS = 24
_ROUND_EVERY = 4
_ROUNDED_ROWS = 4


def heavier_set(evidence: Evidence[Community], budget: Budget) -> Found | None:
    """A set that is strictly heavier than the subject."""
    subject = evidence.subject
    if evidence.facts.best_set or not budget.allows():
        return None
    sets = _candidates(evidence, Weights(subject.instance, budget), budget)
    return next((found for found in sets if subject.answered(found.answer).value > subject.value), None)


def _candidates(evidence: Evidence[Community], weights: Weights, budget: Budget) -> Iterator[Found]:
    subject = evidence.subject
    if evidence.facts.best_set is False:
        rival = evidence.accepted("community.rival")[-1][0].arrays["rows"]
        yield Found(polish(weights, rival), "swaps")
        yield Found(rival, "swaps")
    for rows in tabu_sets(weights, subject.members):
        yield Found(rows, "tabu search")
    instance, k, n = subject.instance, subject.k, subject.n
    if n <= TABU_ALONE or takes_sparse_path(instance) or not fits_dense(n, Copies.SOLVER):
        return
    if not affordable(budget, n, _STEPS * STEP_COST):
        return
    # If the relaxation recovers any set, then its solution is that set's, and a rough solution already rounds to it.
    name = "rounding the relaxation"
    program = Program(working_copy(instance.dense)[0], k, k * (k - 1), k * (k - 1))
    for iterate in islice(iterates(program, budget, name), _ROUND_EVERY, _STEPS + 1, _ROUND_EVERY):
        diagonal = iterate.point.diagonal()
        scores = [diagonal, *iterate.point[top(diagonal, _ROUNDED_ROWS)]]
        yield Found(max((polish(weights, top(score, k)) for score in scores), key=weights.value), name)
