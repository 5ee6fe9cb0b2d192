import numpy as np
import pytest

import verify
from tests.paper.programs import maximum
from tests.planted import bernoulli, gaussian


@pytest.mark.parametrize(
    ("matrix", "k"),
    [(gaussian(20, 5, 0.5, 0), 5), (bernoulli(20, 6, 0.7, 0.3, 1), 6), (gaussian(12, 2, 0, 2), 2)]
    + [(gaussian(9, 0, 0, 3), k) for k in (1, 8, 9)]
    + [(np.zeros((6, 6)), 3), (0.1 * (1 - np.eye(7)), 3)],
)
def test_it_agrees_with_an_interior_point_solver(matrix, k):
    solution = verify.solve_relaxation(matrix, k)
    truth = maximum(matrix, k, k * k, k * k) / 2
    assert solution.converged
    assert solution.value == pytest.approx(truth, rel=1e-4, abs=1e-4)
    assert solution.upper_bound >= truth - 1e-4
    assert solution.value == pytest.approx(np.vdot(matrix, solution.Z) / 2)
    np.testing.assert_allclose([solution.Z.trace(), solution.Z.sum()], [k, k * k])
    assert 0 <= solution.Z.min() <= solution.Z.max() <= 1
    assert np.linalg.eigvalsh(solution.Z)[0] > -1e-4 * k


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (2.0**-1000, 0), (2.0**900, 0), (1, 1e6)])
def test_it_recovers_a_strong_community_in_any_units(scale, shift):
    solution = verify.solve_relaxation(gaussian(60, 12, 2, 0) * scale + shift * (1 - np.eye(60)), 12)
    inside = np.arange(60) < 12
    np.testing.assert_allclose(solution.Z, np.outer(inside, inside), atol=1e-3)


def test_out_of_time_it_says_so_and_its_bound_holds():
    matrix = gaussian(30, 6, 2, 0)
    solution = verify.solve_relaxation(matrix, 6, time_limit=0)
    assert not solution.converged
    assert solution.upper_bound >= matrix[:6, :6].sum() / 2


@pytest.mark.parametrize("arguments", [{"k": 0}, {"k": 7}, {"k": 2.5}, {"k": 2, "tolerance": 0}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(verify.InputError):
        verify.solve_relaxation(np.zeros((6, 6)), **arguments)
