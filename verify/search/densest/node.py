"""The work at one node of the tree: bound it as far as that pays, and choose the vertex to branch on."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from verify.instance import Array
from verify.proof.bound.kernel import Kernel
from verify.proof.bound.leaf import Multipliers, leaf_bound, objective
from verify.proof.bound.tree import only_set, round_down
from verify.proof.claims import float_nearest
from verify.search.densest.finder import climb
from verify.search.densest.multipliers import WEIGHT_BITS, counting_multipliers, rounded_multipliers
from verify.search.densest.relaxation import Point, Relaxation
from verify.search.densest.tune import P

# Above this many free vertices a tree stays shallow, so each node is solved well before it branches.
LARGE = 300

_FLOOR = -(2 ** (WEIGHT_BITS + 4))
_OUTLIER = 1000
_NODE_BYTES = 2000
_MOST_ROUNDS = 20


@dataclass(frozen=True)
class Goal:
    """A node is closed once no set under it can be worth more than ``threshold``.

    Attributes:
        value: The value of some K-set. All others differ from it by multiples of ``spacing``, unless that is 0.
        deadline: When to stop, by ``time.time``, which all processes share.
    """

    threshold: Fraction
    value: Fraction
    spacing: float
    deadline: float = math.inf

    def tighten(self, bound: Fraction) -> Fraction:
        return round_down(bound, self.value, self.spacing)

    def closes(self, bound: Fraction) -> bool:
        return self.tighten(bound) <= self.threshold

    @property
    def level(self) -> Fraction:
        """Any bound below this closes a node."""
        return self.tighten(self.threshold) + Fraction(self.spacing)


@dataclass(eq=False)
class Node:
    """The sets that hold ``inside`` and take the rest from ``free``, with a bound that the checker will accept.

    Attributes:
        multipliers: What proves ``bound``; None where no choice is left.
        place: The position in ``free`` to branch on; None while more iterations would pay better.
        found: Good sets that were met here, each with its worth.
        check_seconds: How long the checker took over this node.
    """

    inside: Array
    free: Array
    bound: Fraction
    multipliers: Multipliers | None = None
    point: Point | None = None
    place: int | None = None
    found: list[tuple[Fraction, Array]] = field(default_factory=list)
    check_seconds: float = 0.0
    children: list[Node] = field(default_factory=list)

    @property
    def proof_bytes(self) -> int:
        parts = vars(self.multipliers).values() if self.multipliers else ()
        return _NODE_BYTES + sum(getattr(part, "nbytes", 0) for part in parts)


def expand(kernel: Kernel, node: Node, goal: Goal) -> list[Node]:
    """Either the node with a better bound, or its two children: first the one with the branching vertex inside."""
    if node.place is None:
        return [_relax(kernel, replace(node, found=[]), goal, patient=True)]
    rest, children = np.delete(node.free, node.place), []
    for taken, inside in ((1, np.sort(np.append(node.inside, node.free[node.place]))), (0, node.inside)):
        child = counted_node(kernel, inside, rest)
        if child.multipliers is not None and not goal.closes(child.bound) and time.time() < goal.deadline:
            child.point = node.point and node.point.fixed(node.place, taken ^ kernel.is_flipped)
            child = _relax(kernel, child, goal, patient=len(rest) > LARGE)
        children.append(child)
    return children


def counted_node(kernel: Kernel, inside: Array, free: Array) -> Node:
    """A node with its counting bound, or its exact worth where no choice is left."""
    started, chosen = time.perf_counter(), only_set(inside, free, kernel.k)
    if chosen is not None:
        worth = kernel.worth(chosen)
        node = Node(inside, free, worth, found=[(worth, chosen)])
    else:
        multipliers = counting_multipliers(len(free), _exponent(kernel, inside, free), _FLOOR)
        node = Node(inside, free, leaf_bound(kernel, inside, free, multipliers), multipliers)
    node.check_seconds = time.perf_counter() - started
    return node


def _exponent(kernel: Kernel, inside: Array, free: Array) -> int:
    """The grid on which the node's heaviest weight has WEIGHT_BITS. Very light pairs are left to the floor."""
    weights = kernel.block(free, np.concatenate([free, inside])) - kernel.shift
    np.fill_diagonal(weights, 0)
    sizes = [max(weights.max(), _typical(weights))]
    exponents = [math.frexp(size)[1] for size in sizes if size]
    load = kernel.loads_of(free).max()
    exponents += [math.frexp(load)[1] - kernel.load_exponent] if load else []
    return WEIGHT_BITS - max(exponents, default=0)


def _typical(weights: Array) -> float:
    sizes = np.abs(weights[weights != 0])
    return float(np.partition(sizes, len(sizes) // 3)[len(sizes) // 3]) if len(sizes) else 0.0


def _relax(kernel: Kernel, node: Node, goal: Goal, *, patient: bool) -> Node:
    """Iterate until the node closes, or until branching looks quicker. A patient node first converges."""
    exponent = _exponent(kernel, node.inside, node.free)
    pairs, linear, constant, k = objective(kernel, node.inside, node.free, exponent, _FLOOR)
    m, pairs, linear = len(linear), pairs.astype(float), linear.astype(float)
    if min(k, m - k) == 1:
        node.point, node.place = None, int(np.argmax(linear if k == 1 else -linear - 2 * pairs.sum(axis=1)))
        return node
    relaxation = Relaxation(pairs, linear, k, exponent, node.point)
    base, unit = kernel.worth(node.inside), Fraction(2) ** (exponent + 1)

    def in_grid(bound: Fraction) -> float:
        return float_nearest((bound - base) * unit - constant) - relaxation.offset

    def certify() -> float:
        multipliers = rounded_multipliers(relaxation, exponent, _FLOOR)
        started = time.perf_counter()
        bound = leaf_bound(kernel, node.inside, node.free, multipliers)
        P["certs"] = P.get("certs", 0) + 1
        if bound < node.bound:
            node.bound, node.multipliers, node.check_seconds = bound, multipliers, time.perf_counter() - started
        return in_grid(bound) - relaxation.estimate

    level, slack, stalled, certified = in_grid(goal.level), 0.0, False, False
    for rounds in range(1, _MOST_ROUNDS + 1):
        before = relaxation.estimate
        if rounds > 1 and relaxation.estimate - level > -P['nocut'] * slack:
            relaxation.add_cuts()
        relaxation.advance()
        P["rounds"] = P.get("rounds", 0) + 1
        gap, certified = relaxation.estimate - level, False
        if P.get("show"):
            print(m, k, rounds, len(relaxation.point.cuts), relaxation.point.vectors.shape[1], "pace %.2f gap %.2f slack %.2f" % (relaxation.point.pace, gap / unit, slack / unit))
        stalled = rounds >= P["minr"] and gap > P["patience"] * abs(before - relaxation.estimate)
        slack *= P['decay']
        if gap + slack < 0 or (stalled and patient):
            slack, certified = certify(), True
            stalled = stalled and slack < gap / 4
        if goal.closes(node.bound) or stalled or time.time() > goal.deadline:
            break
    if not certified and math.isfinite(relaxation.estimate):
        certify()
    if goal.closes(node.bound):
        node.point = None
        return node
    point = relaxation.point
    node.point = replace(point, signs=point.signs.astype(np.float16), cuts=point.cuts[point.cuts.multipliers > 0])
    undecided = patient and not stalled and m > LARGE
    node.place = None if undecided else _branching_place(pairs, linear, point.shares)
    rounded = np.argsort(-point.shares, kind="stable")[:k]
    for places in (rounded, climb(pairs, linear, rounded)):
        chosen = np.union1d(node.inside, np.delete(node.free, places) if kernel.is_flipped else node.free[places])
        node.found.append((kernel.worth(chosen), chosen))
    return node


def _branching_place(pairs: Array, linear: Array, shares: Array) -> int:
    return int(np.argmin(np.abs(shares - P["br"])))
