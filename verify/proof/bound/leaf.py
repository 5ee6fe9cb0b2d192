"""The bound at one leaf, in integers. The ranges here keep float64 products exact and int64 sums from overflowing."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.arrays import Integers
from verify.errors import require
from verify.limits import require_dense
from verify.proof.arithmetic.frame import MAX_EXPONENT
from verify.proof.bound.grid import round_up
from verify.proof.bound.reduced import ReducedGraph
from verify.proof.bound.subproblem import Limit, Subproblem
from verify.proof.format import Step

MAX_WEIGHT = 2**38
MAX_PRICE = 2**40
MAX_FACTOR = 2**18
MAX_CUT_TOTAL = 2**43
MAX_CUTS = 2**20
MAX_CUT_WIDTH = 7

_CUTS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Quadratic:
    """x'Wx + h'x + constant, over the x with ``k`` ones that meet ``limits``."""

    pairs: Integers
    linear: Integers
    constant: int
    k: int
    limits: tuple[Limit, ...]


def leaf_bound(graph: ReducedGraph, node: Subproblem, leaf: Step) -> Fraction:
    """No set of ``node`` has a greater value. Any integers within the ranges give a true bound."""
    m = len(node.free)
    require_dense(m + len(node.inside), copies=8)
    exponent = leaf.integer("exponent", -MAX_EXPONENT, MAX_EXPONENT)
    form = objective(graph, node, exponent, leaf.integer("floor", -MAX_WEIGHT, 0))
    _add_square(form, leaf)
    _add_limits(form, leaf)
    constant = form.constant + _add_cuts(form, leaf)
    scores = row_scores(form, leaf.integers("prices", (m,), -MAX_PRICE, MAX_PRICE).astype(np.int64))
    total = constant + sum(np.sort(scores)[m - form.k :].tolist())
    return graph.value(node.inside) + total / Fraction(2) ** (exponent + 1)


def objective(graph: ReducedGraph, node: Subproblem, exponent: int, floor: int) -> Quadratic:
    """At least twice what the free vertices add, in units of 2^-exponent.

    x marks the free vertices that are chosen; in a flipped graph, those that are left out.
    """
    m = len(node.free)
    weights = graph.block(node.free, np.concatenate([node.free, node.inside]))
    np.fill_diagonal(weights, graph.shift)
    grid = round_up(weights, graph.shift, exponent, floor, MAX_WEIGHT)
    loads = round_up(graph.loads_of(node.free), 0.0, exponent - graph.load_exponent, 0, MAX_WEIGHT)
    pairs = grid[:, :m]
    linear = 2 * (loads + grid[:, m:].sum(axis=1))
    if not graph.is_flipped:
        return Quadratic(pairs, linear, 0, node.k, node.limits)
    degrees = pairs.sum(axis=1)
    limits = tuple(Limit(~group, most + int(np.count_nonzero(~group)) - node.k) for group, most in node.limits)
    return Quadratic(pairs, -linear - 2 * degrees, sum((degrees + linear).tolist()), m - node.k, limits)


def row_scores(form: Quadratic, prices: Integers) -> Integers:
    """What each vertex adds if it picks its own k - 1 partners. The prices cancel over any set."""
    # Entries are below 2^50 and k is below 2^12, so no score overflows.
    offers = form.pairs + prices - prices[:, None]
    np.fill_diagonal(offers, np.iinfo(np.int64).min)
    offers.sort(axis=1)
    return np.asarray(form.pairs.diagonal() + form.linear + offers[:, len(prices) - form.k + 1 :].sum(axis=1))


def _add_square(form: Quadratic, leaf: Step) -> None:
    """Add |Rx|^2."""
    m = len(form.linear)
    rank = leaf.integer("rank", 0, m)
    factor = np.zeros((rank, m))
    numbers = leaf.integers("factor", (rank * m - rank * (rank - 1) // 2,), -MAX_FACTOR, MAX_FACTOR)
    factor[np.arange(rank)[:, None] <= np.arange(m)] = numbers
    # At most 2^12 products of at most 2^36 each: every partial sum is an integer that float64 holds.
    form.pairs[:] += (factor.T @ factor).astype(np.int64)


def _add_limits(form: Quadratic, leaf: Step) -> None:
    """Add 2 (most - a'x)(w'x) for each limit, where a marks its group and no entry of w is negative."""
    if "limit_weights" in leaf:
        weights = leaf.integers("limit_weights", (len(form.limits), len(form.linear)), 0, MAX_WEIGHT)
        for (group, most), row in zip(form.limits, weights.astype(np.int64), strict=True):
            form.pairs[group] -= row
            form.pairs[:, group] -= row[:, None]
            form.linear[:] += 2 * most * row


def _add_cuts(form: Quadratic, leaf: Step) -> int:
    """Add g (v'x - c)(v'x - c - 1), never negative at an integer point, for each cut. Gives the constant term."""
    m = len(form.linear)
    terms = leaf.integers("cuts", (None, None), -m, m)
    require(len(terms) <= MAX_CUTS and terms.shape[1] <= MAX_CUT_WIDTH, "the cuts have too many terms")
    offsets = leaf.integers("cut_offsets", (len(terms),), -MAX_CUT_WIDTH, MAX_CUT_WIDTH).astype(np.int64)
    weights = leaf.integers("cut_weights", (len(terms),), 0, MAX_WEIGHT).astype(np.int64)
    require(weights.sum() <= MAX_CUT_TOTAL, "the cuts of a leaf weigh too much")
    first, second = np.triu_indices(terms.shape[1], 1)
    for start in range(0, len(terms), _CUTS_AT_ONCE):
        run = slice(start, start + _CUTS_AT_ONCE)
        part = terms[run].T.astype(np.int64, order="C")
        signs = np.sign(part)
        places = np.maximum(np.abs(part) - 1, 0)
        weighted = signs * weights[run]
        # The terms of each count total at most 15 * 7 * 2^43 in size, so float64 adds them exactly.
        cells = places[first] * m + places[second]
        half = np.bincount(cells.ravel(), (weighted[first] * signs[second]).ravel(), m * m).reshape(m, m)
        squares = np.bincount(places.ravel(), (weighted * signs).ravel(), m)
        form.pairs[:] += (half + half.T + np.diag(squares)).astype(np.int64)
        slopes = weighted * (2 * offsets[run] + 1)
        form.linear[:] -= np.bincount(places.ravel(), slopes.ravel(), m).astype(np.int64)
    return int(weights @ (offsets * (offsets + 1)))
