"""The sparse steps that show that the community is not recovered."""

import numpy as np
from flint import fmpq

from verify.arrays import Rationals, Rows
from verify.errors import require
from verify.exact.community import Direction, Point, descends, gain_of, make_direction, members_first
from verify.exact.inertia import is_definite
from verify.exact.rational import (
    DATA_UNITS,
    ZERO,
    add_to_diagonal,
    exact,
    rational,
    require_size,
    total,
    weights_to,
    zeros,
)
from verify.exact.sparse.edges import MAX_ITERATIONS, Edges, frame_of
from verify.proof.claims import Facts
from verify.proof.format import Step
from verify.proof.subjects.community import Community

# The signs that these steps test do not depend on the scale, so they work in the data's units.


def _vector(subject: Community, step: Step) -> tuple[Rows, Rationals]:
    """The support, and x on every vertex."""
    frame_of(subject, step)
    support, x = step.vertices("support", subject.n), zeros(subject.n)
    x[support] = exact(step.floats("vector", (len(support),)))
    require(x[subject.outsiders].min() >= 0, "the vector is negative at an outsider")
    return support, x


def vector_bound(subject: Community, step: Step) -> tuple[fmpq, fmpq]:
    """The slope and the bound of the direction x x', divided by its trace unless that is zero."""
    (support, x), k, e = _vector(subject, step), subject.k, weights_to(subject.instance, subject.members)
    edges, others = Edges.of(subject.instance, support, support, DATA_UNITS), np.setdiff1d(support, subject.members)
    inner, outer, used = x[subject.members], x[others], x[support]
    constant = (
        total(e[subject.members] * inner**2)
        + e[subject.members].min() * total(outer**2)
        + 2 * inner.min() * total(outer * e[others])
        - total(edges.weights * used[edges.rows] * used[edges.columns])
    )
    trace = total(used**2)
    slope = total(used) ** 2 - k * trace - 2 * k * inner.min() * total(outer)
    return slope / (trace or 1), (constant + slope * e[subject.outsiders].max() / k) / (trace or 1)


def vector(subject: Community, step: Step) -> Facts:
    return descends(*vector_bound(subject, step))


def vector_direction(subject: Community, step: Step) -> Direction:
    """x x', as a dense matrix."""
    support, x = _vector(subject, step)
    require_size(len(support))
    rows = members_first(subject, support)
    return make_direction(subject, rows, np.outer(x[rows], x[rows]), DATA_UNITS)


def spread_of(subject: Community, step: Step) -> Direction | Point:
    """Lemma 4's X if it breaks (10), which is to say that its bound as a direction is negative; otherwise K X."""
    frame_of(subject, step)
    step.integer("iterations", 1, MAX_ITERATIONS)
    k, support, a = subject.k, step.vertices("support", subject.n), rational(step.number("total"))
    require(not np.isin(support, subject.members).any(), "the support holds a member")
    require(1 < a <= k, "the total must be above 1 and at most K")
    edges = np.maximum(DATA_UNITS.block(subject.instance, support), ZERO)
    require(total(edges) > 0, "the support has no positive weight")
    matrix = edges * ((a - 1) / total(edges))
    add_to_diagonal(matrix, fmpq(1, len(support)))
    require(is_definite(matrix), "X is not positive definite")
    direction = make_direction(subject, support, matrix, DATA_UNITS)
    return direction if direction.bound < 0 else Point(support, matrix * k)


def spread(subject: Community, step: Step) -> Facts:
    found = spread_of(subject, step)
    if isinstance(found, Direction):
        return Facts(sdp_optimal=False)
    feasible = step.number("total") == subject.k <= len(found.rows)
    require(feasible and gain_of(subject, found) >= 0, "X neither breaks (10) nor gives a point that ties")
    return Facts(recovered=False)
