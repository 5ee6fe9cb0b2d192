"""Deciding whether (3) recovers one community: the cheap tests first, and the margin search for what they leave."""

import numpy as np

from verify.budget import Budget
from verify.limits import require_dense
from verify.proof.arithmetic.frame import Frame
from verify.search.evidence import Evidence
from verify.search.margin import MarginSearch
from verify.search.pace import affordable
from verify.search.recovery.clique import clique_polyhedron
from verify.search.recovery.counting import try_counting
from verify.search.recovery.polyhedron import CommunityPolyhedron
from verify.search.recovery.rivals import try_rivals
from verify.search.recovery.start import margin_steps
from verify.search.units import choose_frame

# The search and the checker hold this many float64 matrices at their peak, besides the data.
COPIES = 6

_RIVAL_STEPS = (8, 32, 128, 512)
_MAX_STEPS = 4000
# Once the verdict is proved, this many steps may go to telling a tie from a loss.
_TIE_STEPS = 80
_ZERO_WIDTH = 1e-11
_MAX_REJECTIONS = 12
_NO_CLIPPING = 2.0**60


def search_recovery(evidence: Evidence, budget: Budget, margin_tol: float | None = None) -> None:
    """Add to ``evidence`` until it is settled, the budget is spent or the margin cannot be told from zero."""
    subject = evidence.subject
    frame = choose_frame(subject.instance)
    try_counting(evidence, frame)
    if subject.k in (1, subject.n) or (evidence.settled and margin_tol is None):
        return
    require_dense(subject.n, COPIES)
    # A step that overflows gives a candidate that the checker rejects.
    with np.errstate(all="ignore"):
        if not evidence.settled and evidence.facts.sdp_optimal and (clique := clique_polyhedron(subject)):
            _run(MarginSearch(clique, evidence), clique, budget)
            evidence.history[:] = [(low and max(low, 0.0), None) for low, _ in evidence.history]
        if margin_tol is not None or not (evidence.settled or evidence.history):
            _search_margin(evidence, frame, budget, margin_tol)


def _search_margin(evidence: Evidence, frame: Frame, budget: Budget, margin_tol: float | None) -> None:
    # Clipping outliers changes the margin's size, and now and then its sign, which the checker then notices.
    for limit in (None, _NO_CLIPPING) if margin_tol is None else (_NO_CLIPPING,):
        polyhedron = CommunityPolyhedron(evidence.subject, frame, limit)
        search = MarginSearch(polyhedron, evidence, margin_tol)
        _run(search, polyhedron, budget)
        if evidence.settled or search.rejections < _MAX_REJECTIONS:
            return


def _run(search: MarginSearch, polyhedron: CommunityPolyhedron, budget: Budget) -> None:
    evidence = search.evidence
    for cost in margin_steps(search, polyhedron):
        stalled = not search.width > _ZERO_WIDTH or search.steps >= _MAX_STEPS or search.rejections >= _MAX_REJECTIONS
        if evidence.facts.recovered is None and (stalled or search.steps in _RIVAL_STEPS):
            try_rivals(evidence, polyhedron.latest_direction)
        only_tie_is_open = evidence.facts.recovered is not None and search.tolerance is None
        if search.finished or stalled or (only_tie_is_open and search.steps >= _TIE_STEPS):
            return
        if not affordable(budget, polyhedron.n, cost):
            return
        budget.step(search.describe())
