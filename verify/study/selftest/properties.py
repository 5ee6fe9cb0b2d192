"""The properties. Each takes an instance and a source of random numbers, and raises ``Failure`` if it is false.

Each returns how many proofs or verdicts it put to the test, so that one which tests nothing shows.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from hypothesis.strategies import SearchStrategy
from numpy.random import Generator
from scipy.sparse import csr_array

from verify import interrupts
from verify.api.solve import solve
from verify.budget import Budget
from verify.errors import Rejected
from verify.instance import Instance
from verify.paper.dual_certificate import sample_means, sufficient_condition
from verify.paper.extremes import Extremes
from verify.paper.necessary import cheap_bracket
from verify.problems.community.sparse import search_sparse
from verify.proof.checker import check_proof
from verify.proof.claims import Facts
from verify.proof.evidence import Evidence, conclude
from verify.proof.format import Proof, Step
from verify.proof.subjects.community import Community
from verify.study.selftest import clustering, truth
from verify.study.selftest.alterations import accepted_and_true, hold_altered
from verify.study.selftest.cases import boosted, communities, mirrored, partitions, together, twin_cliques
from verify.study.selftest.questions import questions
from verify.study.selftest.truth import Failure, decide, groups_of

Test = Callable[[Instance, Generator], int]

_ANY = communities() | partitions()
_LARGER = communities(30)
_SEARCH_HALVINGS, _CHECKER_HALVINGS = 16, 56


@dataclass(frozen=True)
class Property:
    """``test`` holds for all ``cases``. Its name and its docstring say what it is."""

    cases: SearchStrategy[Instance]
    test: Test

    @property
    def name(self) -> str:
        return self.test.__name__.replace("_", "-")

    @property
    def statement(self) -> str:
        return str(self.test.__doc__)


def _size(instance: Instance) -> float:
    return max(float(np.abs(instance.dense).max()), 1.0)


def _room(instance: Instance, rng: Generator) -> float:
    """A small change of the weights, of any order from a thousandth of their size."""
    return _size(instance) * 10 ** rng.uniform(-3, 0)


def _expect_verdict(instance: Instance, verdict: str) -> int:
    result = decide(instance, max_steps=10 * truth.MAX_STEPS)
    if result.verdict != verdict:
        raise Failure(f"the verdict is {result.verdict}, not {verdict}", instance, result.proof)
    return 1


def _facts(instance: Instance, proof: Proof | None) -> Facts | None:
    """What ``proof`` shows about ``instance``, even if it was made for other weights."""
    with suppress(Rejected):
        return None if proof is None else check_proof(instance, proof, recheck=True)[1]
    return None


def _solved(instance: Instance, rng: Generator) -> Proof:
    steps, runner_up = int(rng.choice([0, 1, 50])), bool(rng.integers(2))
    with interrupts.passed_on():
        return solve(instance, max_steps=steps, runner_up=runner_up).proof


def _as_if_large(instance: Instance) -> Proof | None:
    """The proof that the search for large sparse graphs finds."""
    sparse = replace(instance, matrix=csr_array(instance.dense))
    evidence = Evidence(Community.of(sparse, groups_of(instance)[0]))
    with np.errstate(all="ignore"):
        search_sparse(evidence, Budget(max_steps=truth.MAX_STEPS))
    return conclude(evidence, "recovered", "not-recovered").proof


def some_proof(instance: Instance, rng: Generator) -> Proof | None:
    """A proof from any of the searches."""
    way = rng.integers(4) if instance.partition is None else 0
    return _solved(instance, rng) if way == 3 else _as_if_large(instance) if way == 2 else decide(instance).proof


def theorem1(instance: Instance, rng: Generator) -> int:
    """Where Theorem 1's condition (5) holds, even barely, the verdict is recovered."""
    (members,) = groups_of(instance)
    left, right = sufficient_condition(instance.dense, members)
    alpha, beta = sample_means(instance.dense, members)
    # A boost leaves the noise as it is, and adds K - 1 times itself to the left side.
    boost = max((right - left) / (len(members) - 1), beta - alpha) + _room(instance, rng)
    return _expect_verdict(boosted(instance, boost), "recovered")


def theorem2(instance: Instance, rng: Generator) -> int:
    """Where Theorem 2's condition (10) is breached, even barely, the verdict is not-recovered."""
    (members,) = groups_of(instance)
    weights = instance.dense[members].sum(axis=0)
    left = Extremes.of(weights, members).gap
    right = cheap_bracket(instance.dense, members, weights)[0]
    boost = (right - left) / (len(members) - 1) - _room(instance, rng)
    return _expect_verdict(boosted(instance, boost), "not-recovered")


def never_both(instance: Instance, rng: Generator) -> int:
    """No instance has proofs of both verdicts, from any construction, or among the proofs of instances near it."""
    result = decide(instance)
    boost = _room(instance, rng)
    proofs = [decide(boosted(instance, sign * boost)).proof for sign in (-1, 1)]
    if instance.partition is None:
        proofs += [decide(instance, construction=name).proof for name in ("theorem1", "theorem2", "lemma3", "lemma4")]
        proofs.append(_as_if_large(instance))
    valid = [(facts, proof) for proof in proofs if proof and (facts := _facts(instance, proof))]
    for facts, proof in valid:
        truth.hold_against_result(facts, result, proof)
    return len(valid)


def enumeration(instance: Instance, rng: Generator) -> int:
    """What certify proves agrees with listing all K-sets, or all partitions."""
    if (proof := decide(instance).proof) is None:
        return 0
    truth.hold_against_enumeration(*check_proof(instance, proof), proof)
    return 1


def best_set(instance: Instance, rng: Generator) -> int:
    """The sets and bounds that solve proves agree with listing all K-sets, also when it is stopped early."""
    proof = _solved(instance, rng)
    subject, facts = check_proof(instance, proof)
    truth.hold_against_enumeration(subject, facts, proof)
    truth.hold_against_exact_checker(instance, facts, proof)
    return 1


def invariance(instance: Instance, rng: Generator) -> int:
    """Relabelling, exact scalings and shifts, and sparse storage never give opposite verdicts."""
    # On this grid the scalings and shifts below are exact.
    instance = replace(instance, matrix=np.ldexp(np.rint(np.ldexp(instance.dense, 20)), -20))
    if (proof := decide(instance).proof) is None:
        return 0
    order = rng.permutation(instance.n)
    matrix = instance.dense[np.ix_(order, order)] * rng.choice([1, 3]) + rng.choice([0, -1, 1e6])
    matrix = mirrored(np.ldexp(matrix, rng.choice([0, -1000, 900, 7])))
    changed = Instance(csr_array(matrix) if rng.integers(2) else matrix, instance.labels)
    if instance.partition is None:
        changed = replace(changed, community=np.flatnonzero(np.isin(order, groups_of(instance))))
    else:
        changed = replace(changed, partition=instance.partition[order])
    truth.hold_against_result(check_proof(instance, proof)[1], decide(changed), proof)
    return 1


def threshold(instance: Instance, rng: Generator) -> int:
    """On instances bisected to the threshold of recovery, the exact checker confirms every proof."""
    high = 4 * instance.n * _size(instance)
    low, latest = -high, {}
    for _ in range(_SEARCH_HALVINGS):
        result = decide(boosted(instance, (low + high) / 2), max_steps=40)
        low, high = (low, (low + high) / 2) if result.verdict == "recovered" else ((low + high) / 2, high)
        if result.proof is not None:
            latest[result.verdict] = result.instance, result.proof
    for near, proof in latest.values():
        _confirm_at_edge(near, proof, together(instance) * (-1 if proof.claim == "recovered" else 1))
    return len(latest)


def edge_of_acceptance(instance: Instance, rng: Generator) -> int:
    """On data moved to the last float at which a proof is still accepted, the exact checker accepts it too."""
    if (proof := some_proof(instance, rng)) is None:
        return 0
    inside = together(instance)
    moving = (inside, 1 - inside, 1 + 0 * inside, rng.random(inside.shape) < 0.2)[rng.integers(4)]
    _confirm_at_edge(instance, proof, mirrored(moving * (rng.standard_normal(inside.shape) + rng.choice([-1, 0, 1]))))
    return 1


def _confirm_at_edge(instance: Instance, proof: Proof, direction: np.ndarray) -> None:
    low, high, facts, accepted = 0.0, 4 * _size(instance), check_proof(instance, proof)[1], instance
    for _ in range(_CHECKER_HALVINGS):
        moved = replace(instance, matrix=instance.dense + (low + high) / 2 * direction)
        if (found := _facts(moved, proof)) is None:
            high = (low + high) / 2
        else:
            low, facts, accepted = (low + high) / 2, found, moved
    truth.hold_against_exact_checker(accepted, facts, proof)


def singular(instance: Instance, rng: Generator) -> int:
    """A certificate whose S is exactly singular is never accepted, at sizes where BLAS works in blocks."""
    step = Step("community.dual", exponent=rng.integers(-3, 4), shift=0.0, lam=2.0**-900)
    proof = Proof.about(instance, "recovered", [step], community=groups_of(instance)[0])
    if _facts(instance, proof) is not None:
        raise Failure("one of two equal cliques is proved to be recovered", instance, proof)
    # This shows that it failed for the right reason.
    if _facts(boosted(instance, 1e-4), proof) is None:
        raise Failure("a sound certificate is rejected", boosted(instance, 1e-4), proof)
    return 1


def altered_proofs(instance: Instance, rng: Generator) -> int:
    """A proof with its arrays, header, subject, data or bytes altered is rejected, or is still true."""
    if (proof := some_proof(instance, rng)) is None:
        return 0
    return hold_altered(instance, proof, rng, accepted_and_true)


PROPERTIES = (
    Property(_LARGER, theorem1),
    Property(_LARGER, theorem2),
    Property(_ANY | _LARGER, never_both),
    Property(_ANY, enumeration),
    Property(communities(), best_set),
    Property(communities(), questions),
    Property(_ANY | _LARGER, invariance),
    Property(_ANY | _LARGER, threshold),
    Property(_ANY | _LARGER, edge_of_acceptance),
    Property(twin_cliques(), singular),
    Property(_ANY, altered_proofs),
    Property(clustering.GRAPHS, clustering.best_partition),
    Property(clustering.GRAPHS, clustering.altered_partition_proofs),
)
