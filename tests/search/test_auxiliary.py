import numpy as np
import pytest

from tests.paper.programs import assert_feasible, maximum
from tests.planted import bernoulli, gaussian
from verify.budget import Budget
from verify.errors import InputError
from verify.paper.necessary import auxiliary_bounds, cheap_bracket
from verify.search.auxiliary import bracket_auxiliary, bracket_necessary

MATRICES = [gaussian(16, 4, 1, 0), bernoulli(16, 4, 0.9, 0.3, 1), gaussian(16, 4, 1, 2) + 3 * (1 - np.eye(16))]


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("a", [1.5, 4, 11.5])
def test_both_brackets_hold_the_auxiliary_value(matrix, a):
    truth, (low, high) = maximum(matrix, 1, a, a), auxiliary_bounds(matrix, a)
    assert low - 1e-6 <= truth <= high + 1e-6
    found = bracket_auxiliary(matrix, a, Budget(max_steps=5000))
    assert found.low - 1e-6 <= truth <= found.high + 1e-6 <= found.low + 1e-3
    assert_feasible(found.U, 1, a)
    assert np.vdot(matrix, found.U) == pytest.approx(found.low)


def test_the_ends_have_closed_forms():
    matrix = MATRICES[0]
    assert bracket_auxiliary(matrix, 1, Budget()).high == 0
    assert bracket_auxiliary(matrix, 16, Budget()).low == pytest.approx(matrix.sum() / 16)
    with pytest.raises(InputError, match="1 <= a <= m"):
        bracket_auxiliary(matrix, 17, Budget())


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("k", [2, 4, 11, 15])
def test_both_brackets_hold_the_right_side_of_10(matrix, k):
    weights, outside = matrix[:k].sum(axis=0), matrix[k:, k:]
    rate = weights[k:].max() / k
    truth, (low, high) = maximum(outside - rate, 1, 1, k), cheap_bracket(matrix, np.arange(k), weights)
    assert low - 1e-6 <= truth <= high + 1e-6
    found = bracket_necessary(outside, rate, k, Budget(max_steps=5000))
    assert found.low - 1e-6 <= truth <= found.high + 1e-6 <= found.low + 1e-3
    assert np.vdot(outside - rate, found.U) == pytest.approx(found.low)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**900])
def test_cheap_bracket_scales_with_the_data(scale):
    matrix, members = gaussian(60, 10, 1, 0), np.arange(10)
    weights = matrix[:10].sum(axis=0)
    scaled = cheap_bracket(matrix * scale, members, weights * scale)
    np.testing.assert_allclose(np.array(scaled) / scale, cheap_bracket(matrix, members, weights))
