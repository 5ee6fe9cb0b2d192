"""Fitting any numbers, and any count of them, on an axis."""

import math

import numpy as np

from verify.arrays import Floats, Rows
from verify.report.document import Axes


def in_units(values: Floats, name: str) -> tuple[Floats, str]:
    """``values`` and their axis's name, in a power of ten where Matplotlib would overflow or see only zeros.

    >>> in_units(np.array([2e-200]), "weight")
    (array([2.]), 'weight, in units of 1e-200')
    """
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if largest == 0 or 1e-6 < largest < 1e9:
        return values, name
    exponent = max(-307, math.floor(math.log10(largest)))
    return values / 10.0**exponent, f"{name}, in units of 1e{exponent}"


def label_counted(axes: Axes, across: str, up: str) -> None:
    """Name the axes of curves over whole numbers, with the legend in one row above them."""
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set(xlabel=across, ylabel=up)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1, handlelength=1.5)


def sample_ranks(count: int, most: int = 120) -> Rows:
    """About ``most`` of the ranks 0 to ``count - 1``: spread evenly, and densely at both ends."""
    if count <= most:
        return np.arange(count)
    ends = np.geomspace(1, count, most // 4).astype(int) - 1
    return np.unique(np.concatenate([ends, count - 1 - ends, np.linspace(0, count - 1, most // 2).astype(int)]))
