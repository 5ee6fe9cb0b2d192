"""The parts that every result shares."""

import dataclasses
import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np

from verify.instance import Instance


class Verdict(StrEnum):
    """Whether the community is the only optimum of the relaxation."""

    RECOVERED = "recovered"
    NOT_RECOVERED = "not-recovered"
    UNDECIDED = "undecided"


class Status(StrEnum):
    """Whether the set is proved to be a best K-set, or only to lie within a bound of one."""

    OPTIMAL = "optimal"
    BOUNDED = "bounded"


class Assurance(StrEnum):
    """Whether a check is deterministic, or may err with a stated probability over the checker's own randomness."""

    PROVED = "proved"
    PROBABILISTIC = "probabilistic"

    @classmethod
    def of(cls, failure_probability: float | None) -> "Assurance":
        return cls.PROVED if failure_probability is None else cls.PROBABILISTIC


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
    """

    page: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    optional_keys: ClassVar[tuple[str, ...]] = ()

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

    instance: Instance

    @property
    def n(self) -> int:
        return self.instance.n

    @property
    def notes(self) -> tuple[str, ...]:
        return self.instance.notes
