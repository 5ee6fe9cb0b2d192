"""The dense search on the community and a few outsiders. What beats it there beats it everywhere."""

import numpy as np

from verify.arrays import Rows
from verify.budget import Budget
from verify.instance import Instance
from verify.problems.community.counting import try_counting
from verify.problems.community.dense import search_dense
from verify.proof.evidence import Evidence
from verify.proof.format import Step
from verify.proof.subjects.community import Community
from verify.search.constraints import top
from verify.search.units import Units

_ROW_LISTS = {"community.rival": "rows", "community.direction": "support", "community.witness": "support"}
# Tuned on gene correlations. So many outsiders are tried in turn, for so many steps each,
_STRONGEST = (100, 500)
_MAX_STEPS = 30
# where the data has this many times as many vertices. All those steps then cost less than one on the whole.
_LEAST_SHRINKING = 6


def try_strongest(evidence: Evidence[Community], units: Units, budget: Budget) -> None:
    """Seek a refutation among the outsiders that weigh most to the community, as real data mostly has one."""
    subject = evidence.subject
    for count in _STRONGEST:
        if evidence.settled or subject.n < _LEAST_SHRINKING * (subject.k + count) or not budget.allows():
            return
        weights = units.block(subject.instance, subject.members, subject.outsiders).sum(axis=0)
        refute_among(evidence, subject.outsiders[top(weights, count)], budget.share(1 / 2, steps=_MAX_STEPS))


def refute_among(evidence: Evidence[Community], outsiders: Rows, budget: Budget) -> None:
    whole = evidence.subject
    rows = np.union1d(whole.members, outsiders)
    part = Instance(whole.instance.block(rows, rows), rows)
    found = Evidence(Community.of(part, np.searchsorted(rows, whole.members)))
    try_counting(found)
    search_dense(found, Units.typical(found.subject.instance), budget)
    for step, method in found.accepted():
        if name := _ROW_LISTS.get(step.kind):
            lifted = step.arrays | {name: rows[step.arrays[name]]}
            if "shift" in step and whole.instance.is_sparse:
                lifted["shift"] = np.array(0.0)  # A shift changes no direction's merit, and would fill the zeros.
            evidence.offer(Step(step.kind, **lifted), method)
