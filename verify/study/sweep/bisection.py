"""Bracketing the signal at which a method starts to succeed on one instance.

Raising the signal only adds weight inside the community. No feasible point of (3) or (33) has an entry above 1, and no
other K-set holds more of the community's pairs, so a unique optimum stays one. For the relaxation, the MLE and the
swap condition, a failure therefore proves failure at every smaller signal, and a success proves it at every larger.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

# No ratio reaches zero, so a range that starts there is halved only down to this share of it.
_LEAST_SHARE = 2.0**-20


class Bracket(NamedTuple):
    """The largest signal that failed and the least that succeeded, or None, and how many probes were undecided."""

    fails_at: float | None
    succeeds_at: float | None
    undecided: int


def bisect(succeeds: Callable[[float], bool | None], low: float, high: float, tolerance: float) -> Bracket:
    """Narrow [low, high] to a ratio of 1 + ``tolerance``, or to that on each side of what stays undecided.

    >>> bisect(lambda signal: signal >= 3, 0, 8, 0.1)
    Bracket(fails_at=2.828, succeeds_at=3.084, undecided=0)
    >>> bisect(lambda signal: False, 1, 8, 0.1)
    Bracket(fails_at=8, succeeds_at=None, undecided=0)
    """
    outcomes: dict[float, bool | None] = {}
    floor = high * _LEAST_SHARE if low == 0 else 0.0
    while True:
        below = max((signal for signal, outcome in outcomes.items() if outcome is False), default=low)
        above = min((signal for signal, outcome in outcomes.items() if outcome), default=high)
        marks = [below, *sorted(signal for signal in outcomes if below < signal < above), above]
        gaps = [(left, right) for left, right in (marks[:2], marks[-2:]) if right > max(left * (1 + tolerance), floor)]
        # An end of the range is tried only once the bracket has closed in on it.
        probes = [_middle(*gap, tolerance) for gap in gaps] + [end for end in (below, above) if end not in outcomes]
        if not probes:
            break
        outcomes[probes[0]] = succeeds(probes[0])
    return Bracket(
        max((signal for signal, outcome in outcomes.items() if outcome is False), default=None),
        min((signal for signal, outcome in outcomes.items() if outcome), default=None),
        sum(outcome is None for outcome in outcomes.values()),
    )


def _middle(left: float, right: float, tolerance: float) -> float:
    """Near the geometric mean, in no more digits than the tolerance calls for."""
    middle = math.sqrt(left) * math.sqrt(right) if left > 0 else right / 2
    return float(f"{middle:.{2 + math.ceil(-math.log10(tolerance))}e}")
