"""Finding where a condition starts to hold."""

import math
from collections.abc import Callable

Sides = tuple[float, float]

_GRID = [2.0 ** (-step / 4) for step in (*range(1, 200), *range(200, 2000, 8))]


def boundary(holds: Callable[[float], bool], fails_at: float, holds_at: float) -> float:
    """By bisection, a float at which the condition holds, next to one at which it fails."""
    while (middle := (fails_at + holds_at) / 2) not in (fails_at, holds_at):
        fails_at, holds_at = (fails_at, middle) if holds(middle) else (middle, holds_at)
    return holds_at


def critical_signal(sides: Callable[[float], Sides], low: float, high: float) -> float:
    """The least signal above ``low`` from which an inequality holds all the way to ``high``; NaN if it fails there.

    Where a side does not exist, the inequality fails. It may hold again far below, so the search runs from the top.
    """

    def holds(signal: float) -> bool:
        left, right = sides(signal)
        return left >= right

    if not holds(high):
        return math.nan
    above = high
    for share in _GRID:
        signal = low + share * (high - low)
        if signal <= low:
            break
        if not holds(signal):
            return boundary(holds, signal, above)
        above = signal
    return low
