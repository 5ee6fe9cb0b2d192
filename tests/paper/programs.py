"""The paper's programs as cvxpy states them, and a test of feasibility."""

import cvxpy
import numpy as np


def maximum(matrix, trace, least_total, most_total):
    """The optimum of (3) or (6), by an interior-point solver."""
    point = cvxpy.Variable(matrix.shape, PSD=True)
    total = cvxpy.sum(point)
    constraints = [point >= 0, cvxpy.diag(point) <= 1, cvxpy.trace(point) == trace]
    constraints += [total == most_total] if least_total == most_total else [total >= least_total, total <= most_total]
    return cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.multiply(matrix, point))), constraints).solve("CLARABEL")


def assert_feasible(point, trace, total):
    assert np.array_equal(point, point.T)
    assert point.min() >= 0
    assert point.diagonal().max() <= 1 + 1e-12
    np.testing.assert_allclose([point.trace(), point.sum()], [trace, total], rtol=1e-11)
    assert np.linalg.eigvalsh(point)[0] >= -1e-11
