"""The order of the work: find a partition, choose the parts, and lower the bound of each in turn."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from verify import interrupts
from verify.arrays import Integers, Mask, Rows, groups_of
from verify.budget import Budget
from verify.problems.clustering.annealing import overlay
from verify.problems.clustering.bounding import Region
from verify.problems.clustering.compiling import load_off_the_clock
from verify.problems.clustering.finder import good_partitions
from verify.problems.clustering.forest import Forest, PartSearch, next_tree
from verify.problems.clustering.graph import Graph
from verify.problems.clustering.parts import choose_parts, components, in_cliques
from verify.problems.clustering.reduction import safe_merges
from verify.problems.optimise import Bound
from verify.proof.clustering.part import part_weights
from verify.proof.clustering.tree import read_parts
from verify.proof.clustering.weights import between_parts
from verify.proof.format import Step
from verify.proof.subjects.clustering import Clustering
from verify.proof.verdict import Conclusion
from verify.search.tree import Incumbent, Tree
from verify.threads import blas_threads_for
from verify.workers import Workers

# The second checker takes no larger part.
MAX_PART = 2000
TOO_LARGE = f"the bound is as low as parts of up to {MAX_PART:,} vertices allow"

_LEAST_PART = 300
# A useful bound on a part of m vertices takes about this many seconds times m^2. Tuned on power and arenas-email.
_PART_SECONDS = 1e-5
# Opening such a part, a round of its relaxation, or making and checking a leaf, takes about this many times m^2.
_ROUND_SECONDS = 7e-7
# Parts are left with this share of the weight between them as their own gap: larger parts then pay more.
_INNER_SHARE = Fraction(1, 30)
_TURN_SECONDS = 30.0


class Search:
    """The search for the best partition, from the subject's own. It speaks the protocol of ``optimise``."""

    def __init__(self, subject: Clustering, budget: Budget, gap: float) -> None:
        self.subject = subject
        self.budget = budget
        self.incumbent = Incumbent(subject.blocks, subject.value, gap=gap, unit=subject.unit)
        self.obstacle: str | None = None
        started = budget.elapsed
        self._loosest = subject.constant + between_parts(subject, np.full(subject.n, -1))
        # The last check reads the data as this pass did, and the subject once more.
        self._reserve = 3 * (budget.elapsed - started)
        self._forest = self._earlier_forest = Forest(subject.n, self._loosest)
        self._stored: Step | None = None
        self._earlier_nodes = 0
        self._slack = Fraction(0)

    @property
    def answer(self) -> Rows:
        """The largest block comes first, and blocks of one size in the order of their first rows."""
        _, firsts, blocks, sizes = np.unique(self.incumbent.answer, True, True, True)
        return np.argsort(np.lexsort((firsts, -sizes)))[blocks]

    @property
    def nodes(self) -> int:
        return self._earlier_nodes + self._forest.nodes

    @property
    def bound(self) -> Fraction:
        return min(self._forest.bound, self._earlier_forest.bound)

    @property
    def is_settled(self) -> bool:
        return self.incumbent.goal.closes(self.bound)

    @property
    def quickest(self) -> Bound:
        return _bound_of(Forest(self.subject.n, self._loosest))

    def best(self) -> Bound:
        return _bound_of(min(self._forest, self._earlier_forest, key=lambda forest: forest.bound))

    def resume(self, earlier: Conclusion[Clustering]) -> None:
        self.incumbent.offer(earlier.subject.blocks, earlier.subject.value)
        self._stored = next(iter(earlier.steps), None)

    def run(self, workers: Workers, checkpoint: Callable[[], None]) -> None:
        budget = self.budget
        if self._stored is None and (self.is_settled or not budget.allows(self._reserve)):
            return
        load_off_the_clock(budget)
        self._find(checkpoint)
        size = self._affordable_size()
        if self._stored is not None:
            self._restore(self._stored)
        while not self.is_settled:
            self._grow(self._unopened(size), workers, checkpoint)
            if self.is_settled or budget.exhausted or not budget.allows(self._spare_seconds):
                return
            if size >= MAX_PART:
                self.obstacle = TOO_LARGE
                return
            size = min(MAX_PART, max(2 * size, self._affordable_size()))
            with interrupts.deferred():
                self._earlier_nodes = self.nodes
                self._earlier_forest = min(self._forest, self._earlier_forest, key=lambda forest: forest.bound)
                self._forest = Forest(self.subject.n, self._loosest)

    def improve(self, part: PartSearch) -> None:
        """Put the part's best partition in the place of the incumbent's, unless that cuts up a larger block."""
        old = self.incumbent.answer
        own = old[part.rows]
        gain = part.value - part.value_of(own)
        if gain <= 0:
            return
        blocks = old.copy()
        blocks[part.rows] = old.max() + 1 + part.blocks
        if np.isin(old, own).sum() == len(own):
            self.incumbent.offer(np.unique(blocks, return_inverse=True)[1], self.incumbent.value + gain)
        elif np.isin(self._components, self._components[part.rows]).sum() == len(own):
            self._offer(blocks)

    def report(self, doing: str) -> None:
        count = len(self._forest.open)
        self.incumbent.report(self.bound, self.budget, doing + f" in one of {count:,} open parts" * (count > 1))

    @cached_property
    def _graph(self) -> Graph:
        return Graph.of(self.subject)

    @cached_property
    def _components(self) -> Rows:
        return components(self._graph)

    @cached_property
    def _in_cliques(self) -> Mask:
        return in_cliques(self._graph, self._components)

    @property
    def _spare_seconds(self) -> float:
        return self._reserve + self._forest.spare_seconds

    def _find(self, checkpoint: Callable[[], None]) -> None:
        """A block that spans components is split, which loses nothing, and lets each part be improved alone."""
        self._offer(self.incumbent.answer)
        for blocks in good_partitions(self._graph, self.incumbent.answer, self.budget):
            self._offer(blocks)
            self.report("looking for a partition")
            checkpoint()

    def _offer(self, blocks: Rows) -> None:
        blocks = np.where(self._in_cliques, 0, blocks)
        split = self.subject.answered(overlay(blocks, self._components))
        self.incumbent.offer(split.blocks, split.value)

    def _affordable_size(self) -> int:
        """The most vertices in a part for which there is time to bound them all."""
        seconds = self.budget.remaining if self.budget.max_steps == math.inf else math.inf
        sizes = np.bincount(self._components)
        size = MAX_PART
        while size > _LEAST_PART and _PART_SECONDS * (sizes @ np.minimum(sizes, size)) > seconds:
            size = int(0.9 * size)
        return size

    def _unopened(self, size: int) -> list[Rows]:
        """The rows of each part that the forest lacks, the smallest part first."""
        numbers = 1 + choose_parts(self._graph, self._components, self.incumbent.answer, size, self.budget)
        self._share_slack(numbers)
        numbers[(self._forest.numbers >= 0) | self._in_cliques] = 0
        numbers[np.bincount(numbers)[numbers] < 2] = 0
        return sorted((rows for rows in groups_of(numbers)[1:] if len(rows)), key=len)

    def _share_slack(self, parts: Rows) -> None:
        """The parts' bounds need be no closer than the gap allows, nor than a little of what lies between them."""
        is_cut = len(np.unique(parts)) > self._components.max() + 1
        between = between_parts(self.subject, parts) if is_cut else Fraction(0)
        allowed = Fraction(self.incumbent.gap) * max(self.incumbent.value, Fraction(0))
        self._slack = max(allowed - between, _INNER_SHARE * between)

    def _restore(self, step: Step) -> None:
        nodes, leaves = iter(step.arrays["tree"].tolist()), step.leaves()
        for rows, merges in read_parts(step, step.arrays["parts"].astype(np.int64)):
            part = self._open(rows, merges)
            if len(part.part.kept):
                part.tree = Tree.resumed(part.problem, part, Region(), next_tree(nodes), leaves)
            self._forest.open.append(part)
            if not part.is_open:
                self._forest.close(part)

    def _open(self, rows: Rows, merges: Integers | None = None) -> PartSearch:
        """A part, as yet with no tree."""
        started = self.budget.elapsed
        weights, unit = part_weights(self.subject, rows)
        merges = safe_merges(weights, self.budget) if merges is None else merges
        part = PartSearch(self, rows, merges, weights, unit, self.incumbent.answer)
        part.slack = self._slack * len(rows) / self.subject.n
        part.reserve = self.budget.elapsed - started
        self.improve(part)
        return part

    def _grow(self, unopened: list[Rows], workers: Workers, checkpoint: Callable[[], None]) -> None:
        """Give each part a turn, and then always the one with the widest gap."""
        budget, forest = self.budget, self._forest
        work = sum(len(rows) ** 2 for rows in unopened)
        for rows in unopened:
            if self.is_settled:
                return
            if not budget.allows(self._spare_seconds + _ROUND_SECONDS * len(rows) ** 2):
                break
            part = self._open(rows)
            if len(part.part.kept):
                part.tree = Tree(part.problem, part, part.problem.root(part.incumbent.answer))
            forest.open.append(part)
            self._turn(part, len(rows) ** 2 / work, workers, checkpoint)
            work -= len(rows) ** 2
            checkpoint()
        while forest.open and not self.is_settled and budget.allows(self._spare_seconds):
            part = max(forest.open, key=lambda part: part.bound - part.value - part.slack)
            self._turn(part, 1 / len(forest.open), workers, checkpoint)

    def _turn(self, part: PartSearch, fraction: float, workers: Workers, checkpoint: Callable[[], None]) -> None:
        """Grow the part's tree for this share of the time that is left, or for a while if others are waiting."""
        budget, tree = self.budget, part.tree
        if tree is not None:
            # The tree keeps back its own time, but cannot foresee its first leaf of full size.
            leaf_seconds = _ROUND_SECONDS * len(part.part.kept) ** 2
            seconds = budget.remaining - self._spare_seconds
            seconds -= min(leaf_seconds, seconds / 2)
            steps = math.inf
            if budget.max_steps < math.inf:
                steps = 1 + tree.size
            elif fraction < 1 or len(self._forest.open) > 1:
                seconds = min(seconds, leaf_seconds + min(fraction * seconds, _TURN_SECONDS))
            turn = budget.share(seconds=max(seconds, 0.0) + tree.spare_seconds, steps=steps)
            with blas_threads_for(len(part.part.kept)):
                tree.grow(turn, workers, checkpoint)
            budget.steps += turn.steps
        if not part.is_open:
            self._forest.close(part)


def _bound_of(forest: Forest) -> Bound:
    step = forest.step()
    method = "merging vertices" if len(step.arrays["merges"]) else "the sum of the positive weights"
    return Bound((step,), "branch and bound" if step.leaf_count else method, forest.bound)
