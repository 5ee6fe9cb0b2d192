"""A few blocks of a large sparse graph: each vertex's weight to each, their best swap, and a finder."""

import warnings
from contextlib import suppress

import numpy as np

from verify.arrays import Floats, Rows, rows_by_block
from verify.budget import Budget
from verify.instance import Instance
from verify.limits import require_memory
from verify.problems.partition.exchanges import best_swaps
from verify.problems.partition.finder import assign, spectral_scores
from verify.search.constraints import top
from verify.search.pace import overdue
from verify.search.products import Products
from verify.search.units import Units

# Up to this size the dense search is quick, and its verdict is certain.
_LARGEST_DENSE = 5000
_MOST_BLOCKS = 32
_BYTES_PER_VERTEX_AND_BLOCK = 200
# The best swap is sought among about so many vertices in all, and the ends of so many negative edges.
_CANDIDATES = 64
_NEGATIVE_EDGES = 64
# Tuned on block models at their threshold, from 10,000 vertices to a million.
_SPECTRAL_ITERATIONS = (30, 8)
_SPECTRAL_TOLERANCE = 1e-3
_MAX_VOTES = 20
_MAX_SWAPS = 50


def takes_sparse_path(instance: Instance, count: int) -> bool:
    """Whether the data is large and stored as a sparse matrix, and its blocks are few."""
    return instance.is_sparse and instance.n > _LARGEST_DENSE and 1 < count <= _MOST_BLOCKS


class SparseBlocks:
    """The data in working units, with a partition of it.

    Attributes:
        sums: The r x n array of each vertex's total weight to each block.
        rounding: About how far off a sum may be.
    """

    def __init__(self, instance: Instance, blocks: Rows) -> None:
        require_memory(_BYTES_PER_VERTEX_AND_BLOCK * instance.n * (blocks.max() + 1), "the search in this graph")
        self.units = Units.typical(instance)
        self.matrix = data = self.units.sparse(instance)
        self._repelling = np.arange(0)
        if data.data.min(initial=0) < 0:
            self._repelling = data.indices[top(-data.data, 2 * _NEGATIVE_EDGES)]
        self.move_to(blocks)

    def move_to(self, blocks: Rows) -> None:
        self.blocks = blocks
        self.groups = rows_by_block(blocks)
        self.sums = np.ascontiguousarray((self.matrix @ np.eye(len(self.groups))[blocks]).T)
        self.rounding = 2.0**-40 * (1 + float(np.abs(self.sums).max()))

    @property
    def value(self) -> float:
        return float(self.sums[self.blocks, np.arange(len(self.blocks))].sum()) / 2

    def moves(self) -> Floats:
        """At [a, b, i], what the vertex i of block a would gain in block b. It is -inf where a = b."""
        own = np.arange(len(self.groups)), np.arange(len(self.groups))
        moves = self.sums[:, self.groups].swapaxes(0, 1)
        moves -= moves[own][:, None]
        moves[own] = -np.inf
        return moves

    def best_swap(self) -> tuple[float, Rows]:
        """The gain and the two rows of the best swap among the vertices that would gain most by a move."""
        count = max(2, _CANDIDATES // len(self.groups) ** 2)
        moves = self.moves()
        keenest = [rows[top(gains, count)] for rows, own in zip(self.groups, moves, strict=True) for gains in own]
        rows = np.unique(np.concatenate([*keenest, self._repelling]))
        gains, partners = best_swaps(self.matrix[rows][:, rows].toarray(), self.blocks[rows], self.sums[:, rows])
        best = gains.argmax()
        return float(gains[best]), rows[[best, partners[best]]]

    def swap(self, rows: Rows) -> None:
        difference = np.diff(self.matrix[rows].toarray(), axis=0)[0]
        self.sums[self.blocks[rows]] += [difference, -difference]
        self.blocks[rows] = self.blocks[rows[::-1]]
        self.groups = rows_by_block(self.blocks)


def find_sparse(instance: Instance, count: int, budget: Budget) -> Rows | None:
    """A partition from the top eigenvectors, improved by letting all vertices vote at once, and then by swaps."""
    products = Products(instance.matrix, budget)
    iterations = next((steps for steps in _SPECTRAL_ITERATIONS if products.affords(2 * count * steps)), None)
    if iterations is None:
        return None
    data = SparseBlocks(instance, np.arange(instance.n) % count)
    data.move_to(assign(spectral_scores(_top_eigenvectors(data, count - 1, iterations))))
    for _ in range(_MAX_VOTES):
        if overdue(budget, grace=0):
            break
        blocks, value = data.blocks, data.value
        data.move_to(assign(data.sums))
        if not data.value > value:
            data.move_to(blocks)
            break
    for _ in range(_MAX_SWAPS):
        gain, rows = data.best_swap()
        if not gain > data.rounding or overdue(budget, grace=0):
            break
        data.swap(rows)
    return data.blocks


def _top_eigenvectors(data: SparseBlocks, count: int, iterations: int) -> Floats:
    """Those of the centred data, with each vertex scaled down by its degree and the mean, so that no hub leads."""
    from scipy.sparse.linalg import lobpcg

    degrees = np.abs(data.sums).sum(axis=0)
    scales = (degrees + (degrees.mean() or 1.0))[:, None] ** -0.5

    def times(vectors: Floats) -> Floats:
        scaled = scales * vectors
        image = data.matrix @ (scaled - scaled.mean(axis=0))
        return np.asarray(scales * (image - image.mean(axis=0)))

    start = np.random.default_rng(0).standard_normal((len(degrees), count))
    # Vectors that have not converged serve too. Weights that overflow give none.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        return np.asarray(lobpcg(times, start, tol=_SPECTRAL_TOLERANCE, maxiter=iterations)[1])
    return start
