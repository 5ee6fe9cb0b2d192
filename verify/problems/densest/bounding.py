"""The work at one node: bound it as far as that pays, and choose its branch."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from verify.arrays import Rows
from verify.budget import Budget
from verify.problems.densest import branching
from verify.problems.densest.branching import Choice
from verify.problems.densest.grid import FLOOR, WEIGHT_BITS, choose_grid
from verify.problems.densest.multipliers import counting_leaf, relaxation_leaf
from verify.problems.densest.point import Point
from verify.problems.densest.relaxation import Iterate, Relaxation
from verify.proof.bound.leaf import leaf_bound, objective, row_scores
from verify.proof.bound.reduced import ReducedGraph
from verify.proof.bound.subproblem import Subproblem
from verify.proof.claims import float_nearest
from verify.proof.format import Step
from verify.proof.subjects.community import Count
from verify.search.constraints import Constraints
from verify.search.swaps import climb
from verify.search.tree import Goal, Node

# Above this many free vertices a branch on one of them gains little, so a node is solved well before it takes one.
LARGE = 300

_MOST_ROUNDS = 20
# A large node that has had so many turns without closing or stalling branches all the same.
_MOST_TURNS = 4
# The rest were tuned on random graphs of 80 to 200 vertices. A later iterate wins up to this ratio of residuals.
_CALM_ENOUGH = 1.5
# The first leaves of a node are looser for their residual than the later ones, by this factor for each round.
_LOOSENESS_DECAY = 0.83
# The estimate is expected to fall by these multiples of its last change and of the slack.
_PROGRESS_TO_COME = 1.9
_SLACK_TO_COME = 0.075
# An estimate within this share of the slack from the level, that moves no more, will not close its node soon.
_NEAR = 0.2
# Once V has settled, about this share of the slack is left.
_SETTLED = 0.35
# No relaxation tells sets apart that differ by this many units of the grid for each member.
_RESOLUTION = 2 ** (WEIGHT_BITS - 12)


@dataclass(frozen=True, eq=False)
class State:
    """An open node.

    Attributes:
        sets: Which sets it holds. None if it is empty.
        point: A warm start for its relaxation.
        looseness: By how many times an iterate's residual its bound was last seen to exceed its estimate.
        choice: Its branch; None while more iterations would pay better.
        is_wide: Whether triangles have proved too weak, here or above.
        turns: How often its relaxation has been worked on.
    """

    sets: Subproblem | None
    point: Point | None = None
    looseness: float = 3.0
    choice: Choice | None = None
    turns: int = 0
    is_wide: bool = False


class Bounding:
    """Lowers the bound of one node. It counts as the node's objective x'Wx + h'x does."""

    def __init__(self, graph: ReducedGraph, state: State, goal: Goal, bound: Fraction | None = None) -> None:
        assert state.sets is not None
        self._graph = graph
        self._state = state
        self._sets = state.sets
        self._goal = goal
        self._bound = bound
        self._leaf: Step | None = None
        self._check_seconds = 0.0
        self._found: list[tuple[Fraction, Rows]] = []
        self._exponent, self._outlier = choose_grid(graph, state.sets, goal.answer)
        self._form = objective(graph, state.sets, self._exponent, FLOOR)
        self._unit = Fraction(2) ** (self._exponent + 1)
        self._zero = graph.value(state.sets.inside) + self._form.constant / self._unit
        self._level = self._counted(goal.level)

    @property
    def is_closed(self) -> bool:
        return self._bound is not None and self._goal.closes(self._bound)

    def node(self) -> Node[State]:
        """The node with the best leaf that was made, if that is better than the bound that it came with."""
        assert self._bound is not None
        state = replace(self._state, point=None) if self.is_closed else self._state
        size = state.point.nbytes if state.point else 0
        leaf = self._leaf.arrays if self._leaf else None
        return Node(state, self._bound, leaf, self._check_seconds, size, self._found)

    def count(self) -> None:
        """Bound the node by counting, and branch if that decides many vertices or no relaxation can do better."""
        form = self._form
        m = len(form.linear)
        scores = row_scores(form, np.zeros(m, dtype=np.int64))
        gap = self._try(counting_leaf(form, scores, self._exponent)) - self._level
        if self.is_closed:
            return
        if form.k in (1, m - 1):
            best = np.argmax(scores if form.k == 1 else -form.linear - 2 * form.pairs.sum(axis=1), keepdims=True)
            self._state = replace(self._state, point=None, choice=Choice(best))
        elif m > LARGE:
            self._state = replace(self._state, choice=branching.by_scores(form, scores, gap))

    def relax(self, budget: Budget, *, is_root: bool = False) -> None:
        """Iterate until the node closes, or until branching looks quicker."""
        if self.is_closed or self._state.choice is not None:
            return
        m = len(self._form.linear)
        relaxation = Relaxation(self._form, self._exponent, self._state.point)
        choice = self._iterate(relaxation, budget, patient=(is_root or m > LARGE) and self._outlier is None)
        if self.is_closed:
            return
        point = relaxation.point.packed()
        turns = self._state.turns + 1
        if self._outlier is not None:
            choice = Choice(np.array([self._outlier]))
        elif choice is None and (m <= LARGE or turns >= _MOST_TURNS) and budget.remaining > 0:
            choice = branching.on_one_vertex(point.vectors)
        self._state = replace(self._state, point=point, choice=choice, turns=turns)
        self._find_sets(point)

    def _iterate(self, relaxation: Relaxation, budget: Budget, *, patient: bool) -> Choice | None:
        """Run rounds, making a leaf of those that may close the node. Gives a branch once more would be in vain.

        A patient node converges before it branches on a vertex.
        """
        looseness = self._state.looseness
        is_wide = self._state.is_wide
        before = math.inf
        calmest = choice = None
        for _ in range(_MOST_ROUNDS):
            iterate = relaxation.advance(is_wide=is_wide)
            if calmest is None or iterate.residual < _CALM_ENOUGH * calmest.residual:
                calmest = iterate
            looseness *= _LOOSENESS_DECAY
            gap = iterate.estimate - self._level
            slack = iterate.residual * looseness
            progress = abs(before - iterate.estimate)
            is_stalled = gap > _PROGRESS_TO_COME * progress + _SLACK_TO_COME * slack
            # An estimate above a proved bound shows that the multipliers lag.
            is_stalled = is_stalled and (self._bound is None or iterate.estimate < self._counted(self._bound))
            holds_best = self._holds_a_best_set(iterate.point)
            # Where a limit has brought the estimate below the level, one more would change nothing.
            is_near = max(progress, -gap) < _NEAR * slack and not (gap < 0 and iterate.limit_prices.any())
            if is_stalled or holds_best or is_near:
                choice = branching.by_reduced_costs(self._form, relaxation, iterate, abs(gap) + min(progress, slack))
            if choice is None and (is_stalled or holds_best):
                choice = branching.on_one_set(self._form, iterate.point.shares)
            if choice is None and is_stalled and relaxation.m > LARGE:
                choice = branching.on_firm_members(self._form, relaxation, iterate, gap)
            if choice is None and is_stalled and not is_wide:
                is_wide = True
                is_stalled = False
            # While the estimate climbs from far below the level, the bound falls about as fast.
            is_due = gap < 0 and before < iterate.estimate and self._excess() < progress
            if choice is None and (gap + slack < 0 or is_due or (is_stalled and patient)):
                slack, looseness = self._try_iterate(relaxation, iterate)
                calmest = None
                is_stalled = is_stalled and (not patient or slack < gap / 2)
            if choice is None and not self.is_closed and is_wide and gap + _SETTLED * slack < 0 and budget.allows():
                self._try_iterate(relaxation, relaxation.settle())
                calmest = None
            if choice is None and (is_stalled or (holds_best and not patient)):
                choice = branching.on_one_vertex(iterate.point.vectors)
            if choice or self.is_closed or not budget.allows():
                break
            before = iterate.estimate
        if calmest is not None:
            _, looseness = self._try_iterate(relaxation, calmest)
        self._state = replace(self._state, looseness=looseness, is_wide=is_wide)
        return choice

    def _excess(self) -> float:
        """How far the best bound so far lies above the level."""
        return math.inf if self._bound is None else self._counted(self._bound) - self._level

    def _try_iterate(self, relaxation: Relaxation, iterate: Iterate) -> tuple[float, float]:
        """Try the iterate's multipliers. Gives the slack, which is their bound less its estimate, and the looseness."""
        slack = max(self._try(relaxation_leaf(relaxation, iterate, self._exponent)) - iterate.estimate, 0.0)
        return slack, min(slack / (iterate.residual + 1e-9), 1e3)

    def _try(self, leaf: Step) -> float:
        """Keep ``leaf`` if the checker finds it better. Gives its bound."""
        started = time.perf_counter()
        bound = leaf_bound(self._graph, self._sets, leaf)
        if self._bound is None or bound < self._bound:
            self._bound = bound
            self._leaf = leaf
            self._check_seconds = time.perf_counter() - started
        return self._counted(bound)

    def _counted(self, value: Fraction) -> float:
        return float_nearest((value - self._zero) * self._unit)

    def _rounded(self, point: Point) -> Rows:
        return np.argsort(-point.shares, kind="stable")[: self._form.k]

    def _holds_a_best_set(self, point: Point) -> bool:
        """Whether a set here reaches the level, up to the grid. No relaxation can then close the node."""
        form = self._form
        places = self._rounded(point)
        if any(np.count_nonzero(group[places]) > most for group, most in form.limits):
            return False
        value = form.pairs[places][:, places].sum(dtype=float) + form.linear[places].sum(dtype=float)
        return bool(value >= self._level - _RESOLUTION * form.k)

    def _find_sets(self, point: Point) -> None:
        """Round the relaxation's solution, and climb from there."""
        form, sets = self._form, self._sets
        rounded = self._rounded(point)
        constraints = None
        if form.limits:
            counts = [Count(np.flatnonzero(group), 0, most) for group, most in form.limits]
            constraints = Constraints.of(len(sets.free), counts)
            rounded = constraints.repaired(rounded, point.shares)
            if constraints.violation(constraints.totals(rounded)):
                return
        for places in (rounded, climb(form.pairs.astype(float), form.linear / 2, rounded, constraints)):
            chosen = np.delete(sets.free, places) if self._graph.is_flipped else sets.free[places]
            chosen = np.union1d(sets.inside, chosen)
            self._found.append((self._graph.value(chosen), chosen))
