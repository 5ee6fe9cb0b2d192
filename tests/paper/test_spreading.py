import numpy as np
import pytest

from tests.paper.programs import assert_feasible
from tests.planted import bernoulli, gaussian
from verify.budget import Budget
from verify.paper import spreading


def test_tilted_matrix_has_the_entries_of_lemma_3():
    noise, m, a, tau = gaussian(30, 0, 0, 0), 30, 2.5, 0.4
    tilted = np.exp(tau * noise - tau**2 / 2) * (1 - np.eye(m))
    alpha = tilted.sum() / (m * (m - 1))
    expected = np.eye(m) / m + (a - 1) / (alpha * m * (m - 1)) * tilted
    np.testing.assert_allclose(spreading.tilted_matrix(noise, a, tau).U, expected)


def test_edge_matrix_scores_what_100_says():
    spread = spreading.edge_matrix(bernoulli(50, 0, 0, 0.3, 0), 3.0, 0.6)
    assert_feasible(spread.U, 1, 3)
    assert spread.value == pytest.approx(2 * 0.6)


def test_tuned_parameters_reach_the_boundary():
    for spread in (
        spreading.tuned_tau(gaussian(60, 0, 0, 0), 8.0),
        spreading.tuned_gamma(bernoulli(60, 0, 0, 0.3, 0), 8.0),
    ):
        assert_feasible(spread.U, 1, 8)
        assert spread.least_eigenvalue < 1e-8
    assert spreading.tuned_gamma(bernoulli(60, 0, 0, 0.3, 0), 2.0).parameter == 1


def test_tuning_a_too_beats_every_fixed_a():
    noise, graph, rate = gaussian(60, 0, 0, 0), bernoulli(60, 0, 0, 0.3, 0), 0.35
    for data, best, tuned in (
        (noise, spreading.best_tilted, spreading.tuned_tau),
        (graph, spreading.best_on_edges, spreading.tuned_gamma),
    ):
        found = best(data, rate, 12, Budget())
        assert_feasible(found.U, 1, found.a)
        assert found.value - rate * found.a >= max(tuned(data, a).value - rate * a for a in (2, 4, 6, 12)) - 5e-3


def test_printed_parameters_say_where_they_fail():
    assert spreading.printed_gamma(40, 3, 0.02) == pytest.approx(-0.014, abs=5e-4)
    assert np.isnan(spreading.printed_tau(100, 10)["small"])
    assert max(spreading.printed_tau(45, a)["large"] for a in np.linspace(1.1, 45, 200)) < 0


def test_tie_matrix_scores_as_a_clique():
    graph = bernoulli(200, 4, 1, 0.5, 0)
    point = spreading.tie_matrix(graph, np.arange(4))
    assert_feasible(point, 4, 16)
    assert np.vdot(graph, point) == pytest.approx(12)
