"""The answer of ``audit``."""

from dataclasses import dataclass, field
from enum import StrEnum

from verify.results.common import Result


class Kind(StrEnum):
    """What sort of claim a check is about, and so what passing it means."""

    DETERMINISTIC = "deterministic"
    FINITE = "finite-n"
    ASYMPTOTIC = "asymptotic"
    CORRECTION = "correction"
    CAUTION = "caution"


@dataclass(frozen=True)
class Observation:
    """What one check saw.

    Attributes:
        rows: The figures, each row with the same keys.
        printed_holds, corrected_holds: For a correction, how each form fared.
    """

    passed: bool
    evidence: str
    rows: list[dict[str, str | int | float]] = field(default_factory=list)
    printed_holds: bool | None = None
    corrected_holds: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Finding(Observation):
    """A statement of the paper, its claim in short, and what its check saw."""

    statement: str
    kind: Kind
    claim: str


@dataclass(frozen=True)
class AuditResult(Result):
    """Every check of the paper. The JSON keys are attributes."""

    page = "audit"
    keys = ("passed", "quick", "seconds", "findings")

    findings: list[Finding] = field(repr=False)
    quick: bool
    seconds: float

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    @property
    def exit_status(self) -> int:
        return 0 if self.passed else 1
