"""Finding a hidden community from its size alone: three of the paper's methods, and the clean-up that follows each."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from verify.instance import Array, Instance, row_blocks
from verify.search.spectrum import inner, times
from verify.search.units import choose_frame

_CLIP = 2.0**40
_SEEDS = 12
_SEEDED_SIZE = 64
_KRYLOV_STEPS = 20
_MESSAGE_STEPS = 20
_MAX_SWAPS = 200
_SWAP_CANDIDATES = 48


class Weights:
    """The data in float32, dense or sparse as it is stored, with the few operations that the finders need."""

    def __init__(self, instance: Instance) -> None:
        frame, self.n = choose_frame(instance), instance.n
        if instance.is_sparse:
            self.matrix = instance.sparse.astype(np.float32)
            self.matrix.data = np.clip(np.ldexp(instance.sparse.data, frame.exponent), -_CLIP, _CLIP).astype(np.float32)
            self.times: Callable[[Array], Array] = self.matrix.dot
            self.entries = self.matrix.data[None, :]
        else:
            self.matrix = self.entries = np.empty((self.n, self.n), dtype=np.float32)
            for run in row_blocks(self.n, self.n // 16):
                rows = np.arange(self.n)
                self.matrix[run] = np.clip(frame.block(rows[run], rows), -_CLIP, _CLIP)
            self.times = times(self.matrix)

    @cached_property
    def mean(self) -> float:
        return float(self.entries.sum(dtype=np.float64)) / (self.n * (self.n - 1))

    @cached_property
    def deviation(self) -> float:
        return math.sqrt(max(inner(self.entries, self.entries) / (self.n * (self.n - 1)) - self.mean**2, 1e-12))

    def noise_times(self, vector: Array) -> Array:
        """Multiplication by the data less its mean, over its standard deviation."""
        vector = vector.astype(np.float32)
        return np.asarray((self.times(vector) - self.mean * (vector.sum() - vector)) / self.deviation)

    def rows(self, rows: Array) -> Array:
        block = self.matrix[rows]
        return block if isinstance(block, np.ndarray) else block.toarray()

    def to(self, members: Array) -> Array:
        """Each vertex's total weight to ``members``."""
        return np.asarray(self.matrix[members].sum(axis=0, dtype=np.float64))

    def value(self, members: Array) -> float:
        return float(self.to(members)[members].sum()) / 2


def top(scores: Array, k: int) -> Array:
    """The rows of the k highest scores, in increasing order."""
    return np.sort(np.argpartition(-scores, k - 1)[:k])


def clean_up(weights: Weights, members: Array, pinned: int | None = None) -> Array:
    """Let the members vote for a new set while that helps, and then swap one at a time. ``pinned`` stays a member."""
    k, scores = len(members), weights.to(members)
    bonus = np.zeros(weights.n)
    if pinned is not None:
        bonus[pinned] = np.inf
    while True:
        voted = top(scores + bonus, k)
        voted_scores = weights.to(voted)
        if voted_scores[voted].sum() <= scores[members].sum():
            break
        members, scores = voted, voted_scores
    inside = np.isin(np.arange(weights.n), members)
    for _ in range(_MAX_SWAPS if k < weights.n else 0):
        leaving = top(np.where(inside, -scores - bonus, -np.inf), min(k - (pinned is not None), _SWAP_CANDIDATES))
        entering = top(np.where(inside, -np.inf, scores), min(weights.n - k, _SWAP_CANDIDATES))
        between = weights.matrix[leaving][:, entering]
        gains = scores[entering] - scores[leaving, None] - between
        i, j = np.unravel_index(gains.argmax(), gains.shape)
        if gains[i, j] <= 0:
            break
        inside[leaving[i]], inside[entering[j]] = False, True
        scores += weights.to(entering[[j]]) - weights.to(leaving[[i]])
    return np.flatnonzero(inside)


def grow(weights: Weights, seed: Array, k: int) -> Array:
    """Add to ``seed`` the vertices that weigh most to the set so far: one at a time at first, then ever more."""
    members, scores = np.unique(seed), weights.to(np.unique(seed))
    while len(members) < k:
        scores[members] = -np.inf
        added = top(scores, min(k - len(members), 1 + len(members) // 8))
        members, scores = np.r_[members, added], scores + weights.to(added)
    return np.sort(members)


def by_thresholding(weights: Weights, k: int) -> Array:
    """Keep the heaviest entries. Take the rows that have most of them, or a set grown from one of the very heaviest."""
    matrix = weights.matrix
    if isinstance(matrix, np.ndarray):
        sample = matrix[:: max(1, weights.n // 64)].ravel()
        level = np.quantile(sample, 1 - max(k * k / weights.n**2, 1 / weights.n), method="lower")
        counts = np.count_nonzero(matrix >= level, axis=1)
    else:
        counts = matrix.sum(axis=1)
    starts = [top(counts, k)]
    if 1 < k <= _SEEDED_SIZE and isinstance(matrix, np.ndarray):
        partners = matrix.argmax(axis=1)
        heaviest = top(matrix[np.arange(weights.n), partners], min(2 * _SEEDS, weights.n))
        pairs = {tuple(sorted((row, partners[row]))) for row in heaviest.tolist()}
        starts += [grow(weights, np.array(pair), k) for pair in sorted(pairs)]
    elif 1 < k <= _SEEDED_SIZE:
        starts += [grow(weights, np.array([row]), k) for row in top(counts, min(_SEEDS, weights.n))]
    return clean_up(weights, max(starts, key=weights.value))


def by_spectrum(weights: Weights, k: int) -> Array:
    """Round the top eigenvector of the centred data, found in a Krylov space that starts from the degrees."""
    basis = np.zeros((min(_KRYLOV_STEPS, weights.n), weights.n), dtype=np.float32)
    images = np.zeros_like(basis)
    vector = weights.noise_times(np.ones(weights.n)) + np.random.default_rng(0).standard_normal(weights.n) / 64
    for step in range(len(basis)):
        vector = vector - np.einsum("i,ij->j", np.einsum("ij,j->i", basis[:step], vector), basis[:step])
        basis[step] = vector / (math.sqrt(np.square(vector, dtype=np.float64).sum()) or 1.0)
        vector = images[step] = weights.noise_times(basis[step])
    eigenvector = np.einsum("i,ij->j", np.linalg.eigh(np.einsum("ik,jk->ij", basis, images))[1][:, -1], basis)
    return clean_up(weights, max(top(eigenvector, k), top(-eigenvector, k), key=weights.value))


def by_message_passing(weights: Weights, k: int) -> Array:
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
    return clean_up(weights, top(odds, k))


def _with_total(odds: Array, total: int) -> Array:
    """Chances with these log-odds, up to the constant that makes them add up to about ``total``."""
    offset = 0.0
    for _ in range(6):
        chances = (1 + np.tanh((odds - offset) / 2)) / 2
        mass = float(chances.sum())
        offset += math.log(mass / total) * min(mass / (float((chances * (1 - chances)).sum()) + 1e-9), 4.0)
    return chances


FINDERS: dict[str, Callable[[Weights, int], Array]] = {
    "thresholding": by_thresholding,
    "spectral": by_spectrum,
    "message-passing": by_message_passing,
}


def find_community(instance: Instance, k: int) -> tuple[Array, str]:
    """The heaviest set that any finder gives, and the name of the first to give it."""
    if k in (1, instance.n):
        return np.arange(k), "its size alone"
    weights = Weights(instance)
    return max(((finder(weights, k), name) for name, finder in FINDERS.items()), key=lambda f: weights.value(f[0]))
