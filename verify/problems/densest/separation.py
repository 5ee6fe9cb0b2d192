"""Finding the cuts that a solution Y = VV' violates: triangles by enumeration, and wider ones by local search."""

import numpy as np

from verify.arrays import Floats, Integers, row_blocks
from verify.problems.densest.cuts import Cuts

# Triples are compared in bytes, on a grid of this many steps from 0 to 1.
_GRID = 63
_LEAST_EXCESS = 2.5e-4
_MOST_IN_TRIPLES = 256
# The local search, tuned on random graphs of 130 to 200 vertices. It has this many starts for each vertex,
_STARTS_PER_VERTEX = 4
# tries so many swaps at each width, and keeps a cut that is violated by this much.
_SWAPS = {4: 2, 5: 2}
_LEAST_VIOLATION = 0.011
# It draws on the vertices whose shares are at least this far from 0 and 1.
_UNDECIDED = 0.01
_MOST_IN_POOL = 256


def violated_triangles(vectors: Floats, count: int) -> Cuts:
    """Up to ``count`` triangle inequalities that Y = VV' violates most, at most one for each pair of vertices.

    With z = 2x - 1 and z_0 = 1 they read |Z_il + Z_jl| - Z_ij <= 1. On a large problem the third vertex is sought only
    among the most undecided ones, and for other pairs it is the constant z_0.
    """
    signed = np.vstack([vectors[:1], 2 * vectors[1:] - vectors[0]])
    products = np.rint(np.clip(signed @ signed.T, -1, 1) * _GRID).astype(np.int8)
    np.fill_diagonal(products, 0)
    undecided = np.sort(np.argsort(np.abs(signed[:, 0]) * (np.arange(len(signed)) > 0))[:_MOST_IN_TRIPLES])
    triples = [undecided[_worst_triples(products[undecided][:, undecided], count)]]
    if len(undecided) < len(signed):
        inner = vectors[1:] @ vectors[1:].T
        np.fill_diagonal(inner, -np.inf)
        pairs = _largest_above(inner - vectors[1:, :1], _LEAST_EXCESS, count)
        triples.append(np.column_stack([pairs[:, 0] + 1, 0 * pairs[:, 0], pairs[:, 1] + 1]))
    first, second, third = (vertices := np.vstack(triples)).T
    signs = np.ones_like(vertices)
    signs[:, 2] = np.where(products[first, third] + products[second, third] > 0, -1, 1)
    return _as_cuts(vertices, signs)


def _worst_triples(products: Integers, count: int) -> Integers:
    size = len(products)
    excess = np.zeros((size, size), dtype=np.int16)
    for run in row_blocks(size, size * size // 4):
        sums = products[run, None, :] + products[None, run.start :, :]
        excess[run, run.start :] = np.abs(sums, out=sums).max(axis=2)
    pairs = _largest_above(np.triu(excess - products - _GRID, 1), 0, count)
    third = np.abs(products[pairs[:, 0]] + products[pairs[:, 1]]).argmax(axis=1)
    return np.column_stack([pairs, third])[(pairs != third[:, None]).all(axis=1)]


def _largest_above(table: Floats | Integers, least: float, count: int) -> Integers:
    """The row and column of up to ``count`` of the largest entries above ``least``."""
    cells = np.flatnonzero(table > least)
    return np.column_stack(np.divmod(cells[np.argsort(-table.take(cells), kind="stable")[:count]], len(table)))


def _as_cuts(vertices: Integers, signs: Integers) -> Cuts:
    """Write (sum of signs * z)^2 >= 1 in terms of x, in one form for each cut. X_ij >= 0 is not needed as a cut."""
    order = np.argsort(vertices, axis=1)
    vertices, signs = np.take_along_axis(vertices, order, 1), np.take_along_axis(signs, order, 1)
    signs *= signs[:, -1:]
    offsets = (np.where(vertices > 0, signs, -signs).sum(axis=1) - 1) // 2
    cuts = Cuts.of(vertices * signs, offsets)
    return cuts[(vertices[:, 0] > 0) | (signs[:, 1] < 0) | (offsets != 0)]


def violated_wide_cuts(vectors: Floats, seeds: Cuts, random: np.random.Generator) -> list[Cuts]:
    """Violated cuts on four and more vertices. Each search starts from three terms of one of ``seeds``.

    A cut is violated by 1/4 - |u|^2, where u is the signed sum of its rows of V, less c + 1/2 times the first.
    """
    shares = vectors[1:, 0]
    doubts = np.minimum(shares, 1 - shares)
    pool = 1 + np.argsort(-doubts)[: min(_MOST_IN_POOL, np.count_nonzero(doubts > _UNDECIDED))]
    if len(pool) < max(_SWAPS) or not len(seeds):
        return []
    starts = random.permuted(seeds.terms[random.integers(len(seeds), size=_STARTS_PER_VERTEX * len(pool))], axis=1)
    search = _LocalSearch(vectors, pool, np.take_along_axis(starts, np.argsort(starts == 0, axis=1)[:, :3], axis=1))
    found = []
    for width, swaps in _SWAPS.items():
        for place in (*range(search.width, width), *range(swaps)):
            search.replace(place % width)
        found.append(search.violated())
    return found


class _LocalSearch:
    """Many searches side by side. Each has the terms of a cut, and their sum of rows of V."""

    def __init__(self, vectors: Floats, pool: Integers, starts: Integers) -> None:
        self.width = starts.shape[1]
        self._pool = pool
        # Indexed by a term, so that a negative one counts from the end.
        self._rows = np.vstack([0 * vectors[:1], vectors[1:], -vectors[:0:-1]])
        places = np.full(len(vectors), len(pool))
        places[pool] = np.arange(len(pool))
        self._places = np.concatenate([places, places[:0:-1]])
        self._terms = np.zeros((max(_SWAPS), len(starts)), dtype=np.int64)
        self._terms[: self.width] = starts.T
        self._sums = self._rows[self._terms[: self.width]].sum(axis=0)
        # A likely vertex joins as x - 1, which moves c. A last move, never made, is for terms outside the pool.
        moves = np.vstack([vectors[pool], vectors[:1]])
        moves[:, 0] -= np.rint(moves[:, 0])
        self._moves = 2 * moves
        self._costs = np.square(moves).sum(axis=1)
        self._costs[-1] = np.inf
        self._gains = np.empty((len(starts), len(moves)), dtype=np.float32)

    def replace(self, place: int) -> None:
        """Put the best vertex that is not among the other terms at ``place``, with the better sign."""
        terms, gains = self._terms, self._gains
        self.width = max(self.width, place + 1)
        self._sums -= self._rows[terms[place]]
        terms[place] = 0
        residuals = self._residuals()
        np.abs(np.matmul(residuals, self._moves.T, out=gains), out=gains)
        gains -= self._costs
        gains[np.arange(len(gains)), self._places[terms[: self.width]]] = -np.inf
        best = gains.argmax(axis=1)
        is_aligned = np.einsum("ij,ij->i", residuals, self._moves[best]) > 0
        terms[place] = self._pool[best] * (1 - 2 * is_aligned)
        self._sums += self._rows[terms[place]]

    def violated(self) -> Cuts:
        residuals = self._residuals()
        is_violated = np.einsum("ij,ij->i", residuals, residuals) < 0.25 - _LEAST_VIOLATION
        terms = self._terms[:, is_violated].T
        terms = np.take_along_axis(terms, np.argsort(np.abs(terms), axis=1), axis=1)
        return Cuts.of(terms, np.floor(self._sums[is_violated, 0]))

    def _residuals(self) -> Floats:
        """u, with the best c for these terms."""
        residuals = self._sums.copy()
        residuals[:, 0] -= np.floor(residuals[:, 0]) + 0.5
        return residuals
