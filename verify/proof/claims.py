"""From the facts that a proof's steps establish to its claim. This is logic alone: both checkers share it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from typing import Any

from verify.errors import require
from verify.instance import Instance
from verify.proof.clock import keep_time
from verify.proof.format import MAX_STEPS, Proof, Step
from verify.proof.subject import Subject, ValueOf, read_subject


@dataclass(frozen=True)
class Facts:
    """What is proved about a subject. None means that nothing is.

    Attributes:
        recovered: It is the only optimum of the relaxation.
        sdp_optimal: It is an optimum of the relaxation.
        best_set: No K-set, or no partition of the same shape, has a greater value.
        upper_bound: None has a value above this.
        runner_up_bound: None but the subject has a value above this.
        failure_probability: The chance, over the checker's own randomness, that these facts are wrong.
        core: Rows that every near-best set holds.
        least_overlap: Every near-best set holds at least this many of the subject's.
    """

    recovered: bool | None = None
    sdp_optimal: bool | None = None
    best_set: bool | None = None
    upper_bound: Fraction | None = None
    runner_up_bound: Fraction | None = None
    failure_probability: float | None = None
    core: frozenset[int] = frozenset()
    least_overlap: int = 0

    @property
    def is_only_a_bound(self) -> bool:
        return self.recovered is None and self.sdp_optimal is None and self.best_set is None

    def supports(self, claim: str) -> bool:
        return {
            "recovered": self.recovered is True,
            "not-recovered": self.recovered is False,
            "optimal": self.best_set is True,
            "bounded": self.upper_bound is not None,
        }.get(claim, False)


Rule = Callable[[Any, Step], Facts]
"""It takes the class of subject that lists its family."""


def combine(found: Iterable[Facts], value: Fraction) -> Facts:
    """Everything that follows from several facts about a subject whose value is ``value``."""
    found = list(found)
    runner_up = min((facts.runner_up_bound for facts in found if facts.runner_up_bound is not None), default=None)
    bounds = [facts.upper_bound for facts in found if facts.upper_bound is not None]
    bounds += [] if runner_up is None else [max(runner_up, value)]
    # Each of these implies the next, so a yes spreads to the right and a no to the left.
    chain = [{getattr(facts, name) for facts in found} for name in ("recovered", "sdp_optimal", "best_set")]
    chain[2].add(True if any(bound <= value for bound in bounds) else None)
    yes = [any(True in answers for answers in chain[: place + 1]) for place in range(3)]
    no = [any(False in answers for answers in chain[place:]) for place in range(3)]
    require(not any(y and n for y, n in zip(yes, no, strict=True)), "the proof's steps contradict each other")
    recovered, sdp_optimal, best_set = (y if y or n else None for y, n in zip(yes, no, strict=True))
    chances = [Fraction(facts.failure_probability) for facts in found if facts.failure_probability is not None]
    upper_bound = value if best_set else min(bounds, default=None)
    chance = float_above(sum(chances)) if chances else None
    core = frozenset().union(*(facts.core for facts in found))
    overlap = max([len(core), *(facts.least_overlap for facts in found)])
    return Facts(recovered, sdp_optimal, best_set, upper_bound, runner_up, chance, core, overlap)


def float_nearest(number: Fraction | int) -> float:
    """The float nearest to ``number``; an infinity past the largest."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def float_above(number: Fraction | int) -> float:
    """The least float that is at least ``number``."""
    nearest = float_nearest(number)
    return nearest if nearest >= number else math.nextafter(nearest, math.inf)


def apply_rule(package: str, subject: Subject, step: Step) -> Facts:
    """Check a step of kind "family.name" with RULES["name"] in that family's module of the checker in ``package``."""
    family, _, name = step.kind.partition(".")
    require(family in subject.families, f"{step.kind!r} is no step about a {subject.answer}")
    keep_time(f"the step {step.kind!r}")
    rules: Mapping[str, Rule] = import_module(f"{package}.{family}").RULES
    require(name in rules, f"the {package} checker has no rule for a step of kind {step.kind!r}")
    return subject.admit(family, rules[name](subject, step))


def establish(
    instance: Instance, proof: Proof, check_step: Rule, value_of: ValueOf, *, recheck: bool = False
) -> tuple[Subject, Facts]:
    """Check ``proof`` with one checker's arithmetic, and give all that it proves. Raises ``Rejected`` otherwise.

    With ``recheck`` the matrix may have another hash. No rule relies on the hash, so the facts are still true.
    """
    require(proof.n == instance.n, f"the proof is about {proof.n} vertices, and the data has {instance.n}")
    require(recheck or proof.data == instance.digest, "the proof is about other data: the hashes differ")
    require(proof.labels == instance.labels_digest, "the proof is about vertices with other labels")
    require(len(proof.steps) <= MAX_STEPS, f"the proof has more than {MAX_STEPS} steps")
    subject = read_subject(instance, proof, value_of)
    facts = combine((check_step(subject, step) for step in proof.steps), subject.value)
    is_proved = proof.claim in subject.claims and facts.supports(proof.claim)
    require(is_proved, f"the proof's steps do not establish its claim, {proof.claim!r}")
    return subject, facts
