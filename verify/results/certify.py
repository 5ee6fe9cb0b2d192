"""The answer of ``certify``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from verify.arrays import Floats, Rows
from verify.budget import Stop
from verify.instance import Label
from verify.outcomes import Verdict
from verify.results.common import Condition, ProvedResult, RecoveryKeys
from verify.results.methods import Method

if TYPE_CHECKING:
    from verify.proof.format import Proof
    from verify.proof.verdict import Conclusion
    from verify.results.cross_check import CrossCheck
    from verify.results.precision import Precision

Bracket = tuple[float | None, float | None]


@dataclass(frozen=True)
class Vertex:
    """A vertex, and its total weight to the community: the paper's e_i, (4)."""

    label: Label
    weight: float


@dataclass(frozen=True)
class Diagnostics:
    """Estimates that explain a verdict. None of them is part of the proof.

    Attributes:
        margin: Bounds on the margin, in the data's units; None where unknown.
        conditions: Both sides of the paper's inequalities.
        weights: Each vertex's total weight to the community; for a partition, to its own block.
        weakest_insider: The member with the least such weight.
        strongest_outsider: The non-member with the most.
    """

    margin: Bracket
    conditions: list[Condition]
    weights: Floats
    weakest_insider: Vertex | None = None
    strongest_outsider: Vertex | None = None


@dataclass(frozen=True)
class Anatomy:
    """What the proof looks like, for a report's pictures. It costs an eigendecomposition.

    Attributes:
        spectrum: The eigenvalues of the dual slack matrix S, in increasing order, where there is a certificate.
        movement: For each vertex, the share that a better solution gives to it (positive) or takes (negative).
        residuals: How closely the certificate or the better solution meets each of its conditions, in floats.
    """

    spectrum: Floats | None = None
    movement: Floats | None = None
    residuals: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Construction:
    """What came of the one construction that was asked for, with its figures."""

    name: str
    succeeded: bool
    reason: str
    figures: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Explanation:
    """A problem's way to the figures behind a verdict. They cost passes over the data, so they wait until asked for."""

    diagnose: Callable[[], Diagnostics]
    dissect: Callable[[], Anatomy]


@dataclass(frozen=True, eq=False, repr=False)
class CertifyResult(ProvedResult, RecoveryKeys):
    """Whether the relaxation recovers a community or a partition. The JSON keys are attributes.

    Attributes:
        method: What settled the verdict, or why nothing did.
        found_by: The finder that chose the answer, where the user gave only its size.
        history: The bounds on the margin after each step of the search.
    """

    page = "certify"
    keys = (
        *("verdict", "sdp_optimal", "best_set", "n", "k", "value", "method", "margin", "assurance"),
        *("conditions", "seconds", "notes"),
    )
    optional_keys = (
        *("community", "partition", "found_by", "failure_probability", "upper_bound", "exact_value"),
        *("weakest_insider", "strongest_outsider", "construction", "precision", "cross_check"),
    )
    shown = ("verdict", "sdp_optimal", "best_set", "k", "value", "method")

    conclusion: Conclusion
    method: Method | Stop
    seconds: float
    explanation: Explanation
    found_by: str | None = None
    history: tuple[Bracket, ...] = ()
    construction: Construction | None = None
    precision: Precision | None = None
    cross_check: CrossCheck | None = None

    @property
    def best_set(self) -> bool | None:
        """Whether it is proved to be a best K-set, or a best partition."""
        return self.conclusion.facts.best_set

    @property
    def upper_bound(self) -> float | None:
        """A proved bound on the best value."""
        bound = self.conclusion.facts.upper_bound
        return None if bound is None else self.conclusion.figure(bound)

    @property
    def proof(self) -> Proof | None:
        return self.conclusion.proof

    @property
    def members(self) -> Rows | None:
        """The community's rows, in increasing order."""
        return self.conclusion.subject.arrays.get("community")

    @property
    def blocks(self) -> Rows | None:
        """The block of each row."""
        return self.conclusion.subject.arrays.get("partition")

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return self.explanation.diagnose()

    @cached_property
    def anatomy(self) -> Anatomy:
        return self.explanation.dissect()

    @property
    def margin(self) -> Bracket:
        return self.diagnostics.margin

    @property
    def conditions(self) -> list[Condition]:
        """A condition that holds because the verdict does is no surer than the verdict."""
        doubt = self.failure_probability is not None
        rows = self.diagnostics.conditions
        return [replace(c, proved=False, probabilistic=True) if doubt and c.proved and c.holds else c for c in rows]

    @property
    def weakest_insider(self) -> Vertex | None:
        return self.diagnostics.weakest_insider

    @property
    def strongest_outsider(self) -> Vertex | None:
        return self.diagnostics.strongest_outsider

    @property
    def exit_status(self) -> int:
        return 3 if self.verdict == Verdict.UNDECIDED else 0
