"""The parts that every result shares."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from verify.instance import Instance, Label
from verify.outcomes import Assurance, Verdict
from verify.results.members import Member, as_frame, members_of

if TYPE_CHECKING:
    import pandas

    from verify.proof.verdict import Conclusion


class Saved(StrEnum):
    """What became of the file that a search kept its proof in."""

    WRITTEN = "written"
    KEPT_EARLIER = "kept the earlier proof, which is better"


@dataclass(frozen=True)
class Condition:
    """Both sides of one of the paper's inequalities, ``left relation right``, on this data.

    ``holds`` is None where the figures at hand do not tell. ``proved`` is true only where the checker settled it
    for certain, and ``probabilistic`` where it follows from a probabilistic verdict.
    """

    name: str
    statement: str
    left: float | None
    relation: str
    right: float | None
    holds: bool | None
    proved: bool = False
    note: str = ""
    probabilistic: bool = False


def plain(value: Any) -> Any:
    """Turn ``value`` into what strict JSON holds. NaN and the infinities become None."""
    if isinstance(value, Result):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class Result:
    """An answer that can be printed, written as a report, and given as JSON.

    Attributes:
        page: The module of ``verify.report.pages`` that describes it.
        keys: The attributes that its JSON object always has.
        optional_keys: The attributes that it has unless they are None.
        shown: The attributes that its ``repr`` shows, where it has no fields of its own to show.
    """

    page: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    optional_keys: ClassVar[tuple[str, ...]] = ()
    shown: ClassVar[tuple[str, ...]] = ()

    def __repr__(self) -> str:
        values = ((key, getattr(self, key)) for key in self.shown)
        shown = (f"{key}={str(value) if isinstance(value, str) else value!r}" for key, value in values)
        return f"{type(self).__name__}({', '.join(shown)})"

    @property
    def exit_status(self) -> int:
        return 0

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        present = [key for key in self.optional_keys if getattr(self, key) is not None]
        return {key: plain(getattr(self, key)) for key in (*self.keys, *present)}

    def _repr_html_(self) -> str:
        from verify.report import notebook_html

        return notebook_html(self)


class DataResult(Result):
    """An answer about one instance, which shows its size and the notes from reading it."""

    if TYPE_CHECKING:

        @property
        def instance(self) -> Instance: ...

    @property
    def n(self) -> int:
        return self.instance.n

    @property
    def notes(self) -> tuple[str, ...]:
        return self.instance.notes


class RecoveryKeys:
    """What a result about the relaxation says of its community or partition."""

    conclusion: Conclusion

    @property
    def verdict(self) -> Verdict:
        return self.conclusion.verdict

    @property
    def sdp_optimal(self) -> bool | None:
        """Whether it is an optimum of the relaxation at all, which tells a tie from a loss."""
        return self.conclusion.facts.sdp_optimal

    @property
    def k(self) -> int:
        return len(self.conclusion.subject.groups[0])

    @property
    def community(self) -> list[Label] | None:
        return self.conclusion.subject.community_labels

    @property
    def partition(self) -> list[list[Label]] | None:
        return self.conclusion.subject.partition_labels


class ProvedResult(DataResult):
    """An answer whose claims are those of a checker's ``conclusion``.

    Attributes:
        saved: What became of the file of ``checkpoint=``. None if there was none, or if it could not be written.
    """

    conclusion: Conclusion
    saved: Saved | None = None

    def member_rows(self) -> Iterator[Member]:
        return members_of(self.instance, self.conclusion.subject.groups)

    def to_frame(self) -> pandas.DataFrame:
        """One row for each member: its ``label``, its ``group`` from 1, and its ``weight_to_group``."""
        return as_frame(self.member_rows())

    @property
    def asked(self) -> dict[str, object]:
        """The options that ask the same of a case that holds the answer. None stands for the default."""
        return {}

    @property
    def instance(self) -> Instance:
        return self.conclusion.subject.data

    @property
    def value(self) -> float:
        """The total weight of the unordered pairs inside, rounded as a bound is."""
        return self.conclusion.figure(self.conclusion.subject.value)

    @property
    def exact_value(self) -> str | None:
        """The value as text, where it is too large for a float to show to the unit."""
        return self.conclusion.long_value

    @property
    def failure_probability(self) -> float | None:
        return self.conclusion.facts.failure_probability

    @property
    def assurance(self) -> Assurance:
        return Assurance.of(self.failure_probability)
