"""The answer of ``inspect``."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from verify.instance import Instance, Label
from verify.results.common import DataResult, RecoveryKeys
from verify.results.precision import Precision

if TYPE_CHECKING:
    from verify.proof.verdict import Conclusion


class Kind(StrEnum):
    """What is inspected: a dual certificate, or a feasible point that matches the answer."""

    DUAL = "dual"
    WITNESS = "witness"


class Outcome(StrEnum):
    """Whether the numbers prove their claim as they were given, after a small stated change, or not at all."""

    HOLDS_EXACTLY = "holds-exactly"
    PROVED_AFTER_REPAIR = "proved-after-repair"
    FAILS = "fails"


@dataclass(frozen=True)
class Finding:
    """One condition of a certificate or a point, decided exactly. Its figures are then rounded to floats.

    Attributes:
        value: The ``quantity``, of which the condition ``needs`` something such as ``>= 0``.
        residual: By how much it misses; zero if it does not.
        worst: The labels of the entry at which the quantity is found.
        required: False for (39) and (40), either of which adds uniqueness.
    """

    name: str
    quantity: str
    value: float
    needs: str
    holds: bool
    residual: float
    worst: list[Label]
    required: bool


@dataclass(frozen=True)
class StatedRepair:
    """What was changed, the most that any number moved, and the conditions after it."""

    description: str
    size: float
    conditions: list[Finding]


@dataclass(frozen=True, eq=False, repr=False)
class InspectResult(DataResult, RecoveryKeys):
    """What a researcher's own certificate or feasible point proves. The JSON keys are attributes.

    Attributes:
        verdict: ``undecided`` where it fails, or where a certificate shows optimality but not uniqueness.
        conditions_of: Whose conditions were tested, such as ``Lemma 1``.
        conditions: The conditions on the numbers as they were given.
        reason: Why it fails.
        repaired: After a repair, the new arguments of ``check_kkt`` or ``check_witness``, as exact rationals.
    """

    page = "inspection"
    keys = ("outcome", "valid", "kind", "verdict", "sdp_optimal", "n", "k", "conditions", "seconds", "notes")
    optional_keys = ("community", "partition", "reason", "repair", "precision")
    shown = ("outcome", "kind", "verdict", "sdp_optimal", "reason")

    instance: Instance
    conclusion: Conclusion
    kind: Kind
    conditions_of: str
    seconds: float
    conditions: list[Finding]
    reason: str | None = None
    repair: StatedRepair | None = None
    repaired: dict[str, Any] | None = None
    precision: Precision | None = None

    def __bool__(self) -> bool:
        return self.valid

    @property
    def valid(self) -> bool:
        return self.reason is None

    @property
    def outcome(self) -> Outcome:
        if not self.valid:
            return Outcome.FAILS
        return Outcome.HOLDS_EXACTLY if self.repair is None else Outcome.PROVED_AFTER_REPAIR

    @property
    def exit_status(self) -> int:
        return 0 if self.valid else 1
