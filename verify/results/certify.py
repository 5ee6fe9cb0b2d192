"""The answer of ``certify``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from verify.instance import Array, Instance, Label
from verify.results.common import Assurance, Condition, DataResult, Verdict

if TYPE_CHECKING:
    from verify.proof.format import Proof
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
    weights: Array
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

    spectrum: Array | None = None
    movement: Array | None = None
    residuals: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Construction:
    """What came of the one construction that was asked for, with its figures."""

    name: str
    succeeded: bool
    reason: str
    figures: dict[str, float | None] = field(default_factory=dict)


@dataclass(eq=False)
class CertifyResult(DataResult):
    """Whether the relaxation recovers a community or a partition. The JSON keys are attributes.

    Attributes:
        verdict: ``recovered`` and ``not-recovered`` have passed the checker.
        sdp_optimal: Whether it is an optimum of the relaxation at all, which tells a tie from a loss.
        best_set: Whether it is proved to be a best K-set, or a best partition.
        value: The total weight of the unordered pairs inside the community, or inside the blocks.
        method: What settled the verdict.
        members: The community's rows, in increasing order.
        blocks: The block of each row, for a partition.
        found_by: The finder that chose the set, where the user gave only its size.
        upper_bound: A proved bound on the best partition's value.
        history: The bounds on the margin after each step of the search.
    """

    page = "certify"
    keys = (
        *("verdict", "sdp_optimal", "best_set", "n", "k", "value", "method", "margin", "assurance"),
        *("conditions", "seconds", "notes"),
    )
    optional_keys = (
        *("community", "partition", "found_by", "failure_probability", "upper_bound"),
        *("weakest_insider", "strongest_outsider", "construction", "precision", "cross_check"),
    )

    verdict: Verdict
    sdp_optimal: bool | None
    best_set: bool | None
    k: int
    value: float
    method: str
    seconds: float
    instance: Instance = field(repr=False)
    proof: Proof | None = field(repr=False)
    diagnose: Callable[[], Diagnostics] = field(repr=False)
    dissect: Callable[[], Anatomy] = field(default=Anatomy, repr=False)
    members: Array | None = field(default=None, repr=False)
    blocks: Array | None = field(default=None, repr=False)
    found_by: str | None = None
    failure_probability: float | None = None
    upper_bound: float | None = None
    history: list[Bracket] = field(default_factory=list, repr=False)
    construction: Construction | None = field(default=None, repr=False)
    precision: Precision | None = field(default=None, repr=False)
    cross_check: CrossCheck | None = field(default=None, repr=False)

    @property
    def community(self) -> list[Label] | None:
        return None if self.members is None else self.instance.labels_of(self.members)

    @property
    def partition(self) -> list[list[Label]] | None:
        return None if self.blocks is None else self.instance.labels_by_block(self.blocks)

    @property
    def assurance(self) -> Assurance:
        return Assurance.of(self.failure_probability)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return self.diagnose()

    @cached_property
    def anatomy(self) -> Anatomy:
        return self.dissect()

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
