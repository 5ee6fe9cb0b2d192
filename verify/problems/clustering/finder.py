"""A good partition to start from: by annealing where the data is small or dense, and else by igraph's Leiden."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from verify.arrays import Rows
from verify.budget import Budget
from verify.problems.clustering.annealing import annealed, overlay
from verify.problems.clustering.graph import Graph

# Up to this size annealing takes less time than importing igraph, and rounding the relaxation mends what it misses.
_SMALL = 350
_DENSE_SHARE = 0.1
_SWEEPS = 100
_ANNEALS = 3
# Annealing takes about this many times as long as a descent.
_ANNEAL_PER_DESCENT = 5
# Tuned on arenas-email, power and facebook_combined.
_POPULATION = 8
_IDLE_GENERATIONS = 40
_PASS_SECONDS_PER_EDGE = 1e-6
# The finder has the first share of the time. No bound is worth much without a fair partition, so it has up to the
# second where it needs that for so many passes.
_TIME_SHARES = (0.15, 0.7)
_LEAST_PASSES = 8


def good_partitions(graph: Graph, start: Rows, budget: Budget) -> Iterator[Rows]:
    """Ever better partitions than ``start``, for as long as that seems to pay."""
    is_dense = graph.n <= _SMALL or len(graph.weights) > _DENSE_SHARE * graph.n**2 / 2
    usual, most = _TIME_SHARES
    share = budget.share(most, seconds=max(usual * budget.remaining, _LEAST_PASSES * _pass_seconds(graph), 0.0))
    best = graph.value(start)
    for blocks in (_annealed if is_dense else _bred)(graph, start, share):
        if (value := graph.value(blocks)) > best:
            best = value
            yield blocks


def _pass_seconds(graph: Graph) -> float:
    return _PASS_SECONDS_PER_EDGE * (len(graph.weights) + graph.n)


def _annealed(graph: Graph, start: Rows, budget: Budget) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    if not budget.allows():
        return
    weights = graph.dense()
    sweeps = 0
    for _ in range(1 + _ANNEALS):
        started = budget.elapsed
        start = annealed(weights, start, sweeps, rng)[1]
        yield start
        seconds = (budget.elapsed - started) * (1 if sweeps else _ANNEAL_PER_DESCENT)
        sweeps = _SWEEPS
        if not budget.allows(seconds):
            return


def _bred(graph: Graph, start: Rows, budget: Budget) -> Iterator[Rows]:
    """A population of Leiden's partitions. Each child starts from the overlay of two, and replaces the worst."""
    seconds = _pass_seconds(graph)
    if not budget.allows(seconds):
        return
    import igraph

    network = igraph.Graph(graph.n, np.column_stack([graph.rows, graph.columns]))
    weights, sizes = graph.weights.tolist(), graph.sizes.tolist()

    def improved(blocks: Rows) -> Rows:
        before = -np.inf
        while (value := graph.value(blocks)) > before and budget.allows(seconds):
            before = value
            with _seeded(rng):
                found = network.community_leiden(
                    "CPM",
                    weights,
                    graph.penalty,
                    initial_membership=blocks.tolist(),
                    n_iterations=1,
                    node_weights=sizes,
                )
            blocks = np.array(found.membership)
        return blocks

    rng = random.Random(0)
    population: dict[float, Rows] = {}
    idle = 0
    while idle < _IDLE_GENERATIONS and budget.allows(seconds):
        if len(population) == _POPULATION and rng.random() < 0.8:
            start = overlay(*rng.sample(list(population.values()), 2))
        child = improved(start)
        yield child
        value = graph.value(child)
        idle = 0 if value > max(population, default=-np.inf) else idle + 1
        population[value] = child
        if len(population) > _POPULATION:
            del population[min(population)]
        start = np.arange(graph.n)


@contextmanager
def _seeded(rng: random.Random) -> Iterator[None]:
    """A block in which igraph draws from ``rng``. Afterwards it has its default generator."""
    import igraph

    igraph.set_random_number_generator(rng)
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)
