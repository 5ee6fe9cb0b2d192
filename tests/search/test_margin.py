import cvxpy as cp
import numpy as np
import pytest

import verify
from tests.planted import bernoulli, gaussian, instance
from verify.paper.dual_certificate import kkt_residuals, sufficient_condition, theorem1_certificate
from verify.search.projections import gram, project_simplex, psd_factor
from verify.search.spectrum import least_eigenvalue
from verify.search.units import Units


def margin_by_cvxpy(matrix, k):
    """The margin straight from Lemma 1's multipliers."""
    n = len(matrix)
    lam, eta, margin = cp.Variable(), cp.Variable(), cp.Variable()
    d, b = cp.Variable(n, nonneg=True), cp.Variable((n, n), symmetric=True)
    xi = (np.arange(n) < k) * 1.0
    slack = cp.diag(d) - b - matrix + eta * np.eye(n) + lam * np.ones((n, n))
    basis = np.linalg.svd(xi[None])[2][1:]
    psd = basis @ slack @ basis.T >> margin * np.eye(n - 1)
    cp.Problem(cp.Maximize(margin), [b >= 0, b[:k, :k] == 0, d[k:] == 0, slack @ xi == 0, psd]).solve(cp.CLARABEL)
    return margin.value


@pytest.mark.parametrize(
    ("matrix", "k"),
    [(gaussian(16, 5, mu, 1), 5) for mu in (0.5, 2, 4)]
    + [(gaussian(14, 13, 1, 2), 13), (bernoulli(16, 6, 1, 0.3, 3), 6)],
)
def test_the_bracket_holds_the_margin_of_lemma_1(matrix, k):
    margin = margin_by_cvxpy(matrix, k)
    for tolerance in (None, 1e-4):
        low, high = verify.certify(matrix, range(k), margin_tol=tolerance).margin
        assert low - 1e-5 <= margin <= high + 1e-5
    assert high - low <= 1e-4


def test_theorem_1s_certificate_meets_lemma_1_where_condition_5_holds():
    matrix, members = gaussian(80, 30, 2.5, 0), np.arange(30)
    left, right = sufficient_condition(matrix, members, 2.5, 0.0)
    *equalities, d, b, least, second = kkt_residuals(theorem1_certificate(matrix, members, 0.0), members).values()
    assert equalities == pytest.approx([0, 0, 0], abs=1e-10)
    assert min(d, b, least) > -1e-10
    assert second >= left - right > 0


def test_the_summary_estimates_condition_5_closely():
    matrix = gaussian(300, 40, 1.5, 0)
    condition = verify.certify(matrix, range(40)).conditions[0]
    assert (condition.left, condition.right) == pytest.approx(sufficient_condition(matrix, np.arange(40)), rel=0.03)


def test_projections_are_nearest_points():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((20, 7))
    nearest, other = project_simplex(values, 2.0), 2 * rng.dirichlet(np.ones(7), 20)
    assert nearest.sum(axis=1) == pytest.approx(2)
    assert ((values - nearest) * (other - nearest)).sum(axis=1).max() <= 1e-12
    matrix = gaussian(12, 3, 0, 0)
    positive = gram(psd_factor(matrix))
    assert min(np.linalg.eigvalsh(part)[0] for part in (positive, positive - matrix)) > -1e-12
    assert np.vdot(positive, positive - matrix) == pytest.approx(0, abs=1e-10)


def test_the_estimated_eigenvalue_comes_from_above_and_says_how_far():
    matrix = gaussian(300, 3, 0, 0)
    estimate, doubt = least_eigenvalue(matrix)
    assert estimate - doubt <= np.linalg.eigvalsh(matrix)[0] <= estimate


def test_the_units_ignore_an_outlier():
    matrix = gaussian(50, 5, 0, 0) * 1e-30
    matrix[0, 1] = matrix[1, 0] = -1.0
    rows = np.arange(2, 50)
    assert 0.5 < Units.typical(instance(matrix)).block(instance(matrix), rows, rows).std() < 2


@pytest.mark.parametrize("shift", [0, 1e6])
def test_large_correlations_are_refuted_among_their_strongest_outsiders(shift):
    random = np.random.default_rng(1)
    matrix = shift + np.corrcoef(
        random.standard_normal((900, 3)) @ random.standard_normal((3, 40)) + random.normal(0, 2, (900, 40))
    )
    matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
    result = verify.certify(matrix, verify.solve(matrix, 12).community)
    assert result.verdict == "not-recovered" and len(result.proof.steps[-1].arrays["support"]) == 112
    assert verify.check(matrix, result.proof, exact=True).valid
