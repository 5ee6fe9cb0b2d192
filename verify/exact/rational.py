"""Arrays of exact rationals, and the data as such arrays.

An exact array is a NumPy array of ``flint.fmpq`` objects. Mixing one with a float raises ``TypeError``, so nothing is
rounded by accident.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from verify.arrays import Floats, Integers, Rationals, Rows
from verify.errors import InputError
from verify.instance import Instance
from verify.limits import require_memory
from verify.proof.format import Step, mirror

MAX_ROWS = 2000
MAX_EXPONENT = 2200
# NumPy's type stubs know no scalars but its own.
ZERO: Any = fmpq(0)
ONE: Any = fmpq(1)

_BYTES_PER_ENTRY = 600


def require_size(rows: int, columns: int | None = None) -> None:
    """Refuse exact work on more numbers than a square matrix of ``MAX_ROWS`` rows has."""
    entries = rows * (rows if columns is None else columns)
    if entries > MAX_ROWS**2:
        raise InputError(
            f"exact arithmetic takes matrices of up to {MAX_ROWS:,} x {MAX_ROWS:,} numbers, and this needs {entries:,}"
        )
    require_memory(_BYTES_PER_ENTRY * entries, "exact arithmetic on this matrix")


def rational(number: float | int | Fraction) -> fmpq:
    """The exact value of ``number``.

    >>> rational(0.1)
    3602879701896397/36028797018963968
    """
    return fmpq(*number.as_integer_ratio())


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def each(function: Callable[[Any], Any], array: NDArray) -> Rationals:
    """The array of objects that ``function`` makes of the entries of ``array``."""
    return np.fromiter(map(function, array.ravel().tolist()), object, array.size).reshape(array.shape)


def tabulate(numbers: Floats | Integers) -> tuple[Rationals, Rows]:
    """The distinct exact values of an array of floats or integers, and each entry's place among them."""
    distinct, places = np.unique(numbers, return_inverse=True)
    require_size(len(distinct), 1)
    return each(rational, distinct), places.reshape(numbers.shape)


def exact(numbers: Floats | Integers) -> Rationals:
    values, places = tabulate(numbers)
    return np.asarray(values[places])


def exact_sum(numbers: Floats | Integers) -> fmpq:
    values, places = tabulate(numbers)
    return total(values * np.bincount(places.ravel()).astype(object))


def zeros(*shape: int) -> Rationals:
    return np.full(shape, ZERO, dtype=object)


def total(array: Rationals) -> fmpq:
    return sum(array.ravel().tolist(), ZERO)


def add_to_diagonal(matrix: Rationals, amounts: Rationals | fmpq) -> None:
    np.fill_diagonal(matrix, matrix.diagonal() + amounts)


def integer_matrix(array: Integers | Rationals) -> fmpz_mat:
    return fmpz_mat(len(array), array.shape[1], array.ravel().tolist())


def rational_matrix(array: Integers | Rationals) -> fmpq_mat:
    return fmpq_mat(len(array), array.shape[1], array.ravel().tolist())


def entries(matrix: fmpz_mat | fmpq_mat) -> Rationals:
    return np.fromiter(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())


def symmetric(step: Step, name: str, size: int) -> Rationals:
    """A step's symmetric matrix."""
    step.packed(name, size)
    require_size(size)
    return exact(mirror(step.upper(name, size)))


def weights_to(instance: Instance, rows: Rows) -> Rationals:
    """The total weight from each vertex to ``rows``: the paper's e_i, (4)."""
    if not instance.is_sparse:
        require_size(len(rows), instance.n)
        return np.asarray(exact(instance.dense[rows]).sum(axis=0))
    part = instance.sparse[rows]
    require_size(part.nnz, 1)
    sums = zeros(instance.n)
    np.add.at(sums, part.indices, exact(part.data))
    return sums


def value_of(instance: Instance, rows: Rows) -> Fraction:
    """The total weight of the unordered pairs of ``rows``."""
    weights = instance.sparse[rows][:, rows].data if instance.is_sparse else instance.block(rows, rows)
    return fraction(exact_sum(weights) / 2)


@dataclass(frozen=True)
class Frame:
    """The units of a step, in which a weight w off the diagonal reads ``w * scale - shift``."""

    scale: fmpq = ONE
    shift: fmpq = ZERO

    @classmethod
    def of(cls, step: Step) -> "Frame":
        exponent = step.integer("exponent", -MAX_EXPONENT, MAX_EXPONENT)
        return cls(fmpq(2) ** exponent, rational(step.number("shift")))

    def block(self, instance: Instance, rows: Rows) -> Rationals:
        """L on the given rows and the same columns."""
        require_size(len(rows))
        values, places = tabulate(instance.block(rows, rows))
        block: Rationals = (values * self.scale - self.shift)[places]
        np.fill_diagonal(block, ZERO)
        return block

    def weights_to(self, instance: Instance, rows: Rows) -> Rationals:
        """Each vertex's e_i."""
        sums = weights_to(instance, rows) * self.scale - self.shift * len(rows)
        sums[rows] += self.shift
        return sums


DATA_UNITS = Frame()
