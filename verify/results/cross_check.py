"""What ``--cross-check`` heard from an outside solver."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AuxiliaryCheck:
    """The solver's V_m(a) of (6), and both sides of Theorem 2's necessary condition (10) at that a."""

    a: float
    status: str
    value: float | None
    left: float
    right: float | None
    agrees: bool | None


@dataclass(frozen=True)
class CrossCheck:
    """An outside solver's answer beside ours. It never changes a verdict.

    Attributes:
        program: ``(3)`` or ``(33)``.
        status: cvxpy's word for how the solver ended.
        sdp_value: The solver's optimum, in the units of ``value``: the weight of unordered pairs.
        gain: By how much that exceeds the value of the community or partition.
        distance: The greatest difference between an entry of the solver's matrix and the cluster matrix's.
        agrees: None where the solver's accuracy, or our verdict, does not tell.
    """

    solver: str
    program: str
    status: str
    sdp_value: float | None
    gain: float | None
    distance: float | None
    agrees: bool | None
    summary: str
    seconds: float
    auxiliary: AuxiliaryCheck | None = None
