"""How many eigenvalues of a rational symmetric matrix are negative, zero and positive.

The matrix A is carried to an integer matrix M = T'AT that is diagonally dominant. Then M has the signs of its diagonal
and, by Sylvester's law of inertia, so has A. Floats only propose T: the products are exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.arrays import Floats, Rationals, Rows
from verify.errors import InputError
from verify.exact.rational import each, entries, integer_matrix, rational_matrix
from verify.proof.clock import keep_time

_QUICK_BITS = (48, 96)
_MORE_BITS = (192, 384)
_MOST_BITS = (768, 1536, 3072, 6144, 12288)
_MAX_BITS_TIMES_ROWS = 200_000
_BITS_PER_ROUND = 32
_BASIS_BITS = 50
_UNBALANCED_BITS = 8
_FLOAT_RANGE_BITS = 200


class Inertia(NamedTuple):
    negative: int
    zero: int
    positive: int


def is_definite(matrix: Rationals) -> bool:
    """Whether ``matrix`` is shown to be positive definite. One within about 2^-300 of singular may not be.

    >>> from verify.exact.rational import exact
    >>> is_definite(exact(np.array([[2, 2], [2, 2 + 2.0**-51]]))), is_definite(exact(np.array([[2, 2], [2, 2]])))
    (True, False)
    """
    return bool((matrix.diagonal() > 0).all()) and _negatives(matrix, _QUICK_BITS + _MORE_BITS) == 0


def inertia(matrix: Rationals) -> Inertia:
    """The signs of the eigenvalues of ``matrix``, zeros included.

    >>> from verify.exact.rational import exact
    >>> inertia(exact(np.array([[2.0, 2.0], [2.0, 2.0]])))
    Inertia(negative=0, zero=1, positive=1)
    >>> inertia(exact(np.array([[1e-300, 0, 1e200], [0, 1, 0], [1e200, 0, 1]])))
    Inertia(negative=1, zero=0, positive=2)
    """
    core = _principal(matrix, np.flatnonzero(matrix.astype(bool).any(axis=0)))
    negative = _negatives(core, _QUICK_BITS)
    if negative is None:
        # On a basis of its columns, a symmetric matrix is nonsingular and keeps all its nonzero signs.
        core = _principal(core, _column_basis(core))
        affordable = [bits for bits in _MOST_BITS if bits * len(core) <= _MAX_BITS_TIMES_ROWS]
        negative = _negatives(core, (*_QUICK_BITS, *_MORE_BITS, *affordable))
    if negative is None:
        raise InputError("a matrix is too close to singular, without being so, for the signs of its eigenvalues")
    return Inertia(negative, len(matrix) - len(core), len(core) - negative)


def magnitude(number: fmpq) -> int:
    """An integer m with 2^(m-2) < |number| < 2^m, unless the number is zero."""
    return int(number.numerator.bit_length() - number.denominator.bit_length() + 1)


def fixed_point(matrix: Rationals, bits: int) -> tuple[Rationals, int]:
    """Integers below 2^bits in size, each within 1 of a symmetric matrix's entry times 2^exponent; and the exponent."""
    upper = np.triu_indices(len(matrix))
    numbers = matrix[upper]
    exponent = bits - max(map(magnitude, filter(None, numbers.tolist())), default=0)
    integers = np.empty(matrix.shape, dtype=object)
    integers[upper] = integers.T[upper] = each(fmpq.floor, numbers * fmpq(2) ** exponent)
    return integers, exponent


def leading(integers: Rationals) -> tuple[Floats, int]:
    """Floats, and an exponent, such that ``integers`` is about the floats times 2^exponent."""
    exponent = max(0, int(abs(integers).max()).bit_length() - _FLOAT_RANGE_BITS)
    return (integers >> exponent if exponent else integers).astype(float), exponent


def _principal(matrix: Rationals, rows: Rows) -> Rationals:
    return np.asarray(matrix[np.ix_(rows, rows)])


def _negatives(matrix: Rationals, precisions: Sequence[int]) -> int | None:
    """The number of negative eigenvalues, or None unless one of the precisions shows that none is zero."""
    if len(matrix) == 0:
        return 0
    halves = np.array([magnitude(entry) // 2 if entry else 0 for entry in matrix.diagonal()])
    if np.ptp(halves) > _UNBALANCED_BITS:
        scales = each(lambda half: fmpq(2) ** -half, halves)
        matrix = matrix * np.outer(scales, scales)
    counts = (_negatives_near(fixed_point(matrix, bits)[0], bits // _BITS_PER_ROUND) for bits in precisions)
    return next((count for count in counts if count is not None), None)


def _negatives_near(integers: Rationals, rounds: int) -> int | None:
    """The number of negative eigenvalues of every ``integers`` + E with |E_ij| < 1, if all are nonsingular."""
    error = len(integers)  # A bound on the norm of E.
    for _ in range(rounds):
        keep_time("the signs of eigenvalues")
        values, vectors = np.linalg.eigh(leading(integers)[0])
        if rounds == 1 and np.abs(values).min() < error / 2:
            break  # Floats hold so few bits exactly, and show that some E makes it singular.
        change = _whitening(values, vectors)
        factor = integer_matrix(change)
        integers = entries(factor.transpose() * (integer_matrix(integers) * factor))
        error *= (change * change).sum()  # |T'ET| <= |E| |T|^2, in Frobenius's norm of T.
        sizes = abs(integers)
        if (2 * sizes.diagonal() - sizes.sum(axis=1) > error).all():  # No disc of Gershgorin is that close to 0.
            return int((integers.diagonal() < 0).sum())
    return None


def _whitening(values: Floats, vectors: Floats) -> Rationals:
    """From the eigenpairs of M, an integer T for which T'MT is about diagonal, with entries of about one size."""
    sizes = np.maximum(np.abs(values) / (np.abs(values).max() or 1), 2.0**-_BASIS_BITS)
    columns = vectors * np.sqrt(sizes.min() / sizes)
    return np.rint(np.ldexp(columns, _BASIS_BITS + 10)).astype(np.int64).astype(object)


def _column_basis(matrix: Rationals) -> Rows:
    """The pivots of the exact reduced echelon form."""
    echelon, rank = rational_matrix(matrix).rref()
    return np.asarray(entries(echelon)[:rank].astype(bool).argmax(axis=1))
