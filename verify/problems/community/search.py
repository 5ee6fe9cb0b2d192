"""The margin search for one community: three matrices in closed form, and then the splitting."""

from collections.abc import Iterator

import numpy as np

from verify.problems.community.polyhedron import CommunityPolyhedron
from verify.problems.community.rivals import try_rivals
from verify.results.methods import Method
from verify.search.margin import MarginSearch, noise_size
from verify.search.pace import CHECK_COST, STEP_COST
from verify.search.projections import project_simplex

# Tuned on the planted models across the band between Theorems 1 and 2.
_SAMPLE_ROWS = 32
# The first X as a multiple of the clipped certificate's normal, and its trace as a multiple of sqrt(n) ||S||.
_FIRST_WEIGHT = 0.45
_FIRST_TRACE = 0.25
# Up to this size, or with a tied rival in hand, an exact treatment of ties costs about as much as so many steps.
_SMALL = 32
_STEPS_BEFORE_TIE = 24
# The width of a bracket around zero that suggests a tie, as a share of the size of S.
_TIE_WIDTH = 1e-4


class CommunitySearch(MarginSearch[CommunityPolyhedron]):
    rival_steps = (8, 32, 128, 512)
    tie_steps = 80
    _has_tried_tie = False

    def work(self) -> Iterator[float]:
        yield CHECK_COST
        polyhedron = self.polyhedron
        k, n = polyhedron.k, polyhedron.n
        outside = polyhedron.data(np.dtype(np.float32))[k:, k:]
        lam = min(max(polyhedron.least_lam, float(outside.mean())), polyhedron.most_lam)
        self.try_slack(polyhedron.theorem1(lam), Method.THEOREM1)
        self.record()
        yield CHECK_COST

        # Raising the light entries of L to one level lowers its norm. The best level keeps S's mean at zero.
        ceilings = (lam - outside[:: -(-(n - k) // _SAMPLE_ROWS)]).ravel().astype(np.float64)
        level = (ceilings - project_simplex(ceilings, max(ceilings.sum(), 0))).max()
        normal = np.full((n, n), level, dtype=np.float32)
        normal[:k] = normal[:, :k] = 0
        np.fill_diagonal(normal, polyhedron.diagonal - lam * (k - 1))
        slack = polyhedron.project_at_lam(normal)
        self.try_slack(slack, Method.CLIPPED_CERTIFICATE)
        normal -= slack
        normal[:k] = normal[:, :k] = 0
        if not self.finished:
            self.try_normal(normal, Method.THEOREM2)
        self.record()
        yield STEP_COST

        trace = _FIRST_TRACE * noise_size(slack)
        normal *= _FIRST_WEIGHT
        normal -= slack
        del slack, outside
        yield from self.iterate(normal, trace)

    def try_rivals(self) -> None:
        try_rivals(self.evidence, self.polyhedron.latest_direction, self.budget)

    def try_ties(self, *, is_last: bool) -> None:
        near = _TIE_WIDTH * self.size
        if self._has_tried_tie or self.low > near or self.high < -near:
            return
        is_cheap = self.polyhedron.n <= _SMALL or self.evidence.facts.recovered is not None
        if self.width < _TIE_WIDTH or (is_cheap and (is_last or self.steps >= _STEPS_BEFORE_TIE)):
            from verify.problems.community.singular import settle_tie

            self._has_tried_tie = True
            settle_tie(self.evidence, self.budget)
