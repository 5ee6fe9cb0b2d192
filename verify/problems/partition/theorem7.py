"""Theorem 7 on one instance: its conditions, and its matrix. The least s that beats Y* is likeliest to be feasible."""

import math

import numpy as np

from verify.arrays import Floats
from verify.budget import Budget
from verify.limits import require_dense
from verify.paper.block_witness import degree_residual, degree_terms
from verify.paper.thresholds.blocks import sdp_necessary_sides
from verify.paper.thresholds.roots import Sides
from verify.problems.partition.changes import GRID, whole_change
from verify.problems.partition.data import BlockData, blocks_of
from verify.problems.partition.tiles import inside
from verify.proof.evidence import Evidence
from verify.proof.format import Step
from verify.proof.subjects.partition import Partition
from verify.results.certify import Construction
from verify.results.common import Condition
from verify.results.methods import Method
from verify.search.pace import Copies, affordable
from verify.search.spectrum import estimated_norm, least_eigenvalue, times

_NAME = "theorem7"
_SILENT = "That leaves open whether the partition is recovered."
# In Cholesky factorisations, as measured at 3,000 vertices.
_COST = 15.0
# How far s goes from the value that ties to the most that is feasible.
_SHARE_OF_RANGE = 1 / 8


def attempt_theorem7(evidence: Evidence[Partition], budget: Budget) -> Construction:
    """Offer Theorem 7's matrix if some s makes it both feasible and better, and say how that went."""
    subject = evidence.subject
    n, k = subject.n, subject.k
    if k in (1, n):
        return Construction(_NAME, False, "it needs two blocks or more, of two vertices or more.")
    require_dense(n, Copies.CONSTRUCTION)
    if not affordable(budget, n, _COST):
        return Construction(_NAME, False, f"the limit leaves no room to build it. {_SILENT}")
    data = BlockData(subject)
    residual = degree_residual(data.matrix)
    lightest = float(residual.min())
    if not lightest < -n * np.finfo(residual.dtype).eps * np.abs(data.sums).max() / k:
        return Construction(_NAME, False, f"the degrees explain every weight, so (77) has no solution. {_SILENT}")
    tying = _tying_s(residual, k)
    entries = (1 / (n // k - 1) - 1 / (n - 1)) / -lightest
    semidefinite = n / (n - 1) / -min(least_eigenvalue(residual, accurate=True)[0], lightest)
    least = max(tying, 0.0)
    s = least + _SHARE_OF_RANGE * (min(entries, semidefinite) - least)
    if s > least:
        evidence.offer(_witness_step(residual, k, s), Method.THEOREM7)
    # s is the inverse of a weight.
    with np.errstate(all="ignore"):
        in_user_units = 1 / data.units.restore_all(1 / np.array([tying, entries, semidefinite, s]))
    tying, entries, semidefinite, s = in_user_units.tolist()
    figures = {"s that ties with Y*": tying, "most s for the entries": entries, "most s for Y psd": semidefinite}
    if evidence.facts.recovered is False:
        return Construction(
            _NAME, True, f"at s = {s:.6g} the matrix (72) is feasible and beats Y*.", figures | {"s": s}
        )
    obstacle = "has an entry below -1 / (r - 1)" if entries < semidefinite else "is not semidefinite"
    reason = f"beats Y* only above s = {tying:.6g}, and {obstacle} above {min(entries, semidefinite):.6g}"
    return Construction(_NAME, False, f"the matrix (72) {reason}. {_SILENT}", figures)


def theorem7_conditions(subject: Partition) -> list[Condition]:
    """The theorem is about graphs. (74) and (76) still hold as they stand for any nonnegative weights."""
    instance, n, k = subject.instance, subject.n, subject.k
    top = float(instance.entries.max(initial=0))
    if instance.entries.min(initial=0) < 0 or top == 0:
        return []
    matrix = instance.block(subject.groups.ravel(), subject.groups.ravel())
    matrix /= top
    p, q = block_means(matrix, k)
    means = "p and q are the data's own means, over its greatest weight"
    planted = instance.partition is not None and np.array_equal(instance.partition, blocks_of(subject.groups))
    if planted and instance.model is not None:
        p, q = instance.model.alpha / top, instance.model.beta / top
        means = "p and q are the model's"
    if not p > q:
        return []
    necessary = sdp_necessary_sides(n, k, p, q)
    entries, semidefinite = feasibility_sides(matrix, k, p, q)
    refutes = "if (74) and (76) both hold, Theorem 7's matrix shows that the partition is not recovered"
    rows = [
        ("(34): necessary as r grows", "K (p - q)^2 >= r q^2 / (p kappa^2), with kappa = 2", ">=", necessary, means),
        ("(74): Y's entries fit", "t + 2 w d_max >= -1 / (r - 1)", ">=", entries, refutes),
        ("(76): Y is semidefinite", "s ||A - E[A]|| <= 1 - t - s p", "<=", semidefinite, "s makes Y tie with Y*"),
    ]
    conditions = []
    for name, statement, relation, (left, right), note in rows:
        holds = left >= right if relation == ">=" else left <= right
        if math.isfinite(left + right):
            conditions.append(Condition(f"Theorem 7, {name}", statement, left, relation, right, holds, note=note))
    return conditions


def block_means(matrix: Floats, k: int) -> Sides:
    """The mean weight inside the blocks and between them: the data's own p and q."""
    n, within = len(matrix), float(inside(matrix, k).sum())
    return within / (n * (k - 1)), (float(matrix.sum()) - within) / (n * (n - k))


def feasibility_sides(matrix: Floats, k: int, p: float, q: float) -> tuple[Sides, Sides]:
    """Both sides of (74) and of (76), at the s where Y ties with Y*. If both hold strictly, a larger s beats Y*."""
    n, degrees = len(matrix), matrix.sum(axis=1)
    s = max(_tying_s(degree_residual(matrix), k), 0.0)
    t, w = degree_terms(s, float(degrees.sum()), n)
    noise = matrix - q
    inside(noise, k)[...] -= p - q
    np.fill_diagonal(noise, 0)
    norm = estimated_norm(times(noise), n, np.float64)
    return (t + 2 * w * float(degrees.max()), -1 / (n // k - 1)), (s * norm, 1 - t - s * p)


def _tying_s(residual: Floats, k: int) -> float:
    """The s at which Y scores as much as Y*, for the degree residual in block order. NaN if that is zero."""
    r, squares = len(residual) // k, float(np.einsum("ij,ij->", residual, residual, dtype=np.float64))
    return float(inside(residual, k).sum(dtype=np.float64)) * r / (r - 1) / squares if squares else np.nan


def _witness_step(residual: Floats, k: int, s: float) -> Step:
    """Theorem 7's Y for this s, as the change from Z* to Z = ((r - 1) Y + J) / r."""
    n = len(residual)
    change = residual * np.float64(s * (1 - k / n)) + (k - 1) / (n - 1)
    inside(change, k)[...] -= 1
    return Step("partition.witness", change=whole_change(change, n, GRID), scale=GRID)
