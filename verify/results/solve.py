"""The answers of ``solve``: for one size, and for a range of sizes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.instance import Array, Instance, Label
from verify.results.common import Assurance, DataResult, Status

if TYPE_CHECKING:
    from verify.proof.format import Proof


@dataclass(frozen=True)
class Rival:
    """Another set of the same size, beside the best one.

    Attributes:
        behind: How much less it weighs.
        missing: The members of the best set that it lacks.
        extra: The members that it has in their place.
    """

    community: list[Label]
    value: float
    behind: float
    missing: list[Label]
    extra: list[Label]


class _Answer(DataResult):
    """What follows from a status."""

    status: Status

    @property
    def exit_status(self) -> int:
        return 0 if self.status == Status.OPTIMAL else 3


@dataclass(eq=False)
class SolveResult(_Answer):
    """The best K-set that was found, and a proved bound on all K-sets. The JSON keys are attributes.

    Attributes:
        status: ``optimal`` and ``upper_bound`` have passed the checker.
        value: The total weight of the unordered pairs inside the community, rounded up to a float.
        gap: (upper_bound - value) / |value|; None where the value is 0 and the bound is not.
        mean_weight: The value for each pair; None at K = 1.
        method: What proved the bound.
        stopped: Why the search ended before it had proved all that was asked; None if it did not.
        nodes: How many nodes were searched.
        members: The community's rows, in increasing order.
        given: The user's own set.
        runner_up: The next best set that was found.
        runner_up_bound: No set but the community has a value above this.
        runner_up_proved: Whether that bound shows ``runner_up`` to be a next best set.
        history: Seconds, value and bound, as the search saw them.
    """

    page = "solve"
    keys = (
        *("status", "n", "k", "community", "value", "upper_bound", "gap", "mean_weight", "assurance", "method"),
        *("nodes", "seconds", "notes"),
    )
    optional_keys = ("stopped", "failure_probability", "given", "runner_up", "runner_up_bound", "runner_up_proved")

    status: Status
    k: int
    value: float
    upper_bound: float
    gap: float | None
    mean_weight: float | None
    method: str
    nodes: int
    seconds: float
    members: Array = field(repr=False)
    instance: Instance = field(repr=False)
    proof: Proof = field(repr=False)
    stopped: str | None = None
    failure_probability: float | None = None
    given: Rival | None = field(default=None, repr=False)
    runner_up: Rival | None = field(default=None, repr=False)
    runner_up_bound: float | None = None
    runner_up_proved: bool | None = None
    history: list[tuple[float, float, float]] = field(default_factory=list, repr=False)

    @property
    def community(self) -> list[Label]:
        return self.instance.labels_of(self.members)

    @property
    def assurance(self) -> Assurance:
        return Assurance.of(self.failure_probability)


@dataclass(frozen=True)
class Change:
    """How the best set of size ``k`` differs from that of the size before it in the range."""

    k: int
    joined: list[Label]
    left: list[Label]


@dataclass(eq=False)
class RangeResult(_Answer):
    """The best set of each size. Iterate over it, or index it by K.

    Attributes:
        results: One for each size, in increasing order.
        skipped: The sizes that the time limit or Ctrl-C left no time for.
    """

    page = "solve_range"
    keys = ("status", "n", "results", "changes", "skipped", "assurance", "seconds", "notes")

    results: list[SolveResult]
    skipped: list[int]
    seconds: float

    def __post_init__(self) -> None:
        proved = not self.skipped and all(result.status == Status.OPTIMAL for result in self.results)
        self.status, self.instance = Status.OPTIMAL if proved else Status.BOUNDED, self.results[0].instance

    def __iter__(self) -> Iterator[SolveResult]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, k: int) -> SolveResult:
        return {result.k: result for result in self.results}[k]

    @property
    def assurance(self) -> Assurance:
        return Assurance.of(next(filter(None, (result.failure_probability for result in self.results)), None))

    @property
    def changes(self) -> list[Change]:
        sets = [[], *(result.community for result in self.results)]
        return [Change(len(new), without(new, old), without(old, new)) for old, new in pairwise(sets)]


def without(labels: list[Label], others: list[Label]) -> list[Label]:
    """``labels``, in order, less ``others``."""
    dropped = set(others)
    return [label for label in labels if label not in dropped]
