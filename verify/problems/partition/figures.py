"""The figures that explain a verdict about a partition. They are estimates, worked out only when asked for."""

import numpy as np
from scipy.linalg import eigvalsh

from verify.arrays import Floats
from verify.problems.partition.data import BlockData
from verify.problems.partition.decide import QUICK_VERTICES
from verify.problems.partition.exchanges import best_swaps
from verify.problems.partition.sparse_data import SparseBlocks, takes_sparse_path
from verify.problems.partition.theorem7 import theorem7_conditions
from verify.problems.partition.tiles import centred, inside
from verify.proof.claims import Facts
from verify.proof.format import Step
from verify.proof.partition.direction import read_change
from verify.proof.partition.dual import dual_slack
from verify.proof.subjects.partition import Partition, pairs_inside, read_blocks
from verify.results.certify import Anatomy, Bracket, Diagnostics, Vertex
from verify.results.common import Condition
from verify.search.margin_bracket import margin_bracket
from verify.search.units import Units


def diagnose(subject: Partition, facts: Facts, history: tuple[Bracket, ...], *, late: bool) -> Diagnostics:
    """All in the user's units. Where the time is up, as ``late`` says, large data goes without the conditions."""
    instance, n, k = subject.instance, subject.n, subject.k
    gain = None
    conditions = []
    with np.errstate(all="ignore"):
        weights = Units(places=instance.places).restore_all(_weights_inside(subject))
        if not 1 < k < n:
            return Diagnostics((None, None), [], weights)
        if not late or n <= QUICK_VERTICES:
            gain = swap_gain(subject)
            is_dense = not takes_sparse_path(instance, len(subject.groups))
            conditions = [*(theorem7_conditions(subject) if is_dense else []), _swap(facts, gain)]
    low, high = history[-1] if history else (None, None)
    # A swap is a direction whose centred part has the trace 4 (K - 1) / K.
    margin = margin_bracket(facts, [low], [high, gain and -gain * k / (2 * k - 2)])
    weakest = Vertex(instance.labels_of(np.array([weights.argmin()]))[0], float(weights.min()))
    return Diagnostics(margin, conditions, weights, weakest)


def swap_gain(subject: Partition) -> float | None:
    """The most that a swap adds to the value, in the user's units. None if that is out of range."""
    if takes_sparse_path(subject.instance, len(subject.groups)):
        sparse = SparseBlocks(subject.instance, subject.blocks)
        return sparse.units.figure(sparse.best_swap()[0])
    data = BlockData(subject)
    return data.units.figure(best_swaps(data.matrix, data.blocks, data.sums)[0].max())


def _weights_inside(subject: Partition) -> Floats:
    """Each vertex's total weight to its own block."""
    totals = np.zeros(subject.n)
    for rows, columns, weights in pairs_inside(subject.instance, subject.blocks):
        np.add.at(totals, np.r_[rows, columns], np.r_[weights, weights])
    return totals


def _swap(facts: Facts, gain: float | None) -> Condition:
    holds = facts.best_set or (None if gain is None else gain <= 0)
    statement = "the most that exchanging two vertices of different blocks adds to the value <= 0"
    return Condition("Swap test: necessary", statement, gain, "<=", 0.0, holds, bool(facts.best_set))


def _of_dual(subject: Partition, step: Step) -> Anatomy:
    spectrum = Units.of_step(subject.instance, step).restore_all(eigvalsh(dual_slack(subject, step)[0]))
    residuals = (
        ("least eigenvalue of S", float(spectrum[0])),
        ("least eigenvalue of S beyond the r zeros of the blocks", float(spectrum[len(subject.groups)])),
    )
    return Anatomy(spectrum, residuals=residuals)


def _of_change(subject: Partition, step: Step) -> Anatomy:
    change, k = read_change(subject, step), subject.k
    lost = inside(change, k).sum(axis=2).ravel()
    movement = np.empty(subject.n)
    movement[subject.groups.ravel()] = lost / -lost.sum()
    spectrum = eigvalsh(centred(change, k, np.ones(subject.n)))
    least = float(spectrum[len(subject.groups)] / spectrum.sum())
    return Anatomy(movement=movement, residuals=(("least eigenvalue of the change off the blocks, at trace 1", least),))


def _of_rival(subject: Partition, step: Step) -> Anatomy:
    """A vertex loses the share of its block's other members that the rival parts it from."""
    rival, given = read_blocks(step, "blocks", subject.n), subject.blocks
    _, cells, counts = np.unique(rival * subject.n + given, return_inverse=True, return_counts=True)
    return Anatomy(movement=(counts[cells] - subject.k) / (subject.k - 1))


def _of_vectors(subject: Partition, step: Step) -> Anatomy:
    squares = np.square(step.arrays["vectors"], dtype=np.float64)
    slopes = squares[:, 0].sum(axis=1) - squares[:, 1].sum(axis=1)
    mixed = slopes[0] * squares[1] - slopes[1] * squares[0]
    movement = np.zeros(subject.n)
    movement[subject.groups[step.arrays["pair"]]] = -mixed / mixed.sum()
    return Anatomy(movement=movement)


ANATOMIES = {
    "partition.vectors": _of_vectors,
    "partition.dual": _of_dual,
    "partition.direction": _of_change,
    "partition.witness": _of_change,
    "partition.rival": _of_rival,
}
