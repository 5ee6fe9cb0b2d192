"""The swap test. A best K-set has e_i >= e_j - L_ij for every member i and outsider j."""

from dataclasses import dataclass

import numpy as np

from verify.instance import Array, complement, row_blocks
from verify.proof.arithmetic.frame import Frame

_CANDIDATES = 8


@dataclass(frozen=True)
class Swap:
    """The best exchange of a member for an outsider.

    Attributes:
        gain: What it adds to the set's value, e_j - L_ij - e_i, in the frame's units.
        rounding: A bound on the error of ``gain``.
        candidates: The rows (leaving, entering) of the best few exchanges, the best first.
    """

    gain: float
    rounding: float
    candidates: list[tuple[int, int]]


def best_swap(frame: Frame, members: Array) -> Swap:
    """The best swap for a community that has outsiders. ``Frame(instance)`` is the data in its own units."""
    weights = frame.weights_to(members)
    outsiders = complement(members, frame.instance.n)
    leaving = members[np.argsort(weights.low[members], kind="stable")]
    entering = outsiders[np.argsort(-weights.low[outsiders], kind="stable")]
    rounding = 4 * float(weights.width.max())
    if frame.instance.is_sparse:
        # Only the weakest members and the strongest outsiders are within one weight of the best gain.
        lightest = min(np.ldexp(frame.instance.sparse.data.min(initial=0), frame.exponent) - frame.shift, 0)
        reach = frame.block(leaving[:1], entering[:1])[0, 0] - lightest + rounding
        leaving = leaving[weights.low[leaving] <= weights.low[leaving[0]] + reach][:2048]
        entering = entering[weights.low[entering] >= weights.low[entering[0]] - reach][:2048]
    found = []
    for run in row_blocks(len(leaving), len(entering) // 16):
        gains = weights.low[entering] - frame.block(leaving[run], entering) - weights.low[leaving[run], None]
        best = gains.argmax(axis=1)
        found += zip((-gains.max(axis=1)).tolist(), leaving[run].tolist(), entering[best].tolist(), strict=True)
    found.sort()
    gain = -found[0][0]
    return Swap(gain, rounding, [(i, j) for loss, i, j in found[:_CANDIDATES] if -loss >= gain - rounding])
