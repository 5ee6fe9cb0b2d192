"""A feasible point of (3) that matches Z*, and the directions that lead to one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np
from flint import fmpq

from verify.arrays import Rationals, Rows
from verify.errors import InputError
from verify.exact import given
from verify.exact.community import Direction, Point, gain_of, meet_equalities
from verify.exact.rational import ONE, ZERO, exact, rational, require_size, total, weights_to
from verify.proof.claims import Facts
from verify.proof.subjects.community import Community
from verify.referee.matrices import Matrices, broken, judge, point_leeway, share_to_mix
from verify.referee.measures import Measure, asymmetry, least, least_eigenvalue, symmetric_part, users_frame
from verify.referee.numbers import Numbers

_CLEANED = "Z is averaged with its transpose and its negative entries are set to zero. On its support it becomes"


@dataclass(frozen=True)
class Witness(Matrices[Community]):
    """Z is zero outside ``rows``."""

    Z: Rationals

    names = ("Z",)
    conditions = "(3), on the support of Z"

    @classmethod
    def read(cls, subject: Community, numbers: Numbers) -> Self:
        return cls.on_support(subject, *numbers.square("Z"))

    @classmethod
    def on_support(cls, subject: Community, rows: Rows, matrix: Rationals) -> Self:
        """The point without its rows and columns of zeros."""
        nonzero = matrix.astype(bool)
        used = np.flatnonzero(nonzero.any(axis=0) | nonzero.any(axis=1) | ~nonzero.any())
        return cls(subject, rows[used], matrix[np.ix_(used, used)])

    def _gain(self) -> fmpq:
        return gain_of(self.subject, Point(self.rows, self.Z)) * rational(self.subject.unit)

    def measures(self, digits: int) -> list[Measure]:
        """The constraints of (3), and then the two conditions that make Z a witness."""
        rows, matrix, k = self.rows, self.Z, self.subject.k
        inside = np.isin(rows, self.subject.members)
        return [
            asymmetry("Z", matrix, rows),
            least_eigenvalue("Z", symmetric_part(matrix), digits),
            least("Z >= 0", "least Z_ij", matrix, *np.ix_(rows, rows)),
            least("Z_ii <= 1", "least 1 - Z_ii", 1 - matrix.diagonal(), rows),
            Measure("trace", "tr Z - K", total(matrix.diagonal()) - k, "= 0"),
            Measure("sum", "<J, Z> - K^2", total(matrix) - k * k, "= 0"),
            Measure("not Z*", "<Z*, Z* - Z>", k * k - total(matrix[np.ix_(inside, inside)]), "> 0"),
            Measure("objective", "<L, Z> - <L, Z*>", self._gain(), ">= 0"),
        ]

    def facts(self) -> Facts:
        return given.point(self.subject, Point(self.rows, self.Z))

    def leeway(self) -> Rationals:
        return point_leeway(self, self.Z, self._gain())

    def proposals(self) -> Iterator[tuple[Self, str]]:
        k = self.subject.k
        matrix = np.maximum(symmetric_part(self.Z), ZERO)
        if not 1 < k < len(matrix) or matrix.max() > 2 or total(matrix) == total(matrix.diagonal()):
            return
        share = share_to_mix(meet_equalities(matrix, k, ONE).astype(float), k, k)
        if Fraction(share) < 1:
            mixed = meet_equalities(matrix, k, 1 - rational(Fraction(share)))
            yield replace(self, Z=mixed), f"{_CLEANED} (1 - {share}) Z + bI + cJ, with b and c solving the equalities."
        scaled = meet_equalities(matrix, k, None)
        yield replace(self, Z=scaled), f"{_CLEANED} aZ + bI, with a and b solving the equalities."


def follow(subject: Community, direction: Direction) -> Matrices:
    """Follow the direction in floats, on the few vertices that move, and repair the point that it reaches."""
    from verify.paper.perturbation import better_point

    strongest = subject.outsiders[weights_to(subject.instance, subject.members)[subject.outsiders].argmax()]
    rows = np.unique([*subject.members, *direction.rows, strongest])
    require_size(len(rows))
    places = np.searchsorted(rows, direction.rows)
    padded = np.zeros((len(rows), len(rows)))
    padded[np.ix_(places, places)] = direction.matrix / direction.matrix.trace()
    reached = better_point(subject.instance.block(rows, rows), np.searchsorted(rows, subject.members), padded)
    if reached is not None:
        point = Witness.on_support(subject, rows, exact(reached))
        judged = judge(point)
        if not broken(judged.final):
            return judged.repair.result if judged.repair else point
    raise InputError("the proof's direction gains too little for floats to find a feasible point along it")


def descent_measures(subject: Community, slope: fmpq, bound: fmpq) -> list[Measure]:
    return [
        Measure("", "slope of the bound in lambda", slope, "<= 0"),
        Measure("", "bound on <S, X> for every certificate", bound * rational(subject.unit), "< 0"),
    ]


def direction_measures(subject: Community, found: Direction, digits: int) -> list[Measure]:
    """The figures of X at trace 1. Where it lives on the outsiders, it is a point U of (6), and (10) is what fails."""
    trace = total(found.matrix.diagonal())
    matrix = found.matrix / trace
    outside = ~np.isin(found.rows, subject.members)
    measures = [least_eigenvalue("X", matrix, digits), Measure("", "tr X - 1", total(matrix.diagonal()) - 1, "= 0")]
    if outside.any():
        measures.append(least("", "least X_ij outside C", matrix[np.ix_(outside, outside)]))
    if outside.all():
        e = users_frame(subject).weights_to(subject.instance, subject.members)
        a = total(matrix)
        value = total(users_frame(subject).block(subject.instance, found.rows) * matrix)
        measures += [
            Measure("(6)", "a = <J, X>", a),
            Measure("(6)", "<M, X>, which is at most V(a)", value),
            Measure("(10)", "e_min", e[subject.members].min()),
            Measure("(10)", "<M, X> + (1 - a/K) e_max", value + (1 - a / subject.k) * e[subject.outsiders].max()),
        ]
    return measures + descent_measures(subject, found.slope / trace, found.bound / trace)
