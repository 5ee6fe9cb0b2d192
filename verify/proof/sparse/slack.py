"""The sparse certificate: T = diag(Delta) - M + beta o o' + U U', which agrees with a dual slack matrix S off xi.

M is rounded up and Delta down. That gives another certificate of the same form, so its floats count as exact.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from verify.arrays import Floats, Mask, row_blocks
from verify.errors import require
from verify.instance import with_entries
from verify.limits import require_memory
from verify.proof.arithmetic.frame import scaled_weights, sparse_weights_to
from verify.proof.arithmetic.interval import Interval
from verify.proof.arithmetic.rounding import exactly, gamma
from verify.proof.claims import float_above
from verify.proof.format import Step
from verify.proof.subjects.community import Community

MAX_STAR = 1024

_RUN_ENTRIES = 2**17
_LEAST_STAR_WEIGHT = 2.0**-200


@dataclass(frozen=True)
class Slack:
    """Lambda, M, each m_i, and a bound from below on the diagonal of S."""

    lam: float
    matrix: csr_array
    weights: Floats
    diagonal: Floats


def scaled_data(subject: Community, step: Step) -> csr_array:
    require(1 < subject.k < subject.n, "Lemma 1 needs a community of 2 to n - 1 vertices")
    return scaled_weights(subject.instance, step)


def read_stars(subject: Community, step: Step) -> csc_array:
    """U. Any U will do, so its least entries are raised until no product of two can underflow."""
    if "star_sizes" not in step:
        return csc_array((subject.n, 0))
    sizes = step.integers("star_sizes", (None,), 1, MAX_STAR)
    shape = (int(sizes.sum(dtype=np.int64)),)
    weights = step.floats("star_weights", shape).astype(np.float64)
    rows = step.integers("star_rows", shape, 0, subject.n - 1).astype(np.int64)
    starts = np.r_[0, sizes.astype(np.int64).cumsum()]
    require((weights >= 0).all(), "a star has a negative weight")
    require(not np.isin(rows, subject.members).any(), "a star holds a member")
    stars = csc_array((np.maximum(weights, _LEAST_STAR_WEIGHT), rows, starts), shape=(subject.n, len(starts) - 1))
    require(stars.has_canonical_format, "a star must list distinct rows in increasing order")
    return stars


def read_slack(subject: Community, step: Step, beta: float, stars: csc_array) -> Slack:
    data, lam, outsiders = scaled_data(subject, step), step.number("lam"), subject.outsiders
    require(0 <= beta <= lam, "beta must lie between 0 and lambda")
    limit = step.number("limit") if "limit" in step else np.inf
    require(limit >= 0, "the clipping limit is negative")
    levels = np.full(subject.n, np.nan)
    levels[outsiders] = step.floats("levels", outsiders.shape)
    room = -float_above(exactly(beta) - exactly(lam))
    if stars.nnz:
        data = _add_stars(data, stars, ~np.isnan(levels), room)
    matrix = _excess(data, levels, room, limit)

    weights = sparse_weights_to(matrix, subject.members)
    highest = weights[outsiders] / subject.k + np.maximum(levels[outsiders], 0)
    require((highest.high <= lam).all(), "an entry of B between a member and an outsider is not proved nonnegative")
    diagonal = np.full(subject.n, weights.low[subject.members].min())
    diagonal[subject.members] = weights.low[subject.members]
    return Slack(lam, matrix, weights.low, (Interval.of(diagonal) - exactly(lam) * (subject.k - 1)).low)


def _excess(data: csr_array, levels: Floats, room: float, limit: float) -> csr_array:
    """M, from the data with U U' added. ``levels`` is NaN at the members, and ``room`` is at most lambda - beta."""
    n, entries = len(levels), np.empty(data.nnz)
    for run in row_blocks(n, data.nnz // n):
        starts = data.indptr[run.start : run.stop + 1]
        stored = slice(starts[0], starts[-1])
        weights = data.data[stored]
        of_row, of_column = np.repeat(levels[run], np.diff(starts)), levels.take(data.indices[stored])
        member_row, member_column = np.isnan(of_row), np.isnan(of_column)
        level = np.where(member_row == member_column, room, np.where(member_row, of_column, of_row))
        # max(L, level) - max(level, 0), whose one rounding is made up for by the step to the next float.
        excess = np.maximum(np.nextafter(weights - np.maximum(level, 0), np.inf), np.minimum(level, 0))
        entries[stored] = np.where(member_row & member_column, np.minimum(weights, limit), excess)
    return with_entries(data, entries)


def _add_stars(data: csr_array, stars: csc_array, is_outsider: Mask, room: float) -> csr_array:
    """The data with a bound from above on U U' added off the diagonal, less the entries that M does not need."""
    n, by_row = data.shape[0], stars.tocsr()
    work = np.cumsum(by_row.sign() @ np.diff(stars.indptr))
    # A sparse product takes time n, however few rows it has.
    cuts = np.searchsorted(work, np.arange(0, work[-1], max(_RUN_ENTRIES, 2 * n))[1:])
    parts, stored = [], 0
    for start, stop in pairwise(np.unique(np.r_[0, cuts, n])):
        products, part = by_row[start:stop] @ stars.T, data[start:stop]
        # The terms are positive and none underflows, so the error of their sum is relative.
        products.data *= float_above(1 + 4 * gamma(stars.shape[1] + 1))
        products.data[products.indices == np.repeat(np.arange(start, stop), np.diff(products.indptr))] = 0
        part = products + part
        outer = np.repeat(is_outsider[start:stop], np.diff(part.indptr)) & is_outsider[part.indices]
        # Only pairs of outsiders have changed, by one rounded sum. Those within the room give M = 0 if left out.
        part.data[outer & (part.data < room)] = 0
        np.nextafter(part.data, np.inf, out=part.data, where=outer & (part.data != 0))
        part.eliminate_zeros()
        parts.append(part.copy())
        stored += parts[-1].nnz
        require_memory(48 * stored, "the sparse certificate")
    matrix = vstack(parts, format="csr")
    # Two mirror entries may have been summed in different orders. Each is large enough.
    return matrix.maximum(matrix.T)
