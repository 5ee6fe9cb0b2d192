"""The answer of ``check``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Generic, TypeVar

from verify.budget import Stop
from verify.instance import Instance
from verify.outcomes import Assurance
from verify.results.common import Result
from verify.results.question import QUESTION_KEYS, QuestionKeys

if TYPE_CHECKING:
    from verify.proof.format import Proof
    from verify.proof.verdict import Conclusion
    from verify.results.precision import Precision

T = TypeVar("T")


class Checker(StrEnum):
    FLOAT = "float"
    EXACT = "exact"


@dataclass(frozen=True)
class _Claimed(Generic[T]):
    """An attribute that is read from the conclusion, and is None where the proof was not accepted."""

    read: Callable[[Conclusion], T]

    def __get__(self, result: CheckResult | None, _: type) -> T | None:
        return None if result is None or result.conclusion is None else self.read(result.conclusion)


def _runner_up_bound(conclusion: Conclusion) -> float | None:
    bound = conclusion.facts.runner_up_bound
    return None if bound is None else conclusion.figure(bound)


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult(QuestionKeys, Result):
    """Whether a proof holds for the data. One that is not accepted has a ``reason``, and None for all that it claims.

    Attributes:
        conclusion: All that the checker established.
        stopped: Set where the time limit came first, so that the proof is not rejected either.
    """

    page = "check"
    keys = ("valid", "claim", "value", "checker", "options", "seconds")
    optional_keys = (
        *("reason", "stopped", "statement", "community", "partition", "sdp_optimal", "best_set", "exact_value"),
        *("upper_bound", "runner_up_bound", "assurance", "failure_probability", "rechecked", "precision"),
        *QUESTION_KEYS,
    )
    shown = ("valid", "claim", "value", "reason")

    checker: Checker
    seconds: float
    instance: Instance
    proof: Proof | None = None
    conclusion: Conclusion | None = None
    reason: str | None = None
    stopped: Stop | None = None
    precision: Precision | None = None

    community = _Claimed(lambda conclusion: conclusion.subject.community_labels)
    partition = _Claimed(lambda conclusion: conclusion.subject.partition_labels)
    value = _Claimed(lambda conclusion: conclusion.figure(conclusion.subject.value))
    exact_value = _Claimed(lambda conclusion: conclusion.long_value)
    upper_bound = _Claimed(lambda conclusion: conclusion.ceiling)
    runner_up_bound = _Claimed(_runner_up_bound)
    sdp_optimal = _Claimed(lambda conclusion: conclusion.facts.sdp_optimal)
    best_set = _Claimed(lambda conclusion: conclusion.facts.best_set)
    failure_probability = _Claimed(lambda conclusion: conclusion.facts.failure_probability)
    assurance = _Claimed(lambda conclusion: Assurance.of(conclusion.facts.failure_probability))

    def __bool__(self) -> bool:
        return self.valid

    @property
    def valid(self) -> bool:
        return self.conclusion is not None

    @property
    def exit_status(self) -> int:
        if self.valid:
            return 0
        return 1 if self.stopped is None else 3

    @property
    def options(self) -> dict[str, str]:
        """The options that the data was read with."""
        return dict(self.instance.options)

    @property
    def claim(self) -> str | None:
        """The verdict or status that was proved."""
        return self.proof.claim if self.conclusion and self.proof else None

    @property
    def statement(self) -> str | None:
        """The claim as a sentence."""
        return self.conclusion.statement(self.claim) if self.conclusion and self.claim else None

    @property
    def rechecked(self) -> bool | None:
        """True if the proof was made for data with another hash, and holds for this data too."""
        return True if self.conclusion and self.proof and self.proof.data != self.instance.digest else None
