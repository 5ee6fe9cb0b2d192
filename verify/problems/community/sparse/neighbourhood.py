"""The most dangerous outsiders of a community in a sparse graph, for the dense search to refute it among."""

import numpy as np

from verify.arrays import Rows
from verify.problems.community.neighbourhood import refute_among
from verify.problems.community.sparse.directions import DIRECTION_COST
from verify.problems.community.sparse.graph import Graph
from verify.search.constraints import top

_LARGEST_COMMUNITY = 1000
_STRONGEST = 100
_SURROUNDING = 200
_GROWTH_STEPS = 6
_MAX_STEPS = 60


def try_neighbourhood(graph: Graph) -> None:
    if graph.k <= _LARGEST_COMMUNITY and graph.affords(2 * DIRECTION_COST):
        share = graph.budget.share(1 / 2, steps=_MAX_STEPS)
        refute_among(graph.evidence, _dangerous(graph), share)
        graph.budget.steps += share.steps


def _dangerous(graph: Graph) -> Rows:
    """The outsiders that weigh most to the community, and those around the best vectors that were found."""
    outsiders = graph.outsiders
    chosen = outsiders[top(graph.weights[outsiders], _STRONGEST)]
    for support in graph.favoured:
        vector = np.ones(len(support))
        for _ in range(_GROWTH_STEPS):
            scores = vector @ graph.outside[support]
            scores /= scores.max() or 1.0
            scores[support] += vector / (vector.max() or 1.0)
            support = outsiders[top(scores[outsiders], _SURROUNDING)]
            vector = scores[support]
        chosen = np.union1d(chosen, support)
    return chosen
