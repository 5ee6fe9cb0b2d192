"""Deciding whether (3) recovers one community: the cheap tests first, and the margin search for what they leave."""

import numpy as np

from verify.budget import Budget
from verify.problems.community.counting import try_counting
from verify.problems.community.dense import search_dense
from verify.problems.community.neighbourhood import try_strongest
from verify.problems.community.sparse import search_sparse, takes_sparse_path
from verify.proof.evidence import Evidence
from verify.proof.subjects.community import Community
from verify.search.pace import CHECK_COST, Copies, affordable, fits_dense
from verify.search.units import Units

# With a probabilistic verdict in hand, a deterministic one is worth this long.
_SECONDS_FOR_CERTAINTY = 30.0


def search_recovery(evidence: Evidence[Community], budget: Budget, margin_tol: float | None = None) -> None:
    """Add to ``evidence`` until it is settled, the budget is spent or nothing is left to try."""
    subject = evidence.subject
    # Whatever overflows in a search gives a candidate that the checker rejects.
    with np.errstate(all="ignore"):
        units = Units.typical(subject.instance)
        try_counting(evidence, units)
        if subject.k in (1, subject.n):
            return
        if takes_sparse_path(subject.instance):
            search_sparse(evidence, budget)
            if not fits_dense(subject.n, Copies.COMMUNITY):
                return
        elif margin_tol is None:
            try_strongest(evidence, units, budget)
        if evidence.facts.failure_probability is None or margin_tol is not None:
            search_dense(evidence, units, budget, margin_tol)
        if evidence.facts.failure_probability is not None:
            _try_for_certainty(evidence, units, budget)


def _try_for_certainty(evidence: Evidence[Community], units: Units, budget: Budget) -> None:
    """Replace the probabilistic steps, if the dense search soon settles the question without them."""
    share = budget.share(seconds=_SECONDS_FOR_CERTAINTY if budget.time_limit < np.inf else np.inf)
    if affordable(share, evidence.subject.n, CHECK_COST):
        evidence.seek_certainty()
        search_dense(evidence, units, share)
