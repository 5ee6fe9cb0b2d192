"""A group of a graph, drawn with its nearest neighbours."""

import numpy as np

from verify.arrays import Floats, Rows
from verify.instance import Instance
from verify.report.document import Axes, Picture
from verify.report.text import tick_text

_MOST_MEMBERS = 150
_MOST_NEIGHBOURS = 60
_MOST_NAMED = 30
# Denser data than this draws as a blot, and its matrix shows more.
_GRAPH_DENSITY = 0.35


def is_drawable(instance: Instance, members: Rows) -> bool:
    return len(members) <= _MOST_MEMBERS and 0 < 2 * instance.edges <= _GRAPH_DENSITY * instance.n**2


def neighbourhood_picture(instance: Instance, members: Rows) -> Picture:
    links = np.asarray((instance.matrix[members] != 0).sum(axis=0))
    links[members] = 0
    count = int(np.count_nonzero(links))
    neighbours = np.argsort(-links, kind="stable")[: min(count, _MOST_NEIGHBOURS)]
    rows = np.r_[members, neighbours]
    k = len(members)

    def draw(axes: Axes) -> None:
        from matplotlib.collections import LineCollection

        edges = np.argwhere(np.triu(instance.block(rows, rows)) != 0)
        places = _layout(len(rows), edges)
        is_inside = edges[:, 1] < k
        axes.add_collection(LineCollection(list(places[edges[~is_inside]]), colors="C5", linewidths=0.4, alpha=0.45))
        axes.add_collection(LineCollection(list(places[edges[is_inside]]), colors="C1", linewidths=0.7, alpha=0.6))
        axes.scatter(places[k:, 0], places[k:, 1], s=14, color="C0", zorder=2, label="neighbour")
        axes.scatter(places[:k, 0], places[:k, 1], s=34, color="C1", zorder=3, label="member")
        for label, place in zip(instance.labels_of(members[: k * (k <= _MOST_NAMED)]), places, strict=False):
            axes.annotate(tick_text(label), place, xytext=(3, 3), textcoords="offset points", fontsize=6.5, zorder=4)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        axes.set_axis_off()

    shown = (
        "its neighbours" if count == len(neighbours) else f"the {len(neighbours)} best linked of {count:,} neighbours"
    )
    return Picture(f"The group, with {shown}. Distances follow the links, and ignore their weights.", draw)


def _layout(n: int, edges: Rows) -> Floats:
    """Kamada and Kawai's layout, which starts from a circle and so is the same on every run."""
    import igraph

    return np.array(igraph.Graph(n, edges.tolist()).layout_kamada_kawai().coords)
