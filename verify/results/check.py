"""The answer of ``check``."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verify.instance import Instance, Label
from verify.results.common import Assurance, Result

if TYPE_CHECKING:
    from verify.proof.format import Proof
    from verify.results.precision import Precision


@dataclass(eq=False)
class CheckResult(Result):
    """Whether a proof holds for the data. A rejected proof has a ``reason`` and claims nothing.

    Attributes:
        claim: The verdict or status that was proved.
        statement: The claim as a sentence.
        checker: ``float`` or ``exact``.
        rechecked: The proof was made for data with another hash, and holds for this data too.
    """

    page = "check"
    keys = ("valid", "claim", "value", "checker", "options", "seconds")
    optional_keys = (
        *("reason", "statement", "community", "partition", "sdp_optimal", "best_set", "upper_bound"),
        *("runner_up_bound", "assurance", "failure_probability", "rechecked", "precision"),
    )

    valid: bool
    checker: str
    seconds: float
    instance: Instance = field(repr=False)
    proof: Proof | None = field(default=None, repr=False)
    reason: str | None = None
    claim: str | None = None
    statement: str | None = field(default=None, repr=False)
    community: list[Label] | None = field(default=None, repr=False)
    partition: list[list[Label]] | None = field(default=None, repr=False)
    value: float | None = None
    sdp_optimal: bool | None = None
    best_set: bool | None = None
    upper_bound: float | None = None
    runner_up_bound: float | None = None
    failure_probability: float | None = None
    rechecked: bool | None = None
    precision: Precision | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.valid

    @property
    def options(self) -> dict[str, str]:
        """The options that the data was read with."""
        return self.instance.options

    @property
    def assurance(self) -> Assurance | None:
        return Assurance.of(self.failure_probability) if self.valid else None

    @property
    def exit_status(self) -> int:
        return 0 if self.valid else 1
