"""What a proof about one community looks like: the figures behind a report's pictures."""

import numpy as np
from scipy.linalg import eigvalsh

from verify.paper.extremes import Extremes
from verify.proof.community.direction import read_direction
from verify.proof.community.dual import dual_slack
from verify.proof.community.witness import read_witness
from verify.proof.format import Step, mirror
from verify.proof.subjects.community import Community
from verify.results.certify import Anatomy
from verify.search.units import Units


def _of_dual(subject: Community, step: Step) -> Anatomy:
    slack = mirror(dual_slack(subject, step)[0])
    units = Units.of_step(subject.instance, step)
    spectrum = units.restore_all(eigvalsh(slack))
    residuals = (
        ("largest entry of |S xi|, (36)", units.restore(np.abs(slack[: subject.k].sum(axis=0)).max())),
        ("least eigenvalue of S", float(spectrum[0])),
        ("second eigenvalue of S, (39)", float(spectrum[1])),
    )
    return Anatomy(spectrum, residuals=residuals)


def _of_direction(subject: Community, step: Step) -> Anatomy:
    insiders, outsiders, upper = read_direction(subject, step)
    shares = upper.diagonal() / upper.trace()
    split = len(insiders)
    movement = np.zeros(subject.n)
    movement[insiders], movement[outsiders] = -shares[:split], shares[split:]
    # Whatever else the outsiders gain comes from the weakest insider, as in Theorem 2.
    weights = Units.of_step(subject.instance, step).weights_to(subject.instance, subject.members)[0]
    movement[Extremes.of(weights, subject.members).weakest] -= max(movement.sum(), 0)
    residuals = (("least eigenvalue of the direction X, at trace 1", eigvalsh(upper, lower=False)[0] / upper.trace()),)
    return Anatomy(movement=movement, residuals=residuals)


def _of_witness(subject: Community, step: Step) -> Anatomy:
    support, upper, (a, b, c) = read_witness(subject, step)
    point = float(a) * mirror(upper) + float(b) * np.eye(len(support)) + float(c)
    movement = np.zeros(subject.n)
    movement[support] = point.diagonal()
    movement[subject.members] -= 1
    residuals = (
        ("tr Z - K", float(point.trace()) - subject.k),
        ("<J, Z> - K^2", float(point.sum()) - subject.k**2),
        ("least entry of Z", float(point.min())),
        ("largest diagonal entry of Z", float(point.diagonal().max())),
        ("least eigenvalue of Z on its support", float(eigvalsh(point)[0])),
    )
    return Anatomy(movement=movement, residuals=residuals)


def _of_rival(subject: Community, step: Step) -> Anatomy:
    movement = np.zeros(subject.n)
    movement[step.vertices("rows", subject.n)] = 1
    movement[subject.members] -= 1
    return Anatomy(movement=movement)


def _of_sparse_direction(subject: Community, step: Step) -> Anatomy:
    support = step.vertices("support", subject.n)
    movement = np.zeros(subject.n)
    movement[support] = np.square(step.arrays["vector"]) if "vector" in step else 1
    movement /= movement.sum()
    movement[subject.members] *= -1
    return Anatomy(movement=movement)


ANATOMIES = {
    "sparse.vector": _of_sparse_direction,
    "sparse.spread": _of_sparse_direction,
    "community.dual": _of_dual,
    "community.direction": _of_direction,
    "community.witness": _of_witness,
    "community.rival": _of_rival,
}
