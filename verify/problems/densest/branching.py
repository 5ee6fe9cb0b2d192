"""Choosing a branch: on a count, where that fixes many vertices at once, and else on one vertex."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from verify.arrays import Floats, Integers, Mask, Rows
from verify.problems.densest.relaxation import Iterate, Relaxation
from verify.proof.bound.leaf import Quadratic
from verify.proof.bound.subproblem import MAX_LIMITS

# Tuned on brain, stock and gene correlations, on points in space and on random graphs. A group is fixed if it is this
# share of the free vertices, and leaves this share free.
_LEAST_FIXED = 0.25
_LEAST_KEPT = 0.25
# Members are taken together if they are more than this share of a set. Tuned on collaboration networks.
_LEAST_FIRM = 0.5
# Below this many free vertices, a smaller node is no quicker.
_SMALL = 60
# A node that has stayed open though it was made to go against so many groups of vertices tries no further one.
_MOST_ATTEMPTS = 3
# A vertex is decided if its share is this near to 0 or 1.
_DECIDED = 0.02
# A vertex is fixed if its estimated reduced cost is this many times the gap.
_SAFETY = 3.0
# How much of its covariance with the undecided vertices a vertex could turn to its own gain.
_ADAPTATION = 1.0
# The relaxation is at one set if the members of that set lack less than this in all.
_NEARLY_WHOLE = 0.4
# How much a vertex's share counts towards branching on it.
_SHARE_POWER = 1.7


@dataclass(frozen=True, eq=False)
class Choice:
    """A branch. In one child x has at most ``most`` ones at ``places``, and in the other it has more."""

    places: Rows
    most: int = 0


def by_scores(form: Quadratic, scores: Integers, gap: float) -> Choice | None:
    """The vertices that the counting bound decides: any set that goes against it for one of them loses ``gap``."""
    ranked = np.sort(scores)
    unlikely = np.flatnonzero(ranked[-form.k] - scores > gap)
    likely = np.flatnonzero(scores - ranked[-form.k - 1] > gap)
    return None if form.limits else _larger(form, unlikely, likely)


def by_reduced_costs(form: Quadratic, relaxation: Relaxation, iterate: Iterate, gap: float) -> Choice | None:
    """Many vertices that the relaxation has decided so firmly that going against it should close the node."""
    m = relaxation.m
    shares = iterate.point.shares
    if (
        m < _SMALL
        or max(np.count_nonzero(shares < _DECIDED), np.count_nonzero(shares > 1 - _DECIDED)) < _LEAST_FIXED * m
    ):
        return None
    if sum(most == form.k - 1 for _, most in form.limits) >= _MOST_ATTEMPTS:
        return None
    gains, spreads = relaxation.marginal_gains(iterate)
    needed = _SAFETY * gap + _ADAPTATION * spreads
    unlikely = _firmest(-gains - needed, shares < _DECIDED, m - max(int(_LEAST_KEPT * m), form.k + form.k // 2))
    likely = _firmest(gains - needed, shares > 1 - _DECIDED, form.k - form.k // 4)
    return _larger(form, unlikely, likely)


def on_firm_members(form: Quadratic, relaxation: Relaxation, iterate: Iterate, gap: float) -> Choice | None:
    """Most of a set, where the relaxation is in doubt only about the rest. Choosing those few is then mere counting."""
    if form.limits:
        return None
    gains, _ = relaxation.marginal_gains(iterate)
    places = _firmest(gains - gap, iterate.point.shares > 1 - 2 * _DECIDED, form.k - 1)
    return Choice(places, len(places) - 1) if len(places) > _LEAST_FIRM * form.k else None


def on_one_set(form: Quadratic, shares: Floats) -> Choice | None:
    """The set that the relaxation has all but settled on, as a node of its own."""
    places = np.sort(np.argsort(-shares)[: form.k])
    is_whole = np.minimum(shares[places], 1).sum() > form.k - _NEARLY_WHOLE
    is_allowed = all(np.count_nonzero(group[places]) <= most for group, most in form.limits)
    return Choice(places, form.k - 1) if is_whole and is_allowed and _has_room(form) else None


def on_one_vertex(vectors: Floats) -> Choice:
    """A likely vertex on which many others hang, so that both children lose much. Tuned on random graphs."""
    shares = np.clip(vectors[1:, 0], 0, 1).astype(float)
    rest = vectors[1:, 1:]
    influence = np.sqrt(np.maximum(np.einsum("ij,ij->i", rest @ (rest.T @ rest), rest), 0))
    return Choice(np.argmax((influence + 0.01) * shares**_SHARE_POWER, keepdims=True))


def _firmest(margins: Floats, is_decided: Mask, most: int) -> Rows:
    places = np.flatnonzero(is_decided & (margins > 0))
    return np.sort(places[np.argsort(-margins[places])[: max(most, 0)]])


def _larger(form: Quadratic, unlikely: Rows, likely: Rows) -> Choice | None:
    choice = Choice(unlikely) if len(unlikely) >= len(likely) else Choice(likely, len(likely) - 1)
    is_worthwhile = len(choice.places) >= _LEAST_FIXED * len(form.linear) and _has_room(form)
    return choice if is_worthwhile else None


def _has_room(form: Quadratic) -> bool:
    return len(form.limits) < MAX_LIMITS - 1
