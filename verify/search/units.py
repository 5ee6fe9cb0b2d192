"""The one scaling of the data: working units, in which weights are near zero and of size one, and the way back.

No optimum of the relaxations depends on scale or shift.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from verify.arrays import Floats, Rows
from verify.instance import Instance, with_entries
from verify.proof.arithmetic.frame import Frame
from verify.proof.format import Step

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAMPLE_ROWS = 48
_SAMPLE_COLUMNS = 128
_SAMPLE_EDGES = 4096
# Sums of weights up to 2 to this power do not overflow.
_LARGEST_EXPONENT = 980


@dataclass(frozen=True)
class Units:
    """A working weight is an instance's times 2^exponent, less ``shift``. An instance's is the user's times 10^places.

    >>> units = Units(exponent=-2, shift=0.5, places=1)
    >>> units.convert(3.0), units.restore(0.25, pairs=1)
    (0.25, 0.3)
    """

    exponent: int = 0
    shift: float = 0.0
    places: int = 0

    @classmethod
    def typical(cls, instance: Instance) -> Units:
        """Subtract a typical weight and scale a typical deviation to about 1. A few outliers change neither.

        Sparse data is not shifted, since that would fill its zeros.
        """
        weights, n = instance.entries, instance.n
        largest = _exponent_of_largest(weights)
        if instance.is_sparse:
            typical = math.frexp(_median(np.abs(weights[:: 1 + len(weights) // _SAMPLE_EDGES])) or 1.0)[1]
            return cls(min(1 - typical, _LARGEST_EXPONENT - largest), 0.0, instance.places)
        rows = np.linspace(0, n - 1, min(n, _SAMPLE_ROWS)).astype(int)
        columns = np.linspace(0, n - 1, min(n, _SAMPLE_COLUMNS)).astype(int)
        sample = np.ldexp(instance.block(rows, columns)[rows[:, None] != columns], -largest)
        centre = _median(sample)
        deviation = _median(np.abs(sample[sample != centre] - centre))
        magnify = min(-math.frexp(deviation)[1], _LARGEST_EXPONENT)
        return cls(magnify - largest, math.ldexp(centre, magnify), instance.places)

    @classmethod
    def of_step(cls, instance: Instance, step: Step) -> Units:
        """The units of a step that has passed the checker."""
        return cls(int(step.arrays["exponent"]), float(step.arrays.get("shift", 0.0)), instance.places)

    @property
    def arrays(self) -> dict[str, float]:
        """The arrays by which a step names these units."""
        return {"exponent": self.exponent, "shift": self.shift}

    def scaled(self, exponent: int) -> Units:
        """Units in which every working weight is 2^exponent times as large."""
        return replace(self, exponent=self.exponent + exponent, shift=math.ldexp(self.shift, exponent))

    def convert(self, weight: float) -> float:
        """One of the instance's weights in working units."""
        return math.ldexp(weight, self.exponent) - self.shift

    def block(self, instance: Instance, rows: Rows, columns: Rows) -> Floats:
        """Distinct rows and columns in working units, as a fresh array that is rounded just as the checker's is."""
        return Frame(instance, self.exponent, self.shift).block(rows, columns)

    def sparse(self, instance: Instance) -> csr_array:
        """Sparse data, which is never shifted, in working units."""
        data = instance.sparse
        return with_entries(data, np.ldexp(data.data, self.exponent)) if self.exponent else data

    def weights_to(self, instance: Instance, members: Rows) -> tuple[Floats, float]:
        """Each vertex's total weight to ``members`` in working units, the paper's e_i, and a bound on their error."""
        totals = Frame(instance, self.exponent, self.shift).weights_to(members)
        return totals.low / 2 + totals.high / 2, float(totals.width.max())

    def restore_all(self, numbers: Floats) -> Floats:
        """Differences of working weights, such as eigenvalues of S, in the user's units."""
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(np.ldexp(numbers, -self.exponent, dtype=np.float64) / float(10**self.places))

    def restore(self, number: float, pairs: float = 0.0) -> float:
        """In the user's units, a sum of working weights whose coefficients add up to ``pairs``."""
        return float(self.restore_all(np.asarray(float(number) + pairs * self.shift)))

    def figure(self, number: float) -> float | None:
        """A difference of working weights in the user's units, or None if that is out of range."""
        restored = self.restore(number)
        return restored if math.isfinite(restored) else None


def working_copy(matrix: Floats, places: int = 0) -> tuple[Floats, Units]:
    """A copy of ``matrix`` whose entries off the diagonal have mean about 0 and size at most 2, with its units."""
    size = len(matrix)
    exponent = -_exponent_of_largest(matrix)
    copy = np.ldexp(matrix, exponent, dtype=np.float64)
    shift = float(copy.sum()) / max(1, size * (size - 1))
    copy -= shift
    np.fill_diagonal(copy, 0)
    return copy, Units(exponent, shift, places)


def off_diagonal(matrix: Floats) -> Floats:
    """The entries off the diagonal, as n - 1 rows of n; a view where ``matrix`` is C-ordered."""
    size = len(matrix)
    return matrix.reshape(-1)[1:].reshape(size - 1, size + 1)[:, :-1]


def _exponent_of_largest(weights: Floats) -> int:
    return math.frexp(max(weights.max(initial=0.0), -weights.min(initial=0.0)))[1]


def _median(values: Floats) -> float:
    """A median that is one of the values, so that subtracting it from whole numbers is exact."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2]) if len(values) else 0.0
