"""The properties of ``partition``, against a listing of all partitions that shares nothing with the checkers."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator
from scipy.sparse import csr_array

from verify import interrupts
from verify.api.check import check
from verify.api.partition import solve_partition
from verify.arrays import Floats, Rationals
from verify.instance import Instance
from verify.outcomes import Objective, Status
from verify.proof.format import Proof
from verify.results.partition import PartitionResult
from verify.study.selftest.alterations import hold_altered
from verify.study.selftest.cases import mirrored
from verify.study.selftest.truth import Failure

_LARGEST = 10
_ENOUGH_STEPS = 2000


def random_graph(rng: Generator) -> Instance:
    """Up to ten vertices, with weights that are whole, typed decimals, or floats that tie or differ vastly."""
    n = int(rng.integers(2, _LARGEST + 1)) if rng.integers(2) else _LARGEST - int(rng.integers(3))
    shape = (n, n)
    kinds: tuple[Floats, ...] = (
        np.ones(shape),
        rng.choice([-1.0, 1.0], shape),
        rng.integers(-9, 10, shape).astype(float),
        rng.integers(-20, 30, shape) / 10,
        rng.standard_normal(shape),
        rng.choice([-1 / 3, 1 / 7, math.pi], shape),
        rng.standard_normal(shape) * 10.0 ** rng.integers(-30, 30, shape),
        rng.choice([-1.0, 1.0], shape) * (2.0**40 + rng.integers(3, size=shape)),
    )
    matrix = mirrored(kinds[rng.integers(len(kinds))] * (rng.random(shape) < rng.choice([0.3, 0.6, 1])))
    matrix = np.abs(matrix) if rng.integers(2) else matrix + 0.0
    return Instance(csr_array(matrix) if rng.integers(2) else matrix, np.arange(n))


GRAPHS = st.integers(0, 2**32).map(lambda seed: random_graph(np.random.default_rng(seed)))


def best_partition(instance: Instance, rng: Generator) -> int:
    """The partitions and bounds that partition proves agree with listing all partitions, also when stopped early."""
    steps = int(rng.choice([0, 1, _ENOUGH_STEPS, _ENOUGH_STEPS]))
    result = solved(instance, rng, steps)
    if not hold_against_listing(instance, result.proof):
        raise Failure("a checker rejects the search's own proof", instance, result.proof)
    if steps == _ENOUGH_STEPS and result.status != Status.OPTIMAL:
        raise Failure("the search did not finish", instance, result.proof)
    return 1


def altered_partition_proofs(instance: Instance, rng: Generator) -> int:
    """A proof of the best partition with any part altered is rejected by both checkers, or is still true."""
    return hold_altered(instance, solved(instance, rng, _ENOUGH_STEPS).proof, rng, hold_against_listing)


def solved(instance: Instance, rng: Generator, steps: int) -> PartitionResult:
    """The answer to a random question that suits the data."""
    with interrupts.passed_on():
        if instance.edges and instance.entries.min() >= 0 and rng.integers(4):
            return solve_partition(instance, resolution=float(rng.choice([1, 1, 0, 0.3, 2.5])), max_steps=steps)
        baseline = float(rng.choice([0, 0, 0.5, 0.1, -0.2]))
        return solve_partition(instance, objective=Objective.WEIGHT, baseline=baseline, max_steps=steps)


def hold_against_listing(instance: Instance, proof: Proof | Path) -> bool:
    """Whether the proof is accepted. Raises ``Failure`` if the checkers differ at all, or what they accept is false."""
    first, second = (check(instance, proof, exact=exact).conclusion for exact in (False, True))
    if first is None or second is None:
        if first is not second:
            raise Failure("only one checker accepts the proof", instance, (first or second).proof)  # type: ignore[union-attr]
        return False
    subject, bound = first.subject, first.facts.upper_bound
    weights, constant = _weights(instance, subject.question)
    blocks = subject.arrays["partition"]
    truths = {
        "the checkers derive different bounds": first.facts == second.facts,
        "the value is wrong": subject.value * subject.unit == constant + weights[blocks[:, None] == blocks].sum() / 2,
        "the bound is false": bound is not None and bound * subject.unit >= constant + best_value(weights),
    }
    for reason, holds in truths.items():
        if not holds:
            raise Failure(reason, instance, first.proof)
    return True


def _weights(instance: Instance, question: dict[str, str]) -> tuple[Rationals, Fraction]:
    """What each pair adds inside a block, and what every partition has besides, in the user's terms."""
    whole = instance.in_whole_numbers
    weights = np.array([[Fraction(entry) * whole.unit for entry in row] for row in whole.dense.tolist()])
    constant = Fraction(0)
    if question["objective"] == Objective.WEIGHT:
        weights = weights - Fraction(question["baseline"])
    else:
        degrees, total = weights.sum(axis=1), weights.sum()
        weights = 2 * (weights - Fraction(question["resolution"]) * np.outer(degrees, degrees) / total) / total
        constant = weights.trace() / 2
    np.fill_diagonal(weights, Fraction(0))
    return weights, constant


def best_value(weights: Rationals) -> Fraction:
    """The best partition of each subset is the best choice of a block for its last vertex, with the best of the rest.

    >>> best_value(np.array([[0, 2, -3], [2, 0, 2], [-3, 2, 0]], dtype=object))
    Fraction(2, 1)
    """
    common = math.lcm(*(Fraction(weight).denominator for weight in weights.ravel()))
    whole = [[int(weight * common) for weight in row] for row in weights.tolist()]
    inside, best = [0], [0]
    for subset in range(1, 2 ** len(whole)):
        last = subset.bit_length() - 1
        rest = subset - 2**last
        inside.append(inside[rest] + sum(whole[last][other] for other in range(last) if rest >> other & 1))
        value, mates = best[rest], rest
        while mates:
            value = max(value, inside[mates + 2**last] + best[rest - mates])
            mates = (mates - 1) & rest
        best.append(value)
    return Fraction(best[-1], common)
