import cvxpy
import numpy as np
import pytest

from tests.paper.programs import assert_feasible
from tests.planted import gaussian
from verify.errors import InputError
from verify.paper.perturbation import better_point, perturb, perturbation_weights
from verify.paper.spreading import tuned_tau


@pytest.mark.parametrize(("k", "a", "epsilon"), [(5, 2, 0.1), (2, 1, 0.25), (30, 30, 0.5), (1000, 7.5, 1e-9)])
def test_weights_solve_both_equalities(k, a, epsilon):
    alpha, beta = perturbation_weights(k, a, epsilon)
    assert alpha * (k - 2 * epsilon + (1 + beta**2) * epsilon**2) == pytest.approx(k - 2 * epsilon, rel=1e-14)
    assert alpha * (k - (1 - beta) * epsilon) ** 2 == pytest.approx(k * k - 2 * epsilon * a, rel=1e-14)
    assert alpha <= 1 and beta >= 1 - a / k


@pytest.mark.parametrize("epsilon", [None, 0.01, 0.3])
def test_perturbation_is_feasible_and_gains_what_it_says(epsilon):
    matrix, members = gaussian(40, 8, 0.3, 1), np.arange(8)
    found = perturb(matrix, members, tuned_tau(matrix[8:, 8:], 4).U, epsilon)
    assert_feasible(found.Z, 8, 64)
    assert found.gain == pytest.approx(np.vdot(matrix, found.Z) - matrix[:8, :8].sum())
    assert found.gain > 0


def test_perturbation_refuses_what_is_not_feasible():
    matrix = gaussian(10, 3, 1, 0)
    with pytest.raises(InputError, match="<J, U> <= K"):
        perturb(matrix, np.arange(3), np.full((7, 7), 1 / 7))
    with pytest.raises(InputError, match="not feasible"):
        perturb(matrix, np.arange(3), np.eye(7) / 7, 0.9)


def best_direction(matrix, k):
    """The direction of trace 1 with the least bound, and that bound. The community is the first K rows."""
    n, weights = len(matrix), matrix[:k].sum(axis=0)
    point, floors = cvxpy.Variable((n, n), PSD=True), cvxpy.Variable(n - k)
    diagonal = cvxpy.diag(point)
    constant = weights[:k] @ diagonal[:k] + weights[:k].min() * cvxpy.sum(diagonal[k:]) + 2 * weights[k:] @ floors
    slope = cvxpy.sum(point) - k - 2 * k * cvxpy.sum(floors)
    constraints = [cvxpy.trace(point) == 1, point[k:, k:] >= 0, slope <= 0, *(point[i, k:] >= floors for i in range(k))]
    bound = constant - cvxpy.sum(cvxpy.multiply(matrix, point)) + slope * weights[k:].max() / k
    value = cvxpy.Problem(cvxpy.Minimize(bound), constraints).solve("CLARABEL")
    direction = point.value + 1e-7 * np.eye(n)
    direction[k:, k:] = np.maximum(direction[k:, k:], 0)
    return direction, value


@pytest.mark.parametrize(("k", "seed"), [(k, seed) for k in (2, 3, 5, 11) for seed in range(4)])
def test_a_direction_gives_a_better_point_exactly_when_its_bound_is_negative(k, seed):
    matrix = gaussian(14, k, 3 / k**0.5, seed)
    direction, bound = best_direction(matrix, k)
    order = np.random.default_rng(seed).permutation(14)
    members, shuffle = np.flatnonzero(order < k), np.ix_(order, order)
    point = better_point(matrix[shuffle] * 2.0**-1000, members, direction[shuffle])
    assert (point is not None) == (bound < -1e-5)
    if point is not None:
        assert_feasible(point, k, k * k)
        assert np.vdot(matrix[shuffle], point) > matrix[:k, :k].sum()


def test_a_direction_of_slope_zero_gives_a_better_point():
    matrix, direction = gaussian(12, 3, 0, 0), np.zeros((12, 12))
    matrix[9:, 9:], direction[9:, 9:] = 5 * (1 - np.eye(3)), 1 / 3
    point = better_point(matrix, np.arange(3), direction)
    assert_feasible(point, 3, 9)
    assert np.vdot(matrix, point) > matrix[:3, :3].sum()


def test_no_direction_gives_no_point():
    assert better_point(gaussian(6, 3, 0, 0), np.arange(3), np.zeros((6, 6))) is None
