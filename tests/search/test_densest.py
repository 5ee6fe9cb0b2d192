import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

import verify
from tests.planted import bernoulli, gaussian, instance, mirrored
from verify.budget import Budget
from verify.problems.densest import bounds, branching, finder, reduction
from verify.problems.densest.cuts import Cuts
from verify.problems.densest.decision import decide
from verify.problems.densest.feasible import first_set
from verify.problems.densest.multipliers import relaxation_leaf
from verify.problems.densest.relaxation import Relaxation
from verify.problems.densest.separation import violated_triangles, violated_wide_cuts
from verify.problems.densest.survey import Survey
from verify.proof.bound.leaf import leaf_bound, objective
from verify.proof.bound.reduced import ReducedGraph
from verify.proof.checker import check_step
from verify.proof.format import Step
from verify.proof.subjects.community import Community, Count
from verify.proof.subjects.selection import Selection
from verify.search.finders import find_sets
from verify.search.weights import Weights
from verify.study.selftest.questions import questions


@pytest.mark.parametrize(
    ("weights", "spacing"),
    [
        ([0, 1, 1], 1),
        ([-1, 1, 5], 2),
        ([1e6, 1e6 + 0.25, 1e6 + 1], 0.25),
        ([0, 1 / 3, 1 / 3], 1 / 3),
        ([1 / 3, 1, 7], 0),
    ],
)
def test_the_spacing_is_the_greatest_common_divisor_of_the_differences(weights, spacing):
    matrix = np.zeros((3, 3))
    matrix[np.triu_indices(3, 1)] = weights
    assert Survey.of(Community.of(instance(mirrored(matrix)), np.arange(2))).spacing == spacing


def slacks(cuts, vectors):
    coefficients, cells, constants = cuts.rows(len(vectors) - 1)
    return (coefficients * np.triu(vectors @ vectors.T).ravel()[cells]).sum(axis=1) + constants


def test_cuts_are_violated_where_found_and_hold_at_every_set_down_the_tree():
    random = np.random.default_rng(0)
    signed = random.standard_normal((9, 3))
    signed /= np.linalg.norm(signed, axis=1, keepdims=True)
    vectors = (signed + np.eye(3)[0]) / 2
    vectors[0] = [1, 0, 0]
    triangles = violated_triangles(vectors, 99)
    cuts = triangles.joined(*violated_wide_cuts(vectors, triangles, random))
    assert {3, 4, 5} <= set(np.count_nonzero(cuts.terms, axis=1))
    assert len(cuts.joined(cuts, Cuts.of(-cuts.terms, -cuts.offsets - 1))) == len(cuts)
    assert slacks(cuts, vectors).max() < 0
    for value, x in itertools.product((0, 1), itertools.product((0, 1), repeat=7)):
        assert slacks(cuts.fixed(np.arange(8) != 2, np.full(8, value == 1)), np.array([1, *x])[:, None]).min() >= 0


@pytest.mark.parametrize(("n", "k", "q"), [(200, 14, 0.5), (2000, 12, 0.01)])
def test_the_finder_finds_a_planted_clique(n, k, q):
    order = np.random.default_rng(0).permutation(n)
    matrix = csr_array(bernoulli(n, k, 1, q, 0)[order][:, order])
    *_, found = find_sets(Weights(instance(matrix)), k)
    assert set(order[found.answer]) == set(range(k))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("has_kernel", [False, True])
def test_every_question_agrees_with_enumeration_without_the_finders(seed, has_kernel, monkeypatch):
    monkeypatch.setattr(finder, "find_sets", lambda *_: ())
    monkeypatch.setattr(branching, "_SMALL", 0)
    if has_kernel:
        monkeypatch.setattr(bounds, "_NEVER_REDUCED", 0)
        monkeypatch.setattr(bounds, "_KERNEL_GROWTH", 1)
        monkeypatch.setattr(reduction, "_SMALLEST_KERNEL", 1)
    random = np.random.default_rng(seed)
    matrix = gaussian(12, 4, 1, seed) * bernoulli(12, 4, 1, 0.5, seed) if seed % 2 else bernoulli(12, 4, 1, 0.3, seed)
    assert sum(questions(instance(matrix), random) for _ in range(3)) > 0


@pytest.mark.parametrize("seed", range(100))
def test_a_first_set_is_found_just_where_one_exists(seed):
    random = np.random.default_rng(seed)
    groups = [np.sort(random.choice(8, random.integers(1, 7), replace=False)) for _ in range(3)]
    counts = [Count(rows, *np.sort(random.integers(0, min(len(rows), 4) + 1, 2)).tolist()) for rows in groups]
    sets = [rows for rows in itertools.combinations(range(8), 4) if all(count.holds_for(rows) for count in counts)]
    rows = first_set(instance(gaussian(8, 2, 0, seed)), 4, counts, np.arange(seed % 7) if seed % 7 else None)
    assert tuple(rows) in sets if sets else rows is None


@pytest.mark.parametrize(
    "matrix", [bernoulli(40, 2, 0.4, 0.4, 0), bernoulli(300, 20, 0.6, 0.02, 0), gaussian(30, 2, 0, 0)]
)
def test_a_decision_is_strict(matrix):
    subject = Community.of(instance(matrix), np.arange(len(matrix))[-10:])
    best = verify.solve(matrix, 10, jobs=1).conclusion.subject.value
    reached = decide(subject, best, Budget())
    assert reached.step is None and subject.answered(reached.rows).value == reached.value == best
    below = decide(subject, best + Fraction(1, 10**9), Budget())
    assert below.rows is None and check_step(subject, below.step).runner_up_bound < best + Fraction(1, 10**9)
    stopped = decide(subject, best + Fraction(1, 10**9), Budget(max_steps=0))
    assert stopped.rows is stopped.step is None


def test_a_member_that_is_included_needs_no_search_to_be_in_the_core():
    question = {"objective": "weight", "within": "1"}
    subject = Selection.posed(instance(gaussian(30, 2, 0, 0)), question, community=np.arange(5), include=np.arange(2))
    step = decide(subject, subject.threshold, Budget(), overlap=(np.arange(2), 1)).step
    assert check_step(subject, step).core == {0, 1}


def correlations(n, seed):
    random = np.random.default_rng(seed)
    samples = random.standard_normal((n, 30)) + random.exponential(0.5, (n, 1)) * random.standard_normal(30)
    return np.corrcoef(samples) - np.eye(n)


def test_correlations_reduce_to_a_small_kernel_above_a_raised_shift():
    matrix = mirrored(correlations(1200, 0))
    result = verify.solve(matrix, 20, max_steps=60)
    step = result.proof.steps[0]
    assert result.status == "optimal" and len(step.arrays["kernel"]) < 300 and step.arrays["shift"] > 0.4


def test_points_in_space_close_by_branching_on_counts():
    points = np.random.default_rng(0).random((200, 10))
    result = verify.solve(np.linalg.norm(points[:, None] - points, axis=2), 20, max_steps=40)
    assert result.status == "optimal" and result.proof.steps[0].arrays["groups"].sum(axis=1).max() > 100


def test_no_cut_of_a_large_node_names_a_vertex_twice():
    vectors = np.random.default_rng(0).normal(0.1, 0.3, (300, 4))
    vectors[0] = [1, 0, 0, 0]
    places = np.abs(violated_triangles(vectors, 4000).terms)
    assert len(places) > 4000 and (np.diff(places, axis=1) > 0).all()


def test_a_settling_round_brings_the_leaf_close_to_the_estimate():
    subject = Community.of(instance(bernoulli(100, 2, 0.5, 0.5, 0)), np.arange(30))
    graph = ReducedGraph.of(subject, (), Step("bound.tree", shift=0.0))
    relaxation = Relaxation(objective(graph, graph.root, 20, -(2**24)), 20, None)

    def slack(iterate):
        return float(leaf_bound(graph, graph.root, relaxation_leaf(relaxation, iterate, 20))) - iterate.estimate / 2**21

    iterates = [relaxation.advance(is_wide=True) for _ in range(6)]
    assert 0 < slack(relaxation.settle()) < slack(iterates[-1]) / 2


def test_a_trace_of_a_distant_set_does_not_meet_a_limit():
    matrix = np.kron(np.diag([10, 9, 0]), np.ones((10, 10)))
    subject = Community.of(instance(mirrored(matrix)), np.arange(10))
    graph = ReducedGraph.of(subject, [Count(np.arange(10), 0, 9)], Step("bound.tree", shift=0.0))
    relaxation = Relaxation(objective(graph, graph.root, 20, -(2**24)), 20, None)
    iterates = [relaxation.advance() for _ in range(12)]
    # Nine tenths of the first clique and a tenth of the second meet the limit on average, and are worth 445.5.
    assert 405 <= leaf_bound(graph, graph.root, relaxation_leaf(relaxation, iterates[-1], 20)) < 420


def test_the_certain_members_of_a_collaboration_network_are_taken_together():
    random = np.random.default_rng(0)
    matrix = np.zeros((400, 400))
    teams = [np.arange(24), *np.arange(24, 84).reshape(6, 10), *random.integers(84, 400, (200, 4))]
    for team in teams:
        matrix[np.ix_(team, team)] = 1
    result = verify.solve(matrix, 29, max_steps=2)
    assert np.flatnonzero(result.proof.steps[0].arrays["groups"][0]).tolist() == list(range(24))


def test_a_complete_block_of_a_sparse_ratings_graph_needs_no_tree():
    random = np.random.default_rng(0)
    chances = 0.03 * np.outer(random.pareto(2, 600) + 0.3, random.pareto(2, 300) + 0.3)
    ratings = (random.random(chances.shape) < chances) * random.integers(1, 6, chances.shape)
    ratings[100:112, 50:62] = 5
    result = verify.solve(ratings, (12, 12), max_steps=0)
    assert (result.status, result.value) == ("optimal", 720)


def test_nearly_all_vertices_of_a_large_graph_need_only_counting():
    matrix = csr_array(gaussian(600, 2, 0, 0) * bernoulli(600, 2, 0.01, 0.01, 0))
    result = verify.solve(matrix, 597, max_steps=20)
    assert result.status == "optimal"
    assert next(result.proof.steps[0].leaves()).arrays["rank"] < 100


def test_a_size_with_no_time_left_has_a_better_bound_than_the_largest_weight():
    assert verify.solve(csr_array(bernoulli(400, 2, 0.03, 0.03, 0)), 40, time_limit=0).method == bounds.Method.LOADS


def test_keeping_half_of_a_weak_set_needs_a_small_tree():
    result = verify.solve(mirrored(correlations(150, 1)), 16, community=range(16), keep=8, max_steps=25)
    assert result.status == "optimal" and result.nodes < 25


def test_modularity_takes_weights_of_very_different_sizes():
    points = 12 * np.random.default_rng(0).random((30, 2))
    kernel = np.exp(-2 * np.square(points[:, None] - points).sum(axis=2))
    result = verify.solve(kernel, 5, objective="modularity", max_steps=200)
    assert verify.check(kernel, result.proof, exact=True).claim == "optimal"
    with pytest.raises(verify.InputError, match="too large for modularity"):
        verify.solve(kernel * 1e200, 5, objective="modularity")
