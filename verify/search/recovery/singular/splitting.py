"""A round on all n dimensions, where n is too large for an interior-point method.

This is the margin search with a larger kernel: S must vanish on it, and X is free there.
"""

from collections.abc import Iterator

import numpy as np

from verify.budget import Budget
from verify.instance import Array
from verify.search.pace import STEP_COST, affordable
from verify.search.projections import eigenpairs, gram, project_simplex
from verify.search.recovery.polyhedron import CommunityPolyhedron
from verify.search.recovery.singular.face import Face, Round
from verify.search.recovery.singular.rational import enlargements
from verify.search.spectrum import inner, least_eigenvalue

_MAX_STEPS = 1500
_PERIOD = 10
_RELAXATION = 1.6
_MAX_KERNEL = 200
# As shares of the size of S: a margin that counts as zero, and a residual that leaves the margin's sign clear.
_ZERO_MARGIN = 1e-4
_CLOSE_ENOUGH = 1e-3


def splitting_rounds(face: Face, polyhedron: CommunityPolyhedron, kernel: Array, budget: Budget) -> Iterator[Round]:
    """Ever closer guesses at a round, from the polyhedron of its matrices."""
    n, order = polyhedron.n, polyhedron.order
    point = -polyhedron.project(np.zeros((n, n)))
    size = (inner(point, point) / n) ** 0.5 or 1.0
    trace, span = size * n**0.5 / 4, np.linalg.qr(kernel[:, order].astype(float).T)[0]
    for count in range(1, _MAX_STEPS):
        if not affordable(budget, n, 2 * STEP_COST):
            return
        budget.step(f"a tie: step {count}, with a kernel of {len(kernel)} dimensions")
        away = _deflated(point, span, 0.0)
        values, vectors = eigenpairs(away - (size * n + trace) * gram(span))
        values = project_simplex(values, trace)
        kept = values > 0
        primal = point - away + gram(vectors[:, kept] * np.sqrt(values[kept]))
        slack = polyhedron.project(2 * primal - point)
        point += _RELAXATION * (primal - point - slack)
        margin, residual = least_eigenvalue(_deflated(slack, span, size))[0], np.linalg.norm(slack @ span)
        if margin > _ZERO_MARGIN * size:
            # The margin's sign is clear. A smaller X leaves the splitting to make S vanish on the kernel.
            if residual < _CLOSE_ENOUGH * margin and count % 5 == 0:
                yield _round(face, polyhedron, slack, kernel)
            if residual < 1e-12 * size:
                return
            if residual < margin:
                trace *= 0.7
        elif count % _PERIOD == 0 and margin > -_ZERO_MARGIN * size and len(kernel) + kept.sum() <= _MAX_KERNEL:
            directions = vectors[np.argsort(order), -kept.sum() - 1 :]
            kernel = next(enlargements(kernel, values[-kept.sum() - 1 :], directions), kernel)
            span = np.linalg.qr(kernel[:, order].astype(float).T)[0]
            if len(kernel) == n:
                return


def _deflated(matrix: Array, span: Array, eigenvalue: float) -> Array:
    """A copy that acts as ``matrix`` does off the orthonormal columns of ``span``, and has ``eigenvalue`` on them."""
    image = np.einsum("ij,jk->ik", matrix, span)
    image -= span @ (span.T @ image + eigenvalue * np.eye(span.shape[1])) / 2
    half = np.einsum("ik,jk->ij", image, span)
    return np.asarray(matrix - half - half.T)


def _round(face: Face, polyhedron: CommunityPolyhedron, slack: Array, kernel: Array) -> Round:
    lam, k = float(polyhedron.lam), polyhedron.k
    eta = float(polyhedron.diagonal[-1] - lam * k)
    multipliers = lam - slack - (0 if face.rounds else polyhedron.data(slack.dtype))
    np.fill_diagonal(multipliers, np.r_[slack.diagonal()[:k] - lam - eta, np.zeros(polyhedron.n - k)])
    rows = np.argsort(polyhedron.order)
    return Round(lam, eta, multipliers[np.ix_(rows, rows)], kernel)
