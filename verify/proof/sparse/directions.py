"""Two directions that may live on any number of vertices: one of rank 1, and Lemma 4's matrix on the edges."""

from fractions import Fraction

import numpy as np
from scipy.sparse import csc_array

from verify.errors import require
from verify.proof.arithmetic.frame import sparse_weights_to
from verify.proof.arithmetic.interval import Interval
from verify.proof.arithmetic.randomised import Operator, show_positive_definite
from verify.proof.arithmetic.rounding import exactly
from verify.proof.arithmetic.sums import exact_dot, exact_sum
from verify.proof.claims import Facts, float_above
from verify.proof.format import Step
from verify.proof.sparse.slack import scaled_data
from verify.proof.subjects.community import Community


def check_vector(subject: Community, step: Step) -> Facts:
    """For X = x x', every S has <S, X> <= constant + slope lambda, and lambda >= e_max / K by (56)."""
    data, support, k = scaled_data(subject, step), step.vertices("support", subject.n), subject.k
    vector, inside = step.floats("vector", support.shape).astype(np.float64), np.isin(support, subject.members)
    require((vector[~inside] >= 0).all(), "the direction is negative at an outsider")
    floor = exactly(vector[inside].min(initial=np.inf if inside.sum() == k else 0.0))
    slope = exact_sum(vector) ** 2 - k * exact_dot(vector, vector) - 2 * k * floor * exact_sum(vector[~inside])
    require(slope <= 0, "the direction's bound does not fall as lambda grows")

    weights, block = sparse_weights_to(data, subject.members), data[support][:, support]
    own, least = weights[support], weights[subject.members].min()
    diagonal = Interval(np.where(inside, own.low, least.low), np.where(inside, own.high, least.high))
    image = Interval.around(block @ vector, abs(block) @ np.abs(vector), len(support))
    constant = ((diagonal * vector - image + own * ~inside * (2 * floor)) * vector).sum()
    bound = constant + weights[subject.outsiders].max() * (slope / k)
    require(bound.high < 0, "the direction is not proved to improve on the community")
    return Facts(sdp_optimal=False)


def check_spread(subject: Community, step: Step) -> Facts:
    """X = I / s + (a - 1) P / p is a feasible point of (6), once it is semidefinite. All else is exact or enclosed."""
    data, support, k = scaled_data(subject, step), step.vertices("support", subject.n), subject.k
    total, size = exactly(step.number("total")), len(support)
    require(not np.isin(support, subject.members).any(), "Lemma 4's matrix must live on outsiders")
    require(1 < total <= k, "the total of Lemma 4's matrix must lie above 1 and at most at K")
    edges = data[support][:, support].maximum(0)
    mass = exact_sum(edges.data)
    require(mass > 0, "Lemma 4's matrix needs an edge")
    value, weights = (total - 1) * exact_dot(edges.data, edges.data) / mass, sparse_weights_to(data, subject.members)
    bound = weights[subject.members].min() + weights[subject.outsiders].max() * (total / k - 1) - value
    beats = bool(bound.high < 0)
    unit = Fraction(2) ** int(step.arrays["exponent"])
    ties = total == k <= size and k * value >= 2 * subject.value * unit
    require(beats or ties, "Lemma 4's matrix is not proved to match the community")

    diagonal, none = np.full(size, -float_above(-mass / (size * (total - 1)))), csc_array((size, 0))
    probability = show_positive_definite(
        Operator(np.ones(size), diagonal, -edges, none, none), step, "Lemma 4's matrix"
    )
    return Facts(recovered=False, sdp_optimal=False if beats else None, failure_probability=probability)
