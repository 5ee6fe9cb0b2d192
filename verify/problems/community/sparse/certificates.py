"""Theorem 1's certificate with its light entries clipped, shown definite by dominance or by the randomised test."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array
from scipy.sparse.linalg import LinearOperator, cg

from verify.arrays import Floats
from verify.errors import InputError, Rejected
from verify.problems.community.sparse.graph import Graph
from verify.proof.format import Step
from verify.proof.sparse.dual import lifted_slack
from verify.proof.sparse.slack import read_slack
from verify.results.methods import Method
from verify.search.pace import CHECK_COST, affordable

# Building the certificate's matrix, in products with the data.
BUILD_COST = 40.0

# Tuned on the families of benchmarks/sparse.py.
_LARGEST_DENSE_BLOCK = 4000
_SOLVER_STEPS = 60
_HEAVY_INSIDE = 64
_BETA_OVER_MEAN = 1.25
_SPARE_DIAGONAL = 2.0**-10


def try_certificate(graph: Graph) -> None:
    """Lambda is as small as it may be, and if the outsiders are denser than that, then it is their mean weight."""
    if graph.evidence.facts.recovered is not None or not graph.affords(BUILD_COST / 2):
        return
    least = least_lam(graph)
    for lam in sorted({least, max(least, graph.mean_outside)}):
        if graph.diagonal(lam) > 0 and graph.affords(BUILD_COST / 2):
            arrays = certificate_arrays(graph, lam)
            if _try_dominance(graph, lam, arrays) or try_dual(graph, lam, arrays | {"beta": beta_for(graph, lam)}):
                return


def least_lam(graph: Graph) -> float:
    """The least lambda that is not negative and leaves the checker room to round."""
    return max(graph.least_lam, 0.0) + 2 * graph.room_to_round


def beta_for(graph: Graph, lam: float) -> float:
    """Enough of J to cancel the outsiders' mean weight. The rest of lambda does more good lowering their edges."""
    return min(lam, _BETA_OVER_MEAN * graph.mean_outside)


def certificate_arrays(graph: Graph, lam: float) -> dict[str, ArrayLike]:
    """The arrays that both kinds of certificate have."""
    # Far heavier weights inside gain nothing, and they would slow the randomised test.
    limit = _HEAVY_INSIDE * (abs(graph.e_min) + lam * graph.k)
    return {
        "exponent": graph.exponent,
        "lam": lam,
        "limit": limit,
        "levels": _levels(graph, lam - graph.room_to_round),
    }


def try_dual(graph: Graph, lam: float, arrays: dict[str, ArrayLike], build_cost: float = BUILD_COST) -> bool:
    """Have the certificate checked, if its least eigenvalue looks positive."""
    if not graph.affords(2 * build_cost):
        return False
    try:
        operator = lifted_slack(graph.evidence.subject, Step("sparse.dual", **arrays))
    except (Rejected, InputError):  # stars may need more memory than is free
        return False
    least, iterations = graph.rehearse(operator)
    del operator
    if not iterations or not graph.affords(build_cost):
        return False
    if passed := graph.evidence.offer(Step("sparse.dual", iterations=iterations, **arrays), Method.SPARSE_CERTIFICATE):
        graph.record(low=least * graph.diagonal(lam))
    return passed


def _try_dominance(graph: Graph, lam: float, arrays: dict[str, ArrayLike]) -> bool:
    """Give every member the scale 1, and each outsider about the least that makes its row dominant."""
    diagonal = graph.diagonal(lam)
    if graph.k > _LARGEST_DENSE_BLOCK or np.maximum(graph.outside.data - lam, 0).sum() >= diagonal * graph.n:
        return False
    if not (graph.affords(2 * BUILD_COST + _SOLVER_STEPS) and affordable(graph.budget, graph.k, CHECK_COST)):
        return False
    try:
        slack = read_slack(graph.evidence.subject, Step("sparse.dominance", **arrays), 0.0, csc_array((graph.n, 0)))
    except Rejected:
        return False
    sizes, outer = abs(slack.matrix), 1 - graph.inside
    comparison = LinearOperator(sizes.shape, lambda x: diagonal * x - outer * (sizes @ x), dtype=np.float64)
    spare = diagonal * _SPARE_DIAGONAL
    right_side = outer * (sizes @ graph.inside + spare)
    scales, failed = cg(comparison, right_side, rtol=0, atol=spare / 2, maxiter=_SOLVER_STEPS)
    scales[graph.members] = 1
    if failed or not scales.min() > 0:
        return False
    return graph.evidence.offer(Step("sparse.dominance", scales=scales, **arrays), Method.SPARSE_DOMINANCE)


def _levels(graph: Graph, mean: float) -> Floats:
    """For each outsider, the level to which its light weights to the members are raised, so that they have this mean.

    The mean is convex and piecewise linear in the level, so Newton's method from above ends exactly.
    """
    (owners, weights), k = graph.between, graph.k
    zeros, levels = k - np.bincount(owners, minlength=graph.n), np.full(graph.n, mean)
    while True:
        above = weights > levels[owners]
        raised = np.bincount(owners, ~above, graph.n) + zeros * (levels >= 0)
        lowered = (k * mean - np.bincount(owners, weights * above, graph.n)) / raised
        falling = (raised > 0) & (lowered < levels)
        if not falling.any():
            return np.asarray(levels[graph.outsiders])
        levels[falling] = lowered[falling]
