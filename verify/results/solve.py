"""The answers of ``solve``: one set, or several."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.instance import Instance, Label
from verify.outcomes import Assurance, Objective, Status
from verify.results.common import DataResult
from verify.results.members import Member, as_frame, members_of
from verify.results.optimum import OptimumResult
from verify.results.question import QUESTION_KEYS, SetKeys

if TYPE_CHECKING:
    import pandas

    from verify.proof.subjects.community import Community
    from verify.proof.verdict import Conclusion


@dataclass(frozen=True)
class Rival:
    """Another set of the same size, beside the best one.

    Attributes:
        behind: How much worse its value is. It is 0 only for a tie.
        missing: The members of the best set that it lacks.
        extra: The members that it has in their place.
        meets_constraints: Whether it is one of the sets that the question is about.
    """

    community: list[Label]
    value: float
    behind: float
    missing: list[Label]
    extra: list[Label]
    meets_constraints: bool


@dataclass(frozen=True, eq=False, repr=False)
class SolveResult(OptimumResult, SetKeys):
    """The best K-set that was found, and a proved bound on all K-sets of the question. The JSON keys are attributes.

    Attributes:
        given: The user's own set.
        runner_up: The next best set that was found.
        runner_up_proved: Whether ``runner_up_bound`` shows ``runner_up`` to be a next best set.
        within_settled: Whether ``core`` and ``least_overlap`` are proved to be as large as they can be.
        rank: Its place among the sets of ``top``, from 1.
        name: The size and the rank that tell its files from those of the other sets of a call.
    """

    page = "solve"
    keys = (
        *("status", "n", "k", "community", "value", "upper_bound", "gap", "mean_weight", "assurance", "method"),
        *("nodes", "seconds", "notes"),
    )
    optional_keys = (
        *("stopped", "failure_probability", "exact_value", "rank", *QUESTION_KEYS, "within_settled"),
        *("given", "runner_up", "runner_up_bound", "runner_up_proved"),
    )
    shown = ("status", "k", "value", "upper_bound", "method")

    conclusion: Conclusion[Community]
    given: Rival | None = None
    runner_up: Rival | None = None
    runner_up_proved: bool | None = None
    within_settled: bool | None = None
    rank: int | None = None
    name: tuple[int | None, int | None] = (None, None)

    @property
    def asked(self) -> dict[str, object]:
        """``community.txt`` stands for the set that is kept."""
        return {
            "k": self.size,
            "include": self.include and ",".join(map(str, self.include)),
            "exclude": self.exclude and ",".join(map(str, self.exclude)),
            "objective": None if self.objective == Objective.WEIGHT else self.objective,
            "resolution": self.resolution,
            "within": self.within,
            "community": "community.txt" if self.keep else None,
            "keep": self.keep,
        }

    @property
    def exit_status(self) -> int:
        return 0 if self.status == Status.OPTIMAL and self.within_settled is not False else 3

    @property
    def size(self) -> str:
        """The size as ``--k`` takes it."""
        return str(self.k) if self.rows is None else f"{len(self.rows)}x{self.k - len(self.rows)}"

    @property
    def upper_bound(self) -> float:
        """The best value is at most this."""
        assert self.conclusion.ceiling is not None
        return self.conclusion.ceiling

    @property
    def bound(self) -> float:
        """No set has a better value than this: the upper bound or, where the least is the best, the lower."""
        return self.upper_bound if self.lower_bound is None else self.lower_bound

    @property
    def pairs(self) -> int:
        """How many pairs the set has, or cells the block."""
        return math.comb(self.k, 2) if self.rows is None else len(self.rows) * (self.k - len(self.rows))

    @property
    def mean_weight(self) -> float | None:
        """The value for each of those; None at K = 1."""
        return self.conclusion.figure(self.conclusion.subject.value / self.pairs) if self.pairs else None

    @property
    def runner_up_bound(self) -> float | None:
        """No set but the community has a better value than this."""
        bound = self.conclusion.facts.runner_up_bound
        return None if bound is None or self.runner_up is None else self.conclusion.figure(bound)


@dataclass(frozen=True)
class Change:
    """How the best set of size ``k`` differs from that of the size before it in the range."""

    k: int
    joined: list[Label]
    left: list[Label]


@dataclass(frozen=True, eq=False, repr=False)
class RangeResult(DataResult):
    """Several sets. Iterate over it, or index it by K for the best of that size.

    Attributes:
        results: By increasing size, and then by rank. A size has fewer than ``top`` where no further set is left.
        skipped: The sizes for which the time limit or Ctrl-C left a set unsought.
    """

    page = "solve_range"
    keys = ("status", "n", "results", "changes", "skipped", "assurance", "seconds", "notes")
    optional_keys = ("top",)
    shown = ("status", "results")

    results: list[SolveResult]
    skipped: list[int]
    seconds: float
    top: int | None = None

    def __iter__(self) -> Iterator[SolveResult]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, k: int) -> SolveResult:
        return {result.k: result for result in self.best}[k]

    def member_rows(self) -> Iterator[Member]:
        return members_of(self.instance, (result.members for result in self.results))

    def to_frame(self) -> pandas.DataFrame:
        """One row for each member of each set: its ``label``, the set's ``group`` from 1, its ``weight_to_group``."""
        return as_frame(self.member_rows())

    @property
    def best(self) -> list[SolveResult]:
        """The first set of each size."""
        return [result for result in self.results if result.rank in (None, 1)]

    @property
    def instance(self) -> Instance:
        return self.results[0].instance

    @property
    def status(self) -> Status:
        is_proved = not self.skipped and all(result.status == Status.OPTIMAL for result in self.results)
        return Status.OPTIMAL if is_proved else Status.BOUNDED

    @property
    def exit_status(self) -> int:
        return 3 if self.skipped or any(result.exit_status for result in self.results) else 0

    @property
    def assurance(self) -> Assurance:
        return Assurance.of(next(filter(None, (result.failure_probability for result in self.results)), None))

    @property
    def changes(self) -> list[Change]:
        sets = [[], *(result.community for result in self.best)]
        return [Change(len(new), without(new, old), without(old, new)) for old, new in pairwise(sets)]


def without(labels: list[Label], others: list[Label]) -> list[Label]:
    """``labels``, in order, less ``others``."""
    dropped = set(others)
    return [label for label in labels if label not in dropped]
