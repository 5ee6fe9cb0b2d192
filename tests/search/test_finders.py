import numpy as np
import pytest
from scipy.sparse import block_diag

from benchmarks.sparse import planted
from tests.planted import bernoulli, gaussian, instance, mirrored
from tests.sparse_graphs import clique, sparse, star
from verify.budget import Budget
from verify.paper.swaps import best_swap
from verify.proof.arithmetic.frame import Frame
from verify.search.finders import FINDERS, Weights, clean_up, find_community


@pytest.mark.parametrize("name", FINDERS)
@pytest.mark.parametrize("store", [instance, sparse])
def test_each_finder_finds_a_plain_community(name, store):
    weights = Weights(store(bernoulli(400, 80, 0.5, 0.05, 0)))
    assert np.array_equal(FINDERS[name](weights, 80), np.arange(80))


@pytest.mark.parametrize("seed", range(5))
def test_small_dense_communities_are_found(seed):
    for matrix, k in [(bernoulli(300, 12, 1, 0.3, seed), 12), (gaussian(300, 5, 3.5, seed), 5)]:
        assert np.array_equal(find_community(instance(matrix), k)[0], np.arange(k))


def test_a_clique_with_ordinary_degrees_is_found_by_its_triangles():
    graph = planted(20_000, 6, 6, 20, 0)
    rows, name = find_community(graph, 6)
    assert np.array_equal(rows, graph.community) and name == "greedy growth"


def test_hubs_do_not_hide_a_clique():
    graph = sparse(block_diag([clique(10), *[star(300)] * 12]))
    assert np.array_equal(find_community(graph, 10)[0], np.arange(10))


def test_the_first_finder_runs_even_with_no_time():
    graph, budget = planted(20_000, 6, 6, 20, 0), Budget(0)
    budget.started -= 1
    rows, name = find_community(graph, 6, budget)
    assert (len(rows), name) == (6, "thresholding")
    assert all(len(set(finder(Weights(graph, budget), 70))) == 70 for finder in FINDERS.values())


@pytest.mark.parametrize("store", [instance, sparse])
def test_the_clean_up_leaves_no_swap_that_gains(store):
    graph = store(bernoulli(300, 2, 0.05, 0.05, 1))
    rows = clean_up(Weights(graph), np.arange(40))
    assert len(rows) == 40 and best_swap(Frame(graph), rows).gain < 1e-9
    assert 299 in clean_up(Weights(graph), np.arange(260, 300), pinned=299)


@pytest.mark.parametrize("density", [0.0, 0.1, 0.9, 1.0])
@pytest.mark.parametrize("store", [instance, sparse])
def test_the_best_swap_is_the_best_of_all(density, store):
    for seed in range(10):
        random = np.random.default_rng(seed)
        matrix = mirrored(random.choice([-9.0, -1, 1, 2], (25, 25)) * (random.random((25, 25)) < density))
        k = int(random.integers(1, 25))
        weights = matrix[:k].sum(axis=0)
        gains = weights[k:] - matrix[:k, k:] - weights[:k, None]
        swap = best_swap(Frame(store(matrix), 1, 0.5), np.arange(k))
        assert swap.gain == pytest.approx(2 * gains.max(), abs=1e-9)
        assert all(gains[i, j - k] == gains.max() for i, j in swap.candidates)
