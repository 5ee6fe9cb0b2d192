"""The answer of ``thresholds``."""

from dataclasses import dataclass

from verify.results.common import Result


@dataclass(frozen=True)
class Threshold:
    """One of the paper's inequalities, ``left >= right`` or ``left > right``, at the given parameters.

    Attributes:
        name: Its number in the paper, or a short name.
        meaning: What follows from it as n grows, and in which range of the parameters.
        left, right: None where a side does not exist, or needs the signal that was left out.
        critical: The least mu or p from which it holds. None where there is none, and ``note`` says why.
        asymptotic: Whether it describes only the limit of large n.
    """

    name: str
    meaning: str
    statement: str
    left: float | None
    right: float | None
    holds: bool | None
    critical: float | None
    note: str = ""
    asymptotic: bool = True


@dataclass(frozen=True)
class ThresholdsResult(Result):
    """The paper's thresholds for one model. The JSON keys are attributes, and ``result["(11)"]`` is one threshold.

    Attributes:
        parameters: Those of ``mu``, ``p``, ``q`` and ``kappa`` that the model has. The signal is None if left out.
        signal: The parameter that critical values refer to: ``mu`` or ``p``.
        quantities: The numbers that the inequalities are made of. ``notes`` explains each that is None.
    """

    page = "thresholds"
    keys = ("model", "n", "k", "parameters", "signal", "quantities", "thresholds", "notes")

    model: str
    n: int
    k: int
    parameters: dict[str, float | None]
    signal: str
    quantities: dict[str, float | None]
    thresholds: list[Threshold]
    notes: list[str]

    def __getitem__(self, name: str) -> Threshold:
        return {threshold.name: threshold for threshold in self.thresholds}[name]
