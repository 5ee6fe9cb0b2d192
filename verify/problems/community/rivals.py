"""Looking for another K-set that weighs as much as the community, beyond a single swap."""

import copy

import numpy as np

from verify.arrays import Floats
from verify.budget import Budget
from verify.problems.community.counting import offer_rival
from verify.proof.evidence import Evidence
from verify.proof.subjects.community import Community
from verify.search.constraints import top
from verify.search.local import polish, resized
from verify.search.weights import Weights

_SEEDS = 8


def try_rivals(evidence: Evidence[Community], direction: Floats | None, budget: Budget) -> None:
    """Grow sets around the outsiders that ``direction``, with its members first, favours; else around the busiest."""
    subject = evidence.subject
    k, outsiders = subject.k, subject.outsiders
    weights = Weights(subject.instance, budget)
    order = np.r_[subject.members, outsiders]
    favour = weights.to(order)[outsiders] if direction is None else direction.diagonal()[k:]
    # A prize that no exchange makes up for keeps each seed in its set. That is quicker than a constraint.
    prize = 4.0 * k * float(max(weights.matrix.max(), -weights.matrix.min()))
    with_seed = copy.copy(weights)
    found = []
    for place in top(favour, _SEEDS):
        seed = outsiders[[place]]
        starts = [resized(weights, seed, k)]
        if direction is not None:
            starts.append(order[top(np.where(order == seed, np.inf, direction[k + place]), k)])
        with_seed.linear = prize * (np.arange(subject.n) == seed)
        found += [polish(with_seed, start) for start in starts]
    offer_rival(evidence, max(found, key=weights.value))
