"""Entry separation, (46), for a community or a partition. Floats are only compared, which is exact."""

import numpy as np

from verify.errors import require
from verify.proof.claims import Facts
from verify.proof.format import Step
from verify.proof.subjects.community import Community
from verify.proof.subjects.partition import Partition


def extreme_pairs(subject: Community | Partition) -> tuple[float, float]:
    """The lightest pair inside a block and the heaviest other pair; infinite where there is no such pair."""
    n, (blocks, k) = subject.n, subject.groups.shape
    block = -1 - np.arange(n)
    block[subject.groups] = np.arange(blocks)[:, None]
    lightest, heaviest, edges_inside, row = np.inf, -np.inf, 0, 0
    for counts, columns, weights in subject.instance.upper_nonzeros():
        inside = np.repeat(block[row : row + len(counts)], counts) == block[columns]
        lightest, heaviest = weights[inside].min(initial=lightest), weights[~inside].max(initial=heaviest)
        edges_inside += int(inside.sum())
        row += len(counts)
    pairs_inside = blocks * k * (k - 1) // 2
    if edges_inside < pairs_inside:
        lightest = min(lightest, 0.0)
    if subject.instance.edges - edges_inside < n * (n - 1) // 2 - pairs_inside:
        heaviest = max(heaviest, 0.0)
    return float(lightest), float(heaviest)


def separation(subject: Community | Partition, step: Step) -> Facts:
    """No pair inside weighs less than another. If each weighs more, only a community of one leaves a choice."""
    lightest, heaviest = extreme_pairs(subject)
    require(lightest >= heaviest, "a pair inside weighs less than another pair")
    is_unique = lightest > heaviest and (subject.k > 1 or len(subject.groups) == subject.n)
    return Facts(recovered=True) if is_unique else Facts(sdp_optimal=True)
