"""The steps of docs/proofs/community.md."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from verify.arrays import Rationals, Rows
from verify.errors import require
from verify.exact.inertia import is_definite
from verify.exact.rational import (
    DATA_UNITS,
    ONE,
    ZERO,
    Frame,
    add_to_diagonal,
    exact,
    rational,
    require_size,
    symmetric,
    total,
    value_of,
    zeros,
)
from verify.exact.separation import extreme_pairs, separation
from verify.proof.claims import Facts, Rule
from verify.proof.format import Step
from verify.proof.subject import Subject
from verify.proof.subjects.community import Community


@dataclass(frozen=True)
class Slack:
    """Lemma 1's S, members first, with its lambda and eta, in the units of ``frame``."""

    matrix: Rationals
    lam: fmpq
    eta: fmpq
    frame: Frame


@dataclass(frozen=True)
class Point:
    """A symmetric matrix that is zero outside ``rows``."""

    rows: Rows
    matrix: Rationals


@dataclass(frozen=True)
class Direction(Point):
    """A direction X, its bound on <S, X> at the least lambda, in the data's units, and that bound's slope in lambda."""

    slope: fmpq
    bound: fmpq


def members_first(subject: Community, rows: Rows | None = None) -> Rows:
    """``rows``, or all of them, with the members before the outsiders."""
    rows = np.arange(subject.n) if rows is None else rows
    return np.asarray(rows[np.argsort(~np.isin(rows, subject.members), kind="stable")])


def against(gain: fmpq) -> Facts:
    """What follows from a feasible point, other than the subject's own, that scores ``gain`` more."""
    require(gain >= 0, "the witness has a lower objective")
    return Facts(sdp_optimal=False) if gain > 0 else Facts(recovered=False)


def outdone(subject: Subject, value: Fraction) -> Facts:
    """What follows from another K-set or partition of this value."""
    require(value >= subject.value, "the rival has a lower value")
    return Facts(best_set=False) if value > subject.value else Facts(recovered=False)


def rival_value(subject: Community, step: Step) -> Fraction:
    rows = step.vertices("rows", subject.n)
    require(len(rows) == subject.k, "the rival is not a K-set")
    require((rows != subject.members).any(), "the rival is the community itself")
    return value_of(subject.instance, rows)


def rival(subject: Community, step: Step) -> Facts:
    return outdone(subject, rival_value(subject, step))


def separating_slack(subject: Community) -> Slack:
    """A certificate for (46), where K < n. Lambda is the heaviest other pair, and S a Laplacian inside C."""
    k, lam = subject.k, rational(extreme_pairs(subject)[1])
    require_size(subject.n)
    weights, matrix = DATA_UNITS.block(subject.instance, subject.members), zeros(subject.n, subject.n)
    e = weights.sum(axis=0)
    matrix[:k, :k] = lam - weights
    add_to_diagonal(matrix[:k, :k], e - lam * k)
    add_to_diagonal(matrix[k:, k:], e.min() - lam * (k - 1))
    return Slack(matrix, lam, e.min() - lam * k, DATA_UNITS)


def _clipped(weights: Rationals, k: int, limit: fmpq) -> Rationals:
    require(limit >= 0, "the limit is negative")
    clipped = np.maximum(weights, np.array(-limit))
    clipped[:k, :k] = np.minimum(weights[:k, :k], np.array(limit))
    return clipped


def _shares(step: Step, k: int, m: int) -> Rationals:
    if "shares" not in step:
        return np.full((k, m), ONE)
    shares = step.floats("shares", (k, m))
    require((shares >= 0).all() and (shares > 0).any(axis=0).all(), "the shares are negative, or a column has none")
    return exact(shares)


def slack(subject: Community, step: Step) -> Slack:
    """The S of a ``community.dual`` step, once all is checked but its eigenvalues."""
    k, m = subject.k, subject.n - subject.k
    require(m > 0, "a dual certificate needs an outsider")
    require_size(subject.n)
    frame, lam = Frame.of(step), rational(step.number("lam"))
    shares = _shares(step, k, m)
    outside = symmetric(step, "outside", m) if "outside" in step else zeros(m, m)
    require(outside.min() >= 0, "B has a negative entry")
    weights = frame.block(subject.instance, members_first(subject))
    if "limit" in step:
        weights = _clipped(weights, k, rational(step.number("limit")))
    e = weights[:k].sum(axis=0)
    require(lam * k >= e[k:].max(), "lambda K is below an outsider's weight")
    eta = e[:k].min() - lam * k
    matrix = lam - weights
    matrix[:k, k:] -= shares * ((lam * k - e[k:]) / shares.sum(axis=0))
    matrix[k:, :k] = matrix[:k, k:].T
    matrix[k:, k:] -= outside
    add_to_diagonal(matrix[:k, :k], e[:k] - lam * k)
    add_to_diagonal(matrix[k:, k:], eta)
    return Slack(matrix, lam, eta, frame)


def recovers(certificate: Slack) -> Facts:
    # As S xi = 0, adding a multiple of xi to x keeps x'Sx. So (39) says that S is definite without one member.
    require(is_definite(certificate.matrix[1:, 1:]), "the second eigenvalue of S is not positive")
    return Facts(recovered=True)


def dual(subject: Community, step: Step) -> Facts:
    return recovers(slack(subject, step))


def direction_of(subject: Community, step: Step) -> Direction:
    """The X of a ``community.direction`` step, with its bound."""
    require(1 < subject.k < subject.n, "a direction needs 1 < K < n")
    rows = members_first(subject, step.vertices("support", subject.n))
    require((abs(step.packed("matrix", len(rows))) <= 1).all(), "X has an entry outside [-1, 1]")
    return make_direction(subject, rows, symmetric(step, "matrix", len(rows)), Frame.of(step))


def make_direction(subject: Community, rows: Rows, matrix: Rationals, frame: Frame) -> Direction:
    """Bound <S, X> for a matrix X on ``rows``, members first."""
    k, members = subject.k, int(np.isin(rows, subject.members).sum())
    require(matrix[members:, members:].min(initial=ZERO) >= 0, "X has a negative entry between outsiders")
    e = frame.weights_to(subject.instance, subject.members)
    crossing = matrix[:members, members:]
    least = crossing.min(axis=0) if members == k else crossing.min(axis=0, initial=ZERO)
    diagonal = matrix.diagonal()
    constant = (
        total(e[rows[:members]] * diagonal[:members])
        + e[subject.members].min() * total(diagonal[members:])
        + 2 * total(least * e[rows[members:]])
        - total(frame.block(subject.instance, rows) * matrix)
    )
    slope = total(matrix) - k * total(diagonal) - 2 * k * total(least)
    return Direction(rows, matrix, slope, (constant + slope * e[subject.outsiders].max() / k) / frame.scale)


def descends(slope: fmpq, bound: fmpq) -> Facts:
    require(slope <= 0, "the direction's bound grows with lambda")
    require(bound < 0, "the direction's bound is not negative")
    return Facts(sdp_optimal=False)


def direction(subject: Community, step: Step) -> Facts:
    found = direction_of(subject, step)
    facts = descends(found.slope, found.bound)
    require(is_definite(found.matrix), "X is not positive definite")
    return facts


def meet_equalities(matrix: Rationals, k: int, scale: fmpq | None) -> Rationals:
    """The aW + bI + cJ with trace K and sum K^2, for a = ``scale``, or without one for c = 0."""
    size, trace = len(matrix), total(matrix.diagonal())
    require(size >= 2, "a witness needs two rows")
    off_diagonal = total(matrix) - trace
    if scale is None:
        require(off_diagonal != 0, "no multiple of the witness meets the equalities")
        scale = k * (k - 1) / off_diagonal
    require(scale > 0, "the witness's scale is not positive")
    ones = (k * (k - 1) - scale * off_diagonal) / (size * (size - 1))
    point = matrix * scale + ones
    add_to_diagonal(point, (k - scale * trace) / size - ones)
    return point


def witness_of(subject: Community, step: Step) -> Point:
    """The Z of a ``community.witness`` step."""
    rows = step.vertices("support", subject.n)
    scale = rational(step.number("scale")) if "scale" in step else None
    return Point(rows, meet_equalities(symmetric(step, "matrix", len(rows)), subject.k, scale))


def gain_of(subject: Community, point: Point) -> fmpq:
    """<L, Z> - <L, Z*>."""
    return total(DATA_UNITS.block(subject.instance, point.rows) * point.matrix) - 2 * rational(subject.value)


def require_bounds(point: Rationals) -> None:
    require(point.min() >= 0, "Z has a negative entry")
    require(point.diagonal().max() <= 1, "Z has a diagonal entry above 1")


def witness(subject: Community, step: Step) -> Facts:
    point = witness_of(subject, step)
    require_bounds(point.matrix)
    facts = against(gain_of(subject, point))
    require(is_definite(point.matrix), "Z is not positive definite on its support")
    return facts


RULES: dict[str, Rule] = {
    "rival": rival,
    "separation": separation,
    "dual": dual,
    "direction": direction,
    "witness": witness,
}
