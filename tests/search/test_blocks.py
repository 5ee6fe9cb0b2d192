import numpy as np
import pytest

from tests.partitions import runs, subject, weighted
from tests.planted import blocks, mirrored
from verify.errors import InputError
from verify.paper.block_witness import theorem7_matrix
from verify.problems.partition.changes import GRID, whole_change
from verify.problems.partition.closed_form import closed_form_slack
from verify.problems.partition.theorem7 import block_means, feasibility_sides
from verify.problems.partition.tiles import block_sums, centred
from verify.proof.format import Step
from verify.proof.partition.direction import read_change


def planted(n, r):
    return np.where(runs(n, r)[:, None] == runs(n, r), 1, -1 / (r - 1))


@pytest.mark.parametrize("matrix", [blocks(5, 8, 0.6, 0.3, 0), weighted(5, 8, 1, 0)])
def test_theorem7_meets_72_73_and_77_exactly(matrix):
    found, degrees = theorem7_matrix(matrix, runs(40, 5), 0.1), matrix.sum(axis=1)
    expected = found.s * matrix + found.t + found.w * (degrees[:, None] + degrees)
    np.fill_diagonal(expected, 1)
    assert np.allclose(found.Y, expected)
    assert np.allclose(found.Y.sum(axis=1), 0)
    assert np.vdot(matrix, found.Y) == pytest.approx(1.1 * np.vdot(matrix, planted(40, 5)))


def test_74_and_76_make_theorem7_feasible():
    matrix = blocks(25, 12, 0.5, 0.3, 0)
    (entry, floor), (noise, room) = feasibility_sides(matrix, 12, *block_means(matrix, 12))
    point = theorem7_matrix(matrix, runs(300, 25)).Y
    assert point.min() >= entry > floor
    assert np.linalg.eigvalsh(point)[1] >= room - noise > 0


@pytest.mark.parametrize(
    ("matrix", "r"),
    [
        (np.zeros((6, 6)), 2),
        (1 - np.eye(6), 2),
        (mirrored(np.eye(6)[:, :1] * np.ones(6)), 3),
        (weighted(1, 6, 0, 0), 1),
    ],
)
def test_theorem7_refuses_where_77_has_no_solution(matrix, r):
    with pytest.raises(InputError):
        theorem7_matrix(matrix, runs(6, r))


@pytest.mark.parametrize(("r", "k"), [(2, 9), (3, 2), (6, 5)])
def test_the_closed_form_is_a_dual_slack_matrix(r, k):
    matrix = weighted(r, k, 1, r)
    slack, mu = closed_form_slack(matrix, k)
    multipliers, together = mu[:, None] + mu - matrix - slack, planted(r * k, r) == 1
    assert np.allclose(block_sums(slack, k), 0)
    assert np.allclose(multipliers[together & ~np.eye(r * k, dtype=bool)], 0)
    assert multipliers[~together].min() > -1e-12


def test_centring_is_the_projection_off_the_weighted_indicators():
    matrix, kernel = weighted(3, 4, 1, 0), np.arange(1.0, 13)
    basis = np.linalg.qr(kernel[:, None] * np.eye(3)[runs(12, 3)])[0]
    off = np.eye(12) - basis @ basis.T
    assert np.allclose(centred(matrix, 4, kernel, 7), off @ matrix @ off + 7 * basis @ basis.T)


def test_a_whole_change_balances_exactly_and_keeps_zeros_and_twins():
    matrix = blocks(3, 6, 0.5, 0.5, 0) * np.abs(weighted(3, 6, 0, 0)) / 16
    for twins in ([], [np.array([0, 4]), np.array([7, 8, 9])]):
        change = read_change(subject(matrix, 3), Step("", change=whole_change(matrix, 6, GRID, twins)))
        assert all((change[rows] == change[rows[0]]).all() for rows in twins)
        assert twins or ((change[:6, 6:] == 0) == (matrix[:6, 6:] == 0)).all()
