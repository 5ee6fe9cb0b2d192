"""Finding a heavy K-set: three of the paper's methods and greedy growth, each polished, and then tabu search.

Nothing is proved. The sets are the same on every run, unless the time limit cuts the search short.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.linalg import get_blas_funcs

from verify.arrays import Floats, Rows
from verify.search.constraints import top
from verify.search.found import Found
from verify.search.local import peeled, polish, resized, tabu_sets
from verify.search.swaps import grow
from verify.search.weights import Weights

# Tuned on the planted models near their thresholds, from 300 vertices to a million.
_SEEDS = 192
_FINALISTS = 4
_GROWN_SIZE = 64
_TRIANGLE_POOL = 1000
_PATHS_AT_ONCE = 2**23
_MAX_PATHS = 2**29
_SAMPLE_ROWS = 64
_KRYLOV_STEPS = 20
_START_NOISE = 1 / 64
_MESSAGE_STEPS = 20
_NEWTON_STEPS = 6
_LONGEST_NEWTON_STEP = 4.0
# Up to this many vertices, the other finders add nothing to the tabu search.
TABU_ALONE = 300


def by_thresholding(weights: Weights, k: int) -> Rows:
    """Keep the heaviest entries, and take the rows that have most of them."""
    matrix = weights.matrix
    if not isinstance(matrix, np.ndarray):
        return polish(weights, top(matrix.maximum(0).sum(axis=1), k))
    sample = matrix[:: max(1, weights.n // _SAMPLE_ROWS)].ravel()
    level = np.quantile(sample, 1 - max(k * k / weights.n**2, 1 / weights.n), method="lower")
    return polish(weights, top(np.count_nonzero(matrix >= level, axis=1), k))


def by_growth(weights: Weights, k: int) -> Rows:
    """Grow a set from each of many vertices at once. In a sparse graph, do so among those in most triangles."""
    is_dense = isinstance(weights.matrix, np.ndarray)
    rows = np.arange(weights.n) if is_dense else top(_triangle_rates(weights), _TRIANGLE_POOL)
    block = weights.matrix if is_dense and weights.penalty is None else weights.block(rows)
    promise = block.max(axis=1) + block.sum(axis=1) * (math.sqrt(k) / len(block))
    seeds = top(promise, _SEEDS if is_dense else len(rows))
    # Of two equal weights, prefer the vertex that has more neighbours in common with the seed.
    (gemm,) = get_blas_funcs(("gemm",), (block,))
    common = gemm(1.0, block.T, block[seeds].T).T
    common /= np.abs(common).max(axis=1, keepdims=True) + 1e-30
    common *= np.abs(block[seeds]).mean() / 4
    sets = grow(block, common, seeds, min(k, _GROWN_SIZE))[0]
    values = block[sets[:, :, None], sets[:, None, :]].sum(axis=(1, 2))
    finalists = (resized(weights, rows[sets[place]], k) for place in top(values, _FINALISTS))
    return max((polish(weights, members) for members in finalists), key=weights.value)


def _triangle_rates(weights: Weights) -> Floats:
    """About how many triangles each vertex lies in, for each of its edges. With no time for that, its degree."""
    edges = weights.matrix.copy()
    edges.data[edges.data < 0] = 0
    edges.eliminate_zeros()
    degrees = np.diff(edges.indptr)
    # Edges point to the end of higher degree, so that no hub lies in the middle of many paths.
    rank = np.argsort(np.argsort(degrees, kind="stable"))
    edges.data *= np.repeat(rank, degrees) < rank[edges.indices]
    edges.eliminate_zeros()
    paths = int(np.diff(edges.indptr)[edges.indices].sum())
    triangles = np.zeros(weights.n)
    for rows in np.array_split(np.arange(weights.n), 1 + min(paths, _MAX_PATHS) // _PATHS_AT_ONCE):
        if weights.late or paths > _MAX_PATHS:
            return degrees.astype(np.float64)
        closed = (edges[rows] @ edges).multiply(edges[rows])
        triangles[rows] += closed.sum(axis=1)
        triangles += closed.sum(axis=0)
    return np.asarray(triangles / np.maximum(degrees, 1))


def by_spectrum(weights: Weights, k: int) -> Rows:
    """Round the top eigenvector of the centred data, found in a Krylov space that starts from the degrees."""
    basis = np.zeros((min(_KRYLOV_STEPS, weights.n), weights.n), dtype=np.float32)
    images = np.zeros_like(basis)
    noise = _START_NOISE * np.random.default_rng(0).standard_normal(weights.n)
    vector: Floats = weights.noise_times(np.ones(weights.n)) + noise
    for step in range(len(basis)):
        vector = vector - np.einsum("i,ij->j", np.einsum("ij,j->i", basis[:step], vector), basis[:step])
        basis[step] = vector / (math.sqrt(np.square(vector, dtype=np.float64).sum()) or 1.0)
        vector = images[step] = weights.noise_times(basis[step])
        if weights.late:
            break
    eigenvector = np.einsum("i,ij->j", np.linalg.eigh(np.einsum("ik,jk->ij", basis, images))[1][:, -1], basis)
    return polish(weights, max(top(eigenvector, k), top(-eigenvector, k), key=weights.value))


def by_message_passing(weights: Weights, k: int) -> Rows:
    """Approximate message passing, with each vertex's chance of membership as its message."""
    n = weights.n
    # The signal is unknown. This is about the least that the relaxation recovers.
    signal = max(math.sqrt(n) / k, 2 * math.sqrt(math.log(n) / k))
    chances, previous, reaction = np.full(n, k / n), np.zeros(n), 0.0
    for _ in range(_MESSAGE_STEPS):
        field = weights.noise_times(chances) - reaction * previous
        odds = signal * field
        odds -= np.partition(odds, n - k)[n - k]
        previous, chances = chances, _with_total(odds, k)
        reaction = signal * float((chances * (1 - chances)).sum())
        if weights.late:
            break
    return polish(weights, top(odds, k))


def _with_total(odds: Floats, total: int) -> Floats:
    """Chances with these log-odds, up to the constant that makes them add up to about ``total``."""
    offset = 0.0
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh((odds - offset) / 2)) / 2
        mass = float(chances.sum())
        slope = float((chances * (1 - chances)).sum()) + 1e-9
        offset += math.log(mass / total) * min(mass / slope, _LONGEST_NEWTON_STEP)
    return chances


FINDERS: dict[str, Callable[[Weights, int], Rows]] = {
    "thresholding": by_thresholding,
    "spectral": by_spectrum,
    "message-passing": by_message_passing,
    "greedy growth": by_growth,
}


def quick_sets(weights: Weights, k: int) -> Iterator[Found]:
    """The ever heavier sets of the finders that suit a planted community. The first always runs."""
    return _ever_heavier(weights, _planted(weights, k))


def find_sets(weights: Weights, k: int, start: Rows | None = None) -> Iterator[Found]:
    """Ever heavier K-sets from every finder, ``start`` first. There are none if none meets the constraints."""
    best = None
    for best in _ever_heavier(weights, _starts(weights, k, start)):
        yield best
    if best is not None:
        searched = (Found(rows, "tabu search") for rows in tabu_sets(weights, best.answer))
        yield from _ever_heavier(weights, searched, weights.value(best.answer))


def _planted(weights: Weights, k: int) -> Iterator[Found]:
    if k in (1, weights.n):
        yield Found(polish(weights, np.arange(k)), "its size alone")
        return
    for name, finder in FINDERS.items():
        # A community far larger than sqrt(n) stands out in the spectrum, and needs no growing.
        if finder is not by_growth or k * k <= 4 * weights.n:
            yield Found(finder(weights, k), name)
        if weights.late:
            return


def _starts(weights: Weights, k: int, start: Rows | None) -> Iterator[Found]:
    if start is not None:
        yield Found(np.sort(start), "the start")
    yield Found(polish(weights, peeled(weights, k)), "peeling")
    for count in weights.counts:
        if count.least > 0 and not weights.late:
            kept = peeled(weights, count.least, np.sort(count.rows))
            yield Found(polish(weights, resized(weights, kept, k)), "greedy growth")
    if weights.n > TABU_ALONE and not weights.late:
        yield from _planted(weights, k)


def _ever_heavier(weights: Weights, sets: Iterable[Found], record: float = -math.inf) -> Iterator[Found]:
    for found in sets:
        if (value := weights.value(found.answer)) > record:
            record = value
            yield found
