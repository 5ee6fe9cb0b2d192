"""A dual certificate that needs no n x n matrix: each tile of its multipliers B has rank one."""

import numpy as np
from scipy.sparse import csc_array, hstack

from verify.arrays import Floats, Rows
from verify.errors import require
from verify.limits import require_memory
from verify.proof.arithmetic.frame import scaled_weights, sparse_weights_to
from verify.proof.arithmetic.interval import Interval
from verify.proof.arithmetic.randomised import Operator, show_positive_definite
from verify.proof.arithmetic.rounding import norm_above
from verify.proof.arithmetic.sums import exact_sum
from verify.proof.claims import Facts
from verify.proof.clock import keep_time
from verify.proof.format import Step
from verify.proof.subjects.partition import Partition

_BYTES_PER_VERTEX_AND_BLOCK = 128
_LEAST_DIAGONAL = 2.0**-60


def check_sparse(subject: Partition, step: Step) -> Facts:
    """The randomised test, on a matrix that is at most S away from the blocks' indicators."""
    name = "the sparse certificate, away from the blocks' indicators,"
    return Facts(recovered=True, failure_probability=show_positive_definite(lifted_slack(subject, step), step, name))


def lifted_slack(subject: Partition, step: Step) -> Operator:
    """diag(D) - L - B + mu 1' + 1 mu' + t Z*, scaled to a diagonal near 1. Any mu, t and scales are sound."""
    n, groups = subject.n, subject.groups
    r, k = groups.shape
    require_memory(_BYTES_PER_VERTEX_AND_BLOCK * n * r, "the sparse certificate of this partition")
    data = scaled_weights(subject.instance, step)
    levels = step.floats("levels", (n,)).astype(np.float64)
    diagonal = np.empty(n)
    # factors[b, a] is w_ib / sqrt(W_ab) for the vertices i of block a, from below.
    factors, widths = np.zeros((2, r, r, k))
    for block, rows in enumerate(groups):
        keep_time("the sparse certificate", block / r)
        shortfalls = Interval.of(levels) + exact_sum(levels[rows]) / k - sparse_weights_to(data, rows)
        diagonal[rows] = -shortfalls.high[rows]
        others = np.arange(r) != block
        shares = shortfalls[groups[others]]
        require((shares.low > 0).all(), "a multiplier between two blocks is not proved to be positive")
        totals = shares.sum(axis=1)
        roots = Interval(np.nextafter(np.sqrt(totals.low), 0), np.nextafter(np.sqrt(totals.high), np.inf))
        factor = shares / roots[:, None]
        factors[block, others] = factor.low
        widths[block, others] = factor.width
    # B is a sum of products of two factors, and so is off by at most this in norm.
    size, error = norm_above(factors.ravel()), norm_above(widths.ravel())
    lowered = (Interval.of(diagonal) - error * (2 * size + error)).low

    own = np.arange(r), np.arange(r)
    partners = -factors.swapaxes(0, 1)
    partners[own] = np.abs(diagonal).mean() / k
    factors[own] = 1
    mu, ones = levels / k, np.ones(n)
    left = hstack([_columns(partners, groups[:, None]), csc_array(np.c_[mu, ones])], format="csc")
    right = hstack([_columns(factors, groups[None, :]), csc_array(np.c_[ones, mu])], format="csc")
    return Operator(np.maximum(diagonal + 2 * mu, _LEAST_DIAGONAL) ** -0.5, lowered, data, left, right)


def _columns(entries: Floats, rows: Rows) -> csc_array:
    """A matrix of n rows with a column for each pair of blocks, whose K ``entries`` lie in ``rows``."""
    r, _, k = entries.shape
    places = np.broadcast_to(rows, entries.shape).ravel()
    return csc_array((entries.ravel(), places, np.arange(0, entries.size + 1, k)), shape=(r * k, r * r))
