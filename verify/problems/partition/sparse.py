"""Deciding whether (33) recovers a few blocks of a large sparse graph, with no n x n matrix."""

import numpy as np
from scipy.special import logsumexp

from verify.arrays import Floats
from verify.budget import Budget
from verify.errors import Rejected
from verify.instance import with_entries
from verify.problems.partition.cycles import better_cycles
from verify.problems.partition.sparse_data import SparseBlocks
from verify.problems.partition.two_blocks import TwoBlocks
from verify.proof.evidence import Evidence
from verify.proof.format import Step
from verify.proof.partition.sparse import lifted_slack
from verify.proof.subjects.partition import Partition
from verify.results.methods import Method
from verify.search.products import Products
from verify.search.projections import project_simplex

# In products with the data: weighing a rival or checking two vectors, and building the certificate for each block.
_EXACT_COST = 25.0
_BUILD_COST = 4.0
# The offsets make a soft minimum of the diagonal large. These are its sharpnesses, for weights of about 1.
_SHARPNESSES = (6.0, 1.0)
_BALANCING_ROUNDS = 50
# The least multiplier, as a share of the largest total between blocks. It leaves the checker room to round.
_ROOM = 2.0**-30
# The randomised test hardly slows for a few small eigenvalues. It goes by the others, which lie within this ratio.
_BULK_RATIO = 6.0
_AMPLE_ITERATIONS = 400
_PAIRS_TRIED = 3


def search_sparse(evidence: Evidence[Partition], budget: Budget, margin_tol: float | None = None) -> None:
    """Add to ``evidence`` until it is settled, the budget is spent or every construction has been tried."""
    subject = evidence.subject
    products = Products(subject.instance.matrix, budget)
    if not products.affords(len(subject.groups)):
        return
    data = SparseBlocks(subject.instance, subject.blocks)
    _try_exchanges(evidence, data, products)
    if len(subject.groups) == 2:
        if not evidence.settled or margin_tol is not None:
            _search_two_blocks(evidence, data, products, margin_tol)
        return
    for sharpness in _SHARPNESSES:
        if evidence.facts.recovered is None and products.affords(_BUILD_COST * len(subject.groups)):
            budget.step("trying the sparse certificate")
            _try_certificate(evidence, data, products, _balanced_offsets(data, sharpness))
    _try_pairs_of_blocks(evidence, data, products)


def _try_exchanges(evidence: Evidence[Partition], data: SparseBlocks, products: Products) -> None:
    """The best swap, and then the best cycle of blocks that each pass one vertex on."""
    gain, rows = data.best_swap()
    exchanges = [(gain, rows, Method.SWAP)]
    if len(data.groups) > 2:
        moves = data.moves()
        *_, cycle = better_cycles(np.maximum(moves.max(axis=2), -4 * np.abs(data.sums).max() - 1), data.rounding)
        places = moves[cycle.vertices, np.roll(cycle.vertices, -1)].argmax(axis=1)
        exchanges.append((float(cycle.mean), data.groups[cycle.vertices, places], Method.ASSIGNMENT))
    for gain, rows, method in exchanges:
        if gain >= -data.rounding and not evidence.settled and products.affords(_EXACT_COST):
            rival = data.blocks.copy()
            rival[rows] = data.blocks[np.roll(rows, -1)]
            evidence.offer(Step("partition.rival", blocks=rival.astype(np.int8)), method)


def _search_two_blocks(
    evidence: Evidence[Partition], data: SparseBlocks, products: Products, margin_tol: float | None
) -> None:
    def certify(t: float) -> None:
        if products.iterations(1.0, _BULK_RATIO):
            step = _certificate(data, np.array([-t / 2, t / 2]), iterations=_AMPLE_ITERATIONS)
            evidence.offer(step, Method.SPARSE_CERTIFICATE)

    if products.affords(_EXACT_COST):
        search = TwoBlocks(data.matrix, data.groups, data.units, products)
        search.run(evidence, certify, margin_tol)


def _try_pairs_of_blocks(evidence: Evidence[Partition], data: SparseBlocks, products: Products) -> None:
    """What beats two blocks on their own beats them among the others. Try those that come closest to a swap."""
    best = data.moves().max(axis=2)
    first, second = np.triu_indices(len(best), 1)
    for place in np.argsort(-(best + best.T)[first, second])[:_PAIRS_TRIED]:
        if evidence.settled or not products.affords(_EXACT_COST):
            return
        pair = int(first[place]), int(second[place])
        rows = data.groups[list(pair)].ravel()
        search = TwoBlocks(data.matrix[rows][:, rows], np.arange(len(rows)).reshape(2, -1), data.units, products)
        search.run(evidence, None, pair=pair)


def _try_certificate(evidence: Evidence[Partition], data: SparseBlocks, products: Products, offsets: Floats) -> None:
    """Have the certificate checked, if its least eigenvalue looks positive."""
    step = _certificate(data, offsets)
    try:
        operator = lifted_slack(evidence.subject, step)
    except Rejected:
        return
    if not operator.diagonal.min() > 0:
        return
    _, iterations = products.rehearse(operator)
    del operator
    if iterations:
        evidence.offer(Step(step.kind, iterations=iterations, **step.arrays), Method.SPARSE_CERTIFICATE)


def _certificate(data: SparseBlocks, offsets: Floats, **arrays: int) -> Step:
    """The least levels whose means m_b differ as the ``offsets`` do. A block's strongest bear what it lacks."""
    own = data.sums[data.blocks, np.arange(len(data.blocks))][data.groups]
    others = data.moves() + own[:, None]
    levels = (others - offsets[:, None]).max(axis=1)
    lacks = offsets - levels.mean(axis=1)
    levels += lacks.min() / 2 + _ROOM * (1 + np.abs(others[np.isfinite(others)]).max())
    levels += project_simplex(own - levels, own.shape[1] * (lacks - lacks.min()))
    by_row = np.empty(levels.size)
    by_row[data.groups] = levels
    return Step("partition.sparse", exponent=data.units.exponent, levels=by_row, **arrays)


def _balanced_offsets(data: SparseBlocks, sharpness: float) -> Floats:
    """The m_b, up to a constant, at which each block's weakest vertices have about as much room as the others'."""
    moves = data.moves()
    leads = np.empty(len(data.blocks))
    leads[data.groups] = -moves.max(axis=1)
    # To second order, a vertex's edges lower its eigenvalue by this much.
    squares = with_entries(data.matrix, np.square(data.matrix.data))
    costs = squares @ (1 / np.maximum(leads, np.abs(leads).mean() / 2))
    dangers = logsumexp(sharpness * (moves + costs[data.groups][:, None]), axis=2)
    offsets = np.zeros(len(dangers))
    for _ in range(_BALANCING_ROUNDS):
        shifted = dangers + offsets[:, None] - offsets
        offsets += (logsumexp(shifted, axis=0) - logsumexp(shifted, axis=1)) / 4
    return offsets / sharpness
