"""The steps of docs/proofs/partition.md. Matrices are in block order."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpq

from verify.arrays import Integers, Rationals, rows_by_block
from verify.errors import require
from verify.exact import blocks
from verify.exact.blocks import BlockSlack, together, without_anchors
from verify.exact.community import against, outdone, require_bounds
from verify.exact.inertia import inertia, is_definite
from verify.exact.rational import (
    DATA_UNITS,
    Frame,
    entries,
    exact,
    fraction,
    rational_matrix,
    require_size,
    symmetric,
    total,
    value_of,
)
from verify.exact.separation import separation
from verify.proof.claims import Facts, Rule
from verify.proof.format import Step
from verify.proof.subjects.partition import Partition, read_blocks, value_of_blocks

_MAX_CHANGE = 2**36


def rival_value(subject: Partition, step: Step) -> Fraction:
    given = read_blocks(step, "blocks", subject.n)
    groups = rows_by_block(given)
    require(groups.shape == subject.groups.shape, "the rival has blocks of another size")
    require(sorted(groups.tolist()) != sorted(subject.groups.tolist()), "the rival is the partition itself")
    return value_of_blocks(subject.instance, given, value_of)


def rival(subject: Partition, step: Step) -> Facts:
    return outdone(subject, rival_value(subject, step))


def centred_tiles(matrix: Rationals, k: int) -> Rationals:
    """PTP."""
    tiles = matrix.reshape(len(matrix) // k, k, -1, k)
    for axis in (1, 3):
        tiles = tiles - tiles.sum(axis=axis, keepdims=True) / k
    return tiles.reshape(matrix.shape)


def block_slack(subject: Partition, step: Step) -> BlockSlack:
    frame = Frame.of(step)
    mu = exact(step.floats("mu", (subject.n,)))
    matrix = centred_tiles(symmetric(step, "matrix", subject.n), subject.k)
    return BlockSlack(
        matrix, mu, mu[:, None] + mu - frame.block(subject.instance, subject.groups.ravel()) - matrix, frame
    )


def require_signs(subject: Partition, slack: BlockSlack) -> None:
    inside = together(subject)
    require((slack.room[np.triu(inside, 1)] <= 0).all(), "S is too low inside a block")
    require((slack.room[np.triu(~inside)] >= 0).all(), "S is too high between blocks")


def dual(subject: Partition, step: Step) -> Facts:
    slack = block_slack(subject, step)
    require_signs(subject, slack)
    require(is_definite(without_anchors(subject, slack.matrix)), "S is not positive definite off the blocks")
    return Facts(recovered=True)


def change_of(subject: Partition, step: Step) -> Integers:
    """Delta, in int64, once it is shown to keep the equalities and the signs between blocks."""
    n = subject.n
    above = step.integers("change", (n * (n - 1) // 2,), -_MAX_CHANGE, _MAX_CHANGE)
    require_size(n)
    change = np.zeros((n, n), dtype=np.int64)
    change[np.triu_indices(n, 1)] = above
    change = change + change.T
    require(change.any(), "the change is zero")
    require(not change.sum(axis=1).any(), "a row of the change does not sum to zero")
    require((change[~together(subject)] >= 0).all(), "the change is negative between blocks")
    return change


def gain_of(subject: Partition, change: Integers) -> fmpq:
    """<L, Delta>."""
    return total(DATA_UNITS.block(subject.instance, subject.groups.ravel()) * change.astype(object))


def curvature(subject: Partition, change: Integers) -> Rationals:
    """G: Delta on the differences between the moving vertices and their anchors."""
    k, seen, rows = subject.k, set(), []
    for row in range(subject.n):
        key = row // k, change[row].tobytes()
        if row % k and key not in seen:
            rows.append(row)
        seen.add(key)
    anchors = np.array(rows) // k * k
    differences = change[rows] - change[anchors]
    return exact(differences[:, rows] - differences[:, anchors])


def direction(subject: Partition, step: Step) -> Facts:
    change = change_of(subject, step)
    facts = against(gain_of(subject, change))
    require(subject.k <= 2 or is_definite(curvature(subject, change)), "G is not positive definite")
    return facts


def point_of(subject: Partition, step: Step) -> Rationals:
    """The feasible Z of a rival, a witness, a direction or vectors that have passed."""
    if step.kind == "partition.witness":
        return witness_of(subject, step)
    if step.kind == "partition.rival":
        require_size(subject.n)
        block = step.arrays["blocks"][subject.groups.ravel()]
        return exact((block[:, None] == block).astype(int))
    is_vectors = step.kind == "partition.vectors"
    change = blocks.vectors_change(subject, step) if is_vectors else exact(change_of(subject, step))
    cluster = exact(together(subject).astype(int))
    scale = 2 ** int(np.abs(change).max().floor()).bit_length()
    while True:
        point = cluster + change / scale
        if point.min() >= 0 and inertia(point).negative == 0:
            return point
        scale *= 16


def paper_form(subject: Partition, point: Rationals) -> Rationals:
    """The paper's Y for a point Z."""
    r = len(subject.groups)
    return (point * r - 1) / (r - 1)


def witness_of(subject: Partition, step: Step) -> Rationals:
    """Z = Z* + Delta / t."""
    scale = step.integer("scale", 1, _MAX_CHANGE)
    return exact(change_of(subject, step) + scale * together(subject)) / scale


def witness(subject: Partition, step: Step) -> Facts:
    point, facts = witness_of(subject, step), against(gain_of(subject, change_of(subject, step)))
    require_bounds(point)
    require(is_definite(point), "Z is not positive definite")
    return facts


def bound(subject: Partition, step: Step) -> Facts:
    n, k, frame = subject.n, subject.k, Frame.of(step)
    mu, stored = exact(step.floats("mu", (n,))), step.floats("factor", (n, None))
    require(1 <= stored.shape[1] <= n, "the factor must have from 1 to n columns")
    weights = frame.block(subject.instance, subject.groups.ravel())
    factor = rational_matrix(exact(stored))
    gram = entries(factor * factor.transpose())
    others = (weights + gram - mu)[~np.eye(n, dtype=bool)].reshape(n, n - 1)
    objective = total(gram.diagonal()) + total(np.sort(others)[:, n - k :]) + (k - 1) * total(mu)
    value = fraction((objective + n * (k - 1) * frame.shift) / (2 * frame.scale))
    whole = all((run == np.floor(run)).all() for _, _, run in subject.instance.upper_nonzeros())
    return Facts(upper_bound=Fraction(math.floor(value)) if whole else value)


RULES: dict[str, Rule] = {
    "rival": rival,
    "separation": separation,
    "dual": dual,
    "direction": direction,
    "witness": witness,
    "bound": bound,
    "sparse": blocks.sparse,
    "vectors": blocks.vectors,
    "levels": blocks.levels,
}
