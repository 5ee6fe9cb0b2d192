"""The matrix, reordered so that a community, or each block, lies on the diagonal."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from verify.arrays import Floats, Rows, complement
from verify.instance import Instance
from verify.report.document import Axes, Picture
from verify.report.pictures.scale import in_units
from verify.report.text import block_sizes, tick_text

CELLS = 120

_OUTLINED_BLOCKS = 20
# The names along one side share this many points.
_NAME_POINTS = 170


def matrix_picture(instance: Instance, groups: Sequence[Rows] | Rows) -> Picture:
    """The matrix with the rows of one group first, or sorted by the groups of a partition."""
    is_one = len(groups) == 1
    caption = "The matrix, with the community first." if is_one else "The matrix, sorted by block."
    if instance.n > CELLS:
        caption += " Each cell is the mean weight between two runs of vertices."
        if is_one and 4 * len(groups[0]) < instance.n:
            caption += " The community is magnified."

    def draw(axes: Axes) -> None:
        if is_one:
            _draw_community(axes, instance, groups[0])
        else:
            _draw_partition(axes, instance, groups)

    return Picture(caption, draw)


def named_picture(instance: Instance, members: Rows, outsiders: Rows) -> Picture:
    """The weights among a few rows, each with its name."""
    rows = np.r_[members, outsiders]

    def draw(axes: Axes) -> None:
        weights = instance.block(rows, rows)
        np.fill_diagonal(weights, np.nan)
        edges = np.linspace(0, 1, len(rows) + 1)
        _show(axes, weights, edges)
        border = edges[len(members)]
        axes.plot([0, border, border], [border, border, 0], color="C1", linewidth=1.5)
        names = list(map(tick_text, instance.labels_of(rows)))
        middles = (edges[1:] + edges[:-1]) / 2
        size = min(9, _NAME_POINTS / len(rows))
        axes.set_xticks(middles, names, fontsize=size, rotation=90)
        axes.set_yticks(middles, names, fontsize=size)

    return Picture("The members by name, the most strongly attached first, and then the nearest outsiders.", draw)


def cell_means(instance: Instance, runs: list[Rows]) -> Floats:
    """The mean weight of the pairs between any two runs of rows; NaN for a single row with itself.

    It costs one pass over the stored entries, and never makes a sparse matrix dense.
    """
    from scipy.sparse import csr_array, issparse

    sizes = np.array([len(run) for run in runs])
    starts = np.concatenate([[0], np.cumsum(sizes)])
    averaging = csr_array((np.repeat(1 / sizes, sizes), np.concatenate(runs), starts), shape=(len(runs), instance.n))
    product = averaging @ instance.matrix @ averaging.T
    means = np.array(product.toarray() if issparse(product) else product)
    np.fill_diagonal(means, means.diagonal() / np.where(sizes > 1, 1 - 1 / sizes, np.nan))
    return means


def _split(rows: Rows, cells: int) -> list[Rows]:
    return np.array_split(rows, min(cells, len(rows))) if len(rows) else []


def _draw_community(axes: Axes, instance: Instance, members: Rows) -> None:
    n, k = instance.n, len(members)
    share = k / n if n <= CELLS else max(k / n, 0.25)
    inside = _split(members, k if n <= CELLS else round(share * CELLS))
    outside = _split(complement(members, n), n if n <= CELLS else max(1, round((1 - share) * CELLS)))
    edges = np.concatenate([np.linspace(0, share, len(inside) + 1), np.linspace(share, 1, len(outside) + 1)[1:]])
    _show(axes, cell_means(instance, inside + outside), edges)
    axes.plot([0, share, share], [share, share, 0], color="C1", linewidth=1.5)
    parts = {share / 2: f"{k:,} inside"} | ({(1 + share) / 2: f"{n - k:,} outside"} if k < n else {})
    axes.set_xticks(list(parts), list(parts.values()))


def _draw_partition(axes: Axes, instance: Instance, groups: Sequence[Rows] | Rows) -> None:
    n, count = instance.n, len(groups)
    if count <= CELLS:
        runs = [run for rows in groups for run in _split(rows, max(1, CELLS * len(rows) // n))]
    else:
        runs = _split(np.concatenate(groups), CELLS)
    _show(axes, cell_means(instance, runs), np.cumsum([0, *map(len, runs)]) / n)
    borders = np.cumsum([0, *map(len, groups)]) / n
    for low, high in pairwise(borders if count <= _OUTLINED_BLOCKS else []):
        axes.plot([low, high, high, low, low], [low, low, high, high, low], color="C1", linewidth=1)
    axes.set_xticks([0.5], [block_sizes(groups)])


def _show(axes: Axes, means: Floats, edges: Floats) -> None:
    """Draw the cells. The colours leave out the most extreme few, so that one outlier does not hide the rest."""
    means, name = in_units(means, "weight")
    finite = means[np.isfinite(means)] if np.isfinite(means).any() else np.zeros(1)
    low, high = np.percentile(finite, [0.3, 99.7], method="nearest")
    if low == high:
        low, high = finite.min(), finite.max()
    mesh = axes.pcolormesh(edges, edges, means, vmin=low, vmax=high, cmap="viridis", rasterized=True)
    axes.figure.colorbar(mesh, ax=axes, label=name, shrink=0.9).outline.set_visible(False)
    axes.set(xlim=(0, 1), ylim=(1, 0), aspect="equal", yticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
