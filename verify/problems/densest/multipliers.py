"""From the relaxation's floating-point multipliers to the integers that a leaf stores."""

import math

import numpy as np
from scipy.linalg import lapack

from verify.arrays import Floats, Integers, narrow
from verify.problems.densest.grid import FLOOR
from verify.problems.densest.relaxation import Iterate, Relaxation
from verify.proof.bound import leaf
from verify.proof.bound.leaf import Quadratic
from verify.proof.format import Step

_MOST_REFINEMENT = 5
_SHORT_FACTOR = 2**15 - 1
# The loss from rounding the factor grows as k^2. Up to this k, half the bytes are worth it.
_MOST_FOR_SHORT = 48


def counting_leaf(form: Quadratic, scores: Integers, exponent: int) -> Step:
    """Each vertex counts its heaviest pairs, which gives ``scores``. Only the limits have multipliers."""
    scores = scores.astype(float)
    weights = np.zeros((len(form.limits), len(scores)), dtype=np.int64)
    prices = np.zeros(len(scores), dtype=np.int64)
    for row, (group, most) in zip(weights, form.limits, strict=True):
        # What the first vertex past the limit would gain over the one that takes its place.
        gain = np.sort(scores[group])[-most - 1] - np.sort(scores[~group])[most - form.k]
        row[:] = min(max(0, math.ceil(gain / (2 * form.k))), leaf.MAX_WEIGHT // len(weights))
        prices += row * group
        scores -= 2 * form.k * row * group
    none = np.zeros(0, np.int8)
    arrays: dict[str, Integers] = {"factor": none, "cuts": none[:, None], "cut_offsets": none, "cut_weights": none}
    arrays |= {"limit_weights": narrow(weights)} if weights.any() else {}
    return Step("a leaf", exponent=exponent, floor=FLOOR, rank=0, prices=narrow(prices), **arrays)


def relaxation_leaf(relaxation: Relaxation, iterate: Iterate, exponent: int) -> Step:
    """The leaf for a relaxation whose weights were on the grid of ``exponent``."""
    pairs, linear = relaxation.lagrangian(iterate)
    limit_weights = _add_limits(relaxation, iterate, pairs, linear)
    factor, prices = _factor_and_prices(pairs, linear, iterate.point.vectors[1:], relaxation.k)
    cuts = iterate.point.cuts.active()
    weights = cuts.multipliers.astype(float) / (2 * iterate.scale)
    most = _SHORT_FACTOR if relaxation.k <= _MOST_FOR_SHORT else leaf.MAX_FACTOR
    room = [
        most**2 / (np.abs(factor).max(initial=0) ** 2 + 1),
        leaf.MAX_PRICE / (np.abs(prices).max() + 1),
        leaf.MAX_WEIGHT / (max(weights.max(initial=0), limit_weights.max(initial=0)) + 1),
        leaf.MAX_CUT_TOTAL / (weights.sum() + 1),
    ]
    refinement = min(math.floor(math.log2(min(room))), _MOST_REFINEMENT)
    unit = 2.0**refinement
    upper = factor[np.arange(len(factor))[:, None] <= np.arange(relaxation.m)]
    return Step(
        "a leaf",
        exponent=exponent + refinement,
        floor=math.ceil(FLOOR * unit),
        rank=len(factor),
        factor=narrow(np.rint(upper * math.sqrt(unit))),
        prices=narrow(np.rint(prices * unit)),
        cuts=narrow(cuts.terms),
        cut_offsets=cuts.offsets,
        cut_weights=narrow(np.floor(weights * unit)),
        **({"limit_weights": narrow(np.rint(limit_weights * unit))} if len(limit_weights) else {}),
    )


def _add_limits(relaxation: Relaxation, iterate: Iterate, pairs: Floats, linear: Floats) -> Floats:
    """The weights of the limits. Their terms are added to the Lagrangian as the checker adds them."""
    polytope = relaxation.polytope
    weights = np.zeros((len(polytope.limits), relaxation.m))

    def add(place: int, row: Floats) -> None:
        group, most = polytope.limits[place]
        weights[place] = row
        pairs[group] -= weights[place]
        pairs[:, group] -= weights[place, :, None]
        linear[:] += 2 * most * weights[place]

    for place, row in zip(polytope.inequalities, iterate.limit_weights, strict=True):
        add(place, row)
    if polytope.equation:
        # Every set is orthogonal to this normal. The weights leave nothing of the form in its direction.
        first, second = polytope.equation
        normal = polytope.limits[first].group - polytope.limits[first].most / relaxation.k
        image = _homogeneous(pairs, linear, iterate.point.vectors[1:], relaxation.k) @ normal / (normal @ normal)
        signed = image - normal * (normal @ image) / (2 * normal @ normal)
        add(first, np.maximum(signed, 0))
        add(second, np.maximum(-signed, 0))
    return weights


def _homogeneous(pairs: Floats, linear: Floats, vectors: Floats, k: int) -> Floats:
    """The Lagrangian as a quadratic form, which it is since x sums to k, less its value at the relaxation's solution.

    At an optimum this is negative semidefinite.
    """
    half = linear / (2 * k)
    form = pairs + half + half[:, None]
    form -= np.vdot(form @ vectors, vectors) / k**2
    return np.asarray(form)


def _factor_and_prices(pairs: Floats, linear: Floats, vectors: Floats, k: int) -> tuple[Floats, Floats]:
    """R, with R'R cancelling the negative part of the Lagrangian, and prices that level what is left of it."""
    values, directions, _ = lapack.ssyevd(_homogeneous(pairs, linear, vectors, k))
    roots = (directions[:, values < 0] * np.sqrt(-values[values < 0])).T
    factor = np.asarray(np.linalg.qr(roots.astype(float), mode="r"))
    column_sums = pairs.sum(axis=0) - pairs.diagonal() + factor.sum(axis=1) @ factor - (factor**2).sum(axis=0)
    return factor, (column_sums.mean() - column_sums) / (len(linear) - 2)
