"""Branch and bound on a reduced graph, in the terms of the shared tree."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from verify.arrays import narrow
from verify.budget import Budget
from verify.problems.densest.bounding import Bounding, State
from verify.problems.densest.branching import Choice
from verify.problems.densest.point import Point
from verify.proof.bound.leaf import leaf_bound
from verify.proof.bound.reduced import ReducedGraph
from verify.proof.bound.stored import LEAF
from verify.proof.bound.subproblem import Limit, Subproblem
from verify.proof.bound.tree import children
from verify.proof.format import Step
from verify.search.tree import Goal, Node, Split

Branch = int | Limit

# The bound of a node with no set. It is below the value of any.
_NOTHING = Fraction(-(2**4000))
_TRIANGLE = 3


@dataclass(frozen=True, eq=False)
class DensestProblem:
    """``heading`` is the step without its tree: the arrays from which the checker derives ``graph``."""

    graph: ReducedGraph
    heading: Step

    def root(self, goal: Goal) -> Node[State]:
        """The root, with its counting bound."""
        return self._node(State(self.graph.root), goal, None)

    def expand(self, state: State, bound: Fraction, goal: Goal, budget: Budget) -> Node[State] | Split[State, Branch]:
        assert state.sets is not None
        if state.choice is None:
            bounding = Bounding(self.graph, state, goal, bound)
            if state.sets.k in (1, len(state.sets.free) - 1):  # A node from a stored tree has not been counted.
                bounding.count()
            bounding.relax(budget, is_root=state.point is None and not state.is_wide)
            return bounding.node()
        branch = self._branch(state.sets, state.choice)
        first, second = (
            self._node(State(sets, self._start(state, sets), state.looseness, is_wide=state.is_wide), goal, budget)
            for sets in children(self.graph, state.sets, branch)
        )
        return Split(branch, (first, second))

    def step(self, branches: Sequence[Branch | None]) -> Step:
        limits = [branch for branch in branches if isinstance(branch, Limit)]
        numbers = iter(range(self.graph.size, self.graph.size + len(limits)))
        tree = [next(numbers) if isinstance(one, Limit) else LEAF if one is None else one for one in branches]
        arrays = self.heading.arrays | {"tree": narrow(np.array(tree))}
        if limits:
            arrays["groups"] = np.array([group for group, _ in limits], dtype=np.int8)
            arrays["group_limits"] = narrow(np.array([most for _, most in limits]))
        return Step(self.heading.kind, **arrays)

    def divide(self, state: State, branch: Branch) -> tuple[State, State]:
        assert state.sets is not None
        first, second = map(State, children(self.graph, state.sets, branch))
        return first, second

    def restore(self, state: State, leaves: Iterator[Step]) -> Node[State]:
        if state.sets is None or not state.sets.k:
            return self._without_choice(state.sets)
        leaf = next(leaves)
        started = time.perf_counter()
        bound = leaf_bound(self.graph, state.sets, leaf)
        is_wide = leaf.arrays["cuts"].shape[1] > _TRIANGLE
        return Node(replace(state, is_wide=is_wide), bound, leaf.arrays, time.perf_counter() - started)

    def _node(self, state: State, goal: Goal, budget: Budget | None) -> Node[State]:
        if state.sets is None or not state.sets.k:
            return self._without_choice(state.sets)
        bounding = Bounding(self.graph, state, goal)
        bounding.count()
        if budget is not None and budget.allows():
            bounding.relax(budget)
        return bounding.node()

    def _without_choice(self, sets: Subproblem | None) -> Node[State]:
        if sets is None:
            return Node(None, _NOTHING)
        value = self.graph.value(sets.inside)
        return Node(None, value, found=[(value, sets.inside)])

    def _branch(self, sets: Subproblem, choice: Choice) -> Branch:
        vertices = sets.free[choice.places]
        if len(vertices) == 1:
            return int(vertices[0])
        group = np.zeros(self.graph.size, dtype=bool)
        group[vertices] = True
        return Limit(group, len(vertices) - 1 - choice.most if self.graph.is_flipped else choice.most)

    def _start(self, parent: State, child: Subproblem | None) -> Point | None:
        """The parent's solution, carried over to a child."""
        point, sets, choice = parent.point, parent.sets, parent.choice
        if point is None or sets is None or choice is None or child is None or not child.k:
            return None
        marks = np.zeros(self.graph.size, dtype=np.int8)
        marks[child.free] = 1
        marks[child.inside] = 2
        values = (marks[sets.free] == 2) != self.graph.is_flipped
        if len(choice.places) == 1:
            point = point.conditioned(int(choice.places[0]), bool(values[choice.places[0]]))
        return point.fixed(marks[sets.free] == 1, values)
