from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import block_diag

from tests.planted import bernoulli, gaussian, instance, mirrored
from tests.sparse_graphs import clique, planted, sparse, star
from verify.budget import Budget
from verify.proof.subjects.community import Count
from verify.proof.subjects.modularity import Modularity
from verify.search.finders import FINDERS, find_sets, quick_sets
from verify.search.local import polish, resized
from verify.search.swap_test import swap_test
from verify.search.weights import Weights


def find_community(data, k, budget=None):
    *_, found = quick_sets(Weights(data, budget), k)
    return found.answer, found.finder


def best_set(data, k, **question):
    found = list(find_sets(Weights(data, **question), k))
    return found[-1].answer if found else None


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
def test_polishing_leaves_no_swap_that_gains(store):
    graph = store(bernoulli(300, 2, 0.05, 0.05, 1))
    rows = polish(Weights(graph), np.arange(40))
    assert len(rows) == 40 and swap_test(graph, rows).gain < 1e-9
    assert 299 in polish(Weights(graph, counts=[Count(np.array([299]), 1, 1)]), np.arange(40))


@pytest.mark.parametrize("density", [0.0, 0.1, 0.9, 1.0])
@pytest.mark.parametrize("store", [instance, sparse])
def test_the_best_swap_is_the_best_of_all(density, store):
    for seed in range(10):
        random = np.random.default_rng(seed)
        matrix = mirrored(random.choice([-9.0, -1, 1, 2], (25, 25)) * (random.random((25, 25)) < density))
        k = int(random.integers(1, 25))
        weights = matrix[:k].sum(axis=0)
        gains = weights[k:] - matrix[:k, k:] - weights[:k, None]
        swap = swap_test(store(matrix), np.arange(k))
        assert swap.gain == pytest.approx(gains.max(), abs=1e-9)
        assert all(gains[i, j - k] == gains.max() for i, j in swap.candidates)


@pytest.mark.parametrize("store", [instance, sparse])
@pytest.mark.parametrize("seed", range(24))
def test_constraints_a_linear_term_and_modularity_agree_with_enumeration(seed, store):
    random = np.random.default_rng(seed)
    n, k = 12, int(random.integers(2, 8))
    matrix = mirrored(random.integers(0, 4, (n, n)) * (random.random((n, n)) < 0.5))
    order = random.permutation(n)
    counts = [Count(order[:1], 1, 1), Count(order[1:3], 0, 0), Count(order[2:7], 2, 5), Count(np.arange(5), 2, 2)]
    counts = [count for count in counts if random.random() < 0.7]
    linear = random.integers(-3, 4, n) * float(seed % 2)
    modularity = Modularity.of(store(matrix), Fraction(3, 2)) if seed % 3 else None
    weights = matrix - 1.5 * bool(modularity) * np.outer(matrix.sum(axis=0), matrix.sum(axis=0)) / matrix.sum()
    values = {
        rows: np.triu(weights[np.ix_(rows, rows)], 1).sum() + linear[list(rows)].sum()
        for rows in combinations(range(n), k)
        if all(count.least <= len(set(rows) & set(count.rows)) <= count.most for count in counts)
    }
    rows = best_set(store(matrix), k, counts=counts, linear=linear, modularity=modularity)
    assert rows is None if not values else values[tuple(rows)] == pytest.approx(max(values.values()))


def test_a_forced_vertex_leads_to_its_own_clique_in_a_large_graph():
    graph = sparse(block_diag([clique(12), clique(10), bernoulli(3000, 2, 0.002, 0.002, 0)]))
    assert np.array_equal(best_set(graph, 10, counts=[Count(np.array([15]), 1, 1)]), np.arange(12, 22))
    assert np.array_equal(best_set(graph, 10, counts=[Count(np.arange(3), 0, 0)]), np.arange(12, 22))


def test_sets_come_ever_heavier_and_the_start_first():
    weights = Weights(instance(gaussian(150, 2, 0, 0)))
    found = list(find_sets(weights, 12, np.arange(12)))
    assert (found[0].finder, found[-1].finder) == ("the start", "tabu search")
    assert np.diff([weights.value(each.answer) for each in found]).min() > 0


def test_a_set_is_resized_both_ways():
    weights = Weights(instance(bernoulli(100, 20, 1, 0.1, 0)))
    assert np.array_equal(resized(weights, np.arange(5), 20), np.arange(20))
    assert np.array_equal(resized(weights, np.arange(40), 20), np.arange(20))


@pytest.mark.filterwarnings("error")
def test_growth_passes_over_a_huge_weight_and_a_lone_vertex():
    matrix = np.zeros((12, 12))
    matrix[:4, :4] = 1 - np.eye(4)
    matrix[9, 10] = matrix[10, 9] = -1e15
    assert np.array_equal(FINDERS["greedy growth"](Weights(instance(matrix)), 4), np.arange(4))
