"""The bound at a leaf that has a choice left."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from verify.errors import require
from verify.exact.bound.reduction import MAX_WEIGHT, Reduced
from verify.exact.rational import MAX_EXPONENT, rational
from verify.instance import Array
from verify.proof.format import Step

_MAX_FREE = 4096
_MAX_CUT_TERMS = 7
_MAX_CUT_WEIGHTS = 2**43


@dataclass(frozen=True)
class Multipliers:
    """One leaf's share of the step's arrays, in int64."""

    exponent: int
    floor: int
    factor: Array
    prices: Array
    cuts: Array
    cut_offsets: Array
    cut_weights: Array


def read_multipliers(step: Step, sizes: list[int]) -> Iterator[Multipliers]:
    """The multipliers of leaves that have ``sizes`` free vertices each."""
    leaves = (len(sizes),)
    exponents = step.integers("exponents", leaves, -MAX_EXPONENT, MAX_EXPONENT).tolist()
    floors = step.integers("floors", leaves, -MAX_WEIGHT, 0).tolist()
    ranks = step.integers("ranks", leaves, 0, _MAX_FREE).tolist()
    counts = step.integers("cut_counts", leaves, 0, 2**20).tolist()
    require(all(rank <= size for rank, size in zip(ranks, sizes, strict=True)), "a factor has too many rows")

    def split(name: str, lengths: list[int], low: int, high: int, *width: None) -> Iterator[Array]:
        array = step.integers(name, (sum(lengths), *width), low, high)
        return (part.astype(np.int64) for part in np.split(array, np.cumsum(lengths, dtype=np.int64))[:-1])

    lengths = [rank * size - rank * (rank - 1) // 2 for rank, size in zip(ranks, sizes, strict=True)]
    factors = split("factors", lengths, -(2**18), 2**18)
    prices = split("prices", sizes, -(2**40), 2**40)
    cuts = split("cuts", counts, -_MAX_FREE, _MAX_FREE, None)
    offsets = split("cut_offsets", counts, -_MAX_CUT_TERMS, _MAX_CUT_TERMS)
    weights = split("cut_weights", counts, 0, MAX_WEIGHT)
    require(step.arrays["cuts"].shape[1] <= _MAX_CUT_TERMS, "a cut has too many terms")
    return map(Multipliers, exponents, floors, map(_staircase, factors, ranks, sizes), prices, cuts, offsets, weights)


def _staircase(numbers: Array, rank: int, size: int) -> Array:
    factor = np.zeros((rank, size), dtype=np.int64)
    factor[np.arange(rank)[:, None] <= np.arange(size)] = numbers
    return factor


def leaf_bound(graph: Reduced, inside: Array, free: Array, k: int, leaf: Multipliers) -> fmpq:
    """A bound on the worth of every set of ``k`` vertices that holds ``inside`` and takes the rest from ``free``."""
    m, chosen = len(free), k - len(inside)
    weights, loads = graph.rounded(free, np.concatenate([free, inside]), leaf.exponent)
    weights = np.maximum(weights, leaf.floor)
    np.fill_diagonal(weights[:, :m], 0)
    require(weights.max() <= MAX_WEIGHT and loads.max() <= MAX_WEIGHT, "a weight is too large for its leaf's unit")
    quadratic, linear, constant = weights[:, :m], 2 * (loads + _row_sums(weights[:, m:])), 0
    if 2 * k > graph.size:
        degrees = _row_sums(quadratic)
        constant, linear, chosen = degrees.sum() + linear.sum(), -linear - 2 * degrees, m - chosen
    cut_quadratic, cut_linear, cut_constant = _cuts(leaf, m)
    # Each of these terms has entries below 2^49, far inside int64. Sums of rows are Python's unbounded integers.
    quadratic = quadratic + np.einsum("ri,rj->ij", leaf.factor, leaf.factor) + cut_quadratic
    others = (quadratic + leaf.prices - leaf.prices[:, None])[~np.eye(m, dtype=bool)].reshape(m, m - 1)
    scores = linear + cut_linear + quadratic.diagonal() + _row_sums(np.sort(others)[:, m - chosen :])
    best = constant + cut_constant + sum(sorted(scores)[m - chosen :])
    new_pairs = (k * (k - 1) - len(inside) * (len(inside) - 1)) // 2
    return graph.worth(inside) + rational(graph.shift) * new_pairs + best / fmpq(2) ** (leaf.exponent + 1)


def _cuts(leaf: Multipliers, m: int) -> tuple[Array, Array, int]:
    """The sum of g (v'x - c)(v'x - c - 1) over the cuts, as its quadratic, linear and constant parts."""
    weights, offsets, places, signs = leaf.cut_weights, leaf.cut_offsets, np.abs(leaf.cuts), np.sign(leaf.cuts)
    require((places <= m).all(), "a cut names a vertex that is not free")
    require(weights.sum() <= _MAX_CUT_WEIGHTS, "a leaf's cuts weigh too much")
    quadratic, linear = np.zeros((m + 1, m + 1), dtype=np.int64), np.zeros(m + 1, dtype=np.int64)
    weighted = weights[:, None] * signs
    for term in range(places.shape[1]):
        np.add.at(quadratic, (places[:, [term]], places), weighted[:, [term]] * signs)
    np.add.at(linear, places, -weighted * (2 * offsets + 1)[:, None])
    return quadratic[1:, 1:], linear[1:], int((weights * offsets * (offsets + 1)).sum())


def _row_sums(integers: Array) -> Array:
    """Sums that cannot overflow: the two halves of each int64 are added apart."""
    high, low = ((integers >> 32).sum(axis=1), (integers & 0xFFFFFFFF).sum(axis=1))
    return np.asarray((high.astype(object) << 32) + low.astype(object))
