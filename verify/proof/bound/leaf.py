"""The bound at one leaf, in integers. The limits here keep float64 products exact and int64 sums from overflowing."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.errors import require
from verify.instance import Array
from verify.limits import require_dense
from verify.proof.bound.grid import round_up
from verify.proof.bound.kernel import Kernel

MAX_WEIGHT = 2**38
MAX_PRICE = 2**40
MAX_FACTOR = 2**18
MAX_CUT_TOTAL = 2**43
MAX_CUTS = 2**20
MAX_CUT_WIDTH = 7

_CUTS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Multipliers:
    """What a leaf stores, in units of 2^-exponent. Any integers within the limits give a true bound."""

    exponent: int
    floor: int
    rank: int
    prices: Array
    factor: Array
    cuts: Array
    cut_offsets: Array
    cut_weights: Array


def leaf_bound(kernel: Kernel, inside: Array, free: Array, leaf: Multipliers) -> Fraction:
    """No K vertices that include ``inside``, with the rest from ``free``, are worth more than this."""
    m = len(free)
    require_dense(m + len(inside), copies=8)
    pairs, linear, constant, k = objective(kernel, inside, free, leaf.exponent, leaf.floor)
    factor = np.zeros((leaf.rank, m))
    factor[np.arange(leaf.rank)[:, None] <= np.arange(m)] = leaf.factor
    # At most 2^12 products of at most 2^36 each: every partial sum is an integer that float64 holds.
    pairs += (factor.T @ factor).astype(np.int64)
    require(leaf.cut_weights.sum(dtype=np.int64) <= MAX_CUT_TOTAL, "the cuts of a leaf weigh too much")
    for start in range(0, len(leaf.cuts), _CUTS_AT_ONCE):
        parts = (leaf.cuts, leaf.cut_offsets, leaf.cut_weights)
        constant += _add_cuts(pairs, linear, *(part[start : start + _CUTS_AT_ONCE].astype(np.int64) for part in parts))
    total = constant + _best_rows(pairs, linear, leaf.prices.astype(np.int64), k)
    return kernel.worth(inside) + total / Fraction(2) ** (leaf.exponent + 1)


def objective(kernel: Kernel, inside: Array, free: Array, exponent: int, floor: int) -> tuple[Array, Array, int, int]:
    """W, h, a constant and k, such that x'Wx + h'x + constant is at least twice what the free vertices add.

    x marks the k free vertices that are chosen; in a flipped kernel, the k that are left out.
    """
    m, k = len(free), kernel.k - len(inside)
    weights = kernel.block(free, np.concatenate([free, inside]))
    np.fill_diagonal(weights, kernel.shift)
    grid = round_up(weights, kernel.shift, exponent, floor, MAX_WEIGHT)
    loads = round_up(kernel.loads_of(free), 0.0, exponent - kernel.load_exponent, 0, MAX_WEIGHT)
    pairs, linear = grid[:, :m], 2 * (loads + grid[:, m:].sum(axis=1))
    if not kernel.is_flipped:
        return pairs, linear, 0, k
    degrees = pairs.sum(axis=1)
    return pairs, -linear - 2 * degrees, sum((degrees + linear).tolist()), m - k


def _add_cuts(pairs: Array, linear: Array, terms: Array, offsets: Array, weights: Array) -> int:
    """Add g (v'x - c)(v'x - c - 1), never negative at an integer point, for each cut. Gives the constant term."""
    m = len(linear)
    require((np.abs(terms) <= m).all(), "a cut names a vertex that is not free")
    signs, places = np.sign(terms), np.maximum(np.abs(terms) - 1, 0)
    weighted = signs * weights[:, None]
    # The terms of either count total at most 15 * 7 * 2^43 in size, so float64 adds them exactly.
    cells, products = places[:, :, None] * m + places[:, None, :], weighted[:, :, None] * signs[:, None, :]
    pairs += np.bincount(cells.ravel(), products.ravel(), m * m).reshape(m, m).astype(np.int64)
    linear -= np.bincount(places.ravel(), (weighted * (2 * offsets[:, None] + 1)).ravel(), m).astype(np.int64)
    return int(weights @ (offsets * (offsets + 1)))


def _best_rows(pairs: Array, linear: Array, prices: Array, k: int) -> int:
    """A bound on x'Gx + h'x over sets of k, in which each row picks its own k - 1 partners."""
    m = len(linear)
    # Entries are below 2^50 and k is below 2^12, so no score overflows.
    offers = pairs + prices - prices[:, None]
    np.fill_diagonal(offers, np.iinfo(np.int64).min)
    offers.sort(axis=1)
    scores = pairs.diagonal() + linear + offers[:, m - k + 1 :].sum(axis=1)
    return int(sum(np.sort(scores)[m - k :].tolist()))
