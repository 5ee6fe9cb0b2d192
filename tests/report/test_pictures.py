import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import verify
from tests.planted import blocks, gaussian, instance
from tests.report.examples import answer
from verify.report import describe, html
from verify.report.pictures.evidence import movers
from verify.report.pictures.figure import svg
from verify.report.pictures.matrix import cell_means, matrix_picture
from verify.report.pictures.scale import sample_ranks

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_cell_is_the_mean_over_its_pairs(store):
    matrix = gaussian(6, 2, 1.0, 0)
    means = cell_means(instance(store(matrix)), [np.array([5, 0]), np.array([1, 2, 4]), np.array([3])])
    assert means[0, 0] == pytest.approx(matrix[0, 5])
    assert means[0, 1] == pytest.approx(matrix[np.ix_([5, 0], [1, 2, 4])].mean())
    assert np.isnan(means[2, 2])


def test_a_sample_keeps_both_extremes():
    ranks = sample_ranks(10**6)
    assert (ranks[0], ranks[-1]) == (0, 10**6 - 1)
    assert len(ranks) <= 120


def test_the_movers_are_those_that_gain_and_lose():
    assert movers(np.array([0, -1, 0.25, 0, 0.75])).tolist() == [4, 2, 1]


def test_a_million_vertices_make_a_small_page():
    n = 10**6
    path = instance(sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1], format="csr"))
    assert len(html.render(describe(answer(path, 100)))) < 300_000


@pytest.mark.parametrize("scale", [0, 2.0**-1060, 2.0**1019])
def test_any_scale_can_be_drawn(scale):
    assert html.render(describe(answer(instance(gaussian(12, 3, 1.0, 0) * scale), 3))).count("<svg") == 6


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 1), (200, 1), (200, 199), (200, 200)])
def test_any_community_can_be_drawn(n, k):
    assert f"{k} inside" in svg(matrix_picture(instance(gaussian(n, k, 1.0, 0)), [np.arange(k)]))


@pytest.mark.parametrize(("r", "k"), [(3, 50), (130, 2)])
def test_any_partition_can_be_drawn(r, k):
    picture = matrix_picture(instance(blocks(r, k, 0.9, 0.1, 0)), np.arange(r * k).reshape(r, k))
    assert f"blocks of {k}" in svg(picture)


def test_the_mean_weight_of_a_block_is_drawn_for_each_of_its_cells():
    result = verify.solve(np.full((4, 5), 2.0), [(1, 2), (2, 3)], bipartite=True, jobs=1)
    pictures = next(section.blocks for section in describe(result).sections if section.title == "Pictures")
    axes = Figure().add_subplot()
    pictures[1].draw(axes)
    assert [line.get_ydata().tolist() for line in axes.lines] == [[2, 2], [2, 2]]
