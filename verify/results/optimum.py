"""What the answers of ``solve`` and ``partition`` share."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from verify.outcomes import Status
from verify.results.common import ProvedResult, Saved

if TYPE_CHECKING:
    from verify.proof.format import Proof
    from verify.proof.verdict import Conclusion


@dataclass(frozen=True, eq=False, repr=False)
class OptimumResult(ProvedResult):
    """The best answer that was found, with a proved bound on all others.

    Attributes:
        method: What proved the bound.
        nodes: How many nodes were searched.
        stopped: Why the search ended before it had proved all that was asked; None if it did not.
        history: Seconds, value and bound, as the search saw them.
    """

    conclusion: Conclusion
    method: str
    nodes: int
    seconds: float
    stopped: str | None
    history: tuple[tuple[float, float, float], ...] = ()
    saved: Saved | None = None

    @property
    def status(self) -> Status:
        return self.conclusion.status

    @property
    def exit_status(self) -> int:
        return 0 if self.status == Status.OPTIMAL else 3

    @property
    def proof(self) -> Proof:
        assert self.conclusion.proof is not None
        return self.conclusion.proof

    @property
    def exact_bound(self) -> Fraction:
        """The bound, in the subject's own units."""
        assert self.conclusion.facts.upper_bound is not None
        return self.conclusion.facts.upper_bound

    @property
    def gap(self) -> float | None:
        """How far the bound lies from the value, as a share of it. None where the value is 0 and the bound is not."""
        return self.conclusion.gap
