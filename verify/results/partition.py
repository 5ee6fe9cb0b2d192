"""The answer of ``partition``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from verify.arrays import Rows
from verify.decimals import spelled
from verify.instance import Label
from verify.results.optimum import OptimumResult
from verify.results.question import QuestionKeys

if TYPE_CHECKING:
    from verify.proof.subjects.clustering import Clustering
    from verify.proof.verdict import Conclusion


@dataclass(frozen=True)
class GivenPartition:
    """The user's own partition, beside the best that was found.

    Attributes:
        behind: How much lower its value is. It is 0 only for a tie.
        behind_at_most: How much lower it is than the bound, and so at most than any partition's.
        blocks: How many blocks it has.
        moved: The fewest vertices that must change block to turn it into the other.
    """

    value: float
    behind: float
    behind_at_most: float
    blocks: int
    moved: list[Label]


@dataclass(frozen=True, eq=False, repr=False)
class PartitionResult(OptimumResult, QuestionKeys):
    """The best partition that was found, and a proved bound on all partitions. The JSON keys are attributes."""

    page = "partition"
    keys = (
        *("status", "n", "objective", "partition", "value", "upper_bound", "gap", "assurance", "method", "nodes"),
        *("seconds", "notes"),
    )
    optional_keys = ("resolution", "baseline", "stopped", "exact_value", "given")
    shown = ("status", "objective", "value", "upper_bound", "method")

    conclusion: Conclusion[Clustering]
    given: GivenPartition | None = None

    @property
    def asked(self) -> dict[str, object]:
        subject = self.conclusion.subject
        changed = {name: term for name, term in subject.terms.items() if term != subject.defaults[name]}
        return {name: term if name == "objective" else spelled(subject.parameter) for name, term in changed.items()}

    @property
    def partition(self) -> list[list[Label]]:
        """The labels in each block, the largest block first."""
        return [self.instance.labels_of(rows) for rows in self.conclusion.subject.groups]

    @property
    def membership(self) -> Rows:
        """The block of each row, numbered from 0, as igraph and scikit-learn take it."""
        return self.conclusion.subject.blocks

    @property
    def upper_bound(self) -> float:
        return self.conclusion.figure(self.exact_bound)
