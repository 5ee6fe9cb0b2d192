"""What a check is, and the ways in which one reports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from verify.results.audit import Kind, Observation

Row = dict[str, Any]


@dataclass(frozen=True)
class Effort:
    """How much a check may try."""

    quick: bool

    def seeds(self, count: int) -> range:
        return range(max(3, count // 6) if self.quick else count)

    def sizes(self, *sizes: int) -> Sequence[int]:
        return sizes[:2] if self.quick else sizes


@dataclass(frozen=True)
class Check:
    statement: str
    kind: Kind
    claim: str
    run: Callable[[Effort], Observation]


def check(statement: str, kind: Kind, claim: str) -> Callable[[Callable[[Effort], Observation]], Check]:
    """Make a function the check of ``claim``. The audit runs every check that its modules define."""
    return lambda run: Check(statement, kind, claim, run)


def always(outcomes: Iterable[object], cases: str) -> Observation:
    """Pass if there are outcomes, and all are true."""
    held = [bool(outcome) for outcome in outcomes]
    return Observation(bool(held) and all(held), f"It held for {sum(held):,} of {len(held):,} {cases}.")


def correction(printed: object, corrected: object, evidence: str) -> Observation:
    """Pass if the printed form fails and the corrected one holds."""
    return Observation(bool(corrected and not printed), evidence, [], bool(printed), bool(corrected))


def rises(values: Iterable[float]) -> bool:
    return all(before < after for before, after in pairwise(values))


def nears(rows: list[Row], column: str, limit: float, within: float) -> bool:
    """Whether a column ends within a distance of its limit, and closer than it began."""
    return bool(abs(rows[-1][column] - limit) < min(within, abs(rows[0][column] - limit)))
