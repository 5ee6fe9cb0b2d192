"""Numbers that a sweep can record of each instance."""

import math
from collections.abc import Callable
from numbers import Real

import numpy as np

from verify.errors import InputError
from verify.instance import Instance
from verify.paper.extremes import Extremes
from verify.study.sweep import methods
from verify.study.sweep.formulas import Function


def run_measure(measure: str | Function, instance: Instance) -> float | None:
    """The number, or None where the user's function gives none or one that is not finite."""
    value = (measure if callable(measure) else MEASURES[measure])(instance)
    if value is not None and not isinstance(value, Real | np.bool_):
        raise InputError(f"a measure must return a number or None, not {value!r}")
    return float(value) if value is not None and math.isfinite(value) else None


def _separation(instance: Instance) -> float:
    """The left side of (10). For a partition, the least lead of a vertex's weight to its block over another block."""
    if instance.partition is None:
        members = methods.planted_members(instance)
        return Extremes.of(instance.matrix[members].sum(axis=0), members).gap
    blocks = instance.partition
    own = np.empty(instance.n)
    other = np.full(instance.n, -np.inf)
    for block in range(blocks.max() + 1):
        inside = blocks == block
        weights = instance.matrix[np.flatnonzero(inside)].sum(axis=0)
        own[inside] = weights[inside]
        np.maximum(other, weights, out=other, where=~inside)
    return float((own - other).min())


def _overlap(instance: Instance) -> float:
    """The share of the planted vertices that the spectral method places rightly."""
    from scipy.optimize import linear_sum_assignment

    if instance.partition is None:
        return float(np.isin(methods.found_community("spectral", instance), methods.planted_members(instance)).mean())
    counts = np.zeros((instance.partition.max() + 1,) * 2)
    np.add.at(counts, (methods.found_partition(instance), instance.partition), 1)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / instance.n)


MEASURES: dict[str, Callable[[Instance], float]] = {"separation": _separation, "overlap": _overlap}
