"""One eigenvalue of a rational symmetric matrix, to any number of digits.

Floats find the cluster that the eigenvalue belongs to. Newton's method refines the cluster's invariant subspace, with
residuals in long integers and corrections in floats. On that subspace the matrix, less its mean eigenvalue, is far
smaller than before, so floats can tell the cluster's members apart, and the same steps repeat. mpmath takes over once
few rows are left.
"""

import math

import mpmath
import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from verify.arrays import Floats, Mask, Rationals
from verify.exact.inertia import Inertia, fixed_point, leading
from verify.exact.rational import ZERO, entries, integer_matrix

_MPMATH_ROWS = 12
_FLOAT_BITS = 48
_GAP_BITS = range(12, 37, 4)
_LEVEL_ERROR_BITS = 20
_ERROR_BITS = 36
_GUARD_BITS = 16


def eigenvalue(matrix: Rationals, signs: Inertia, index: int, digits: int) -> fmpq:
    """The eigenvalue that has ``index`` others below it, to ``digits`` significant digits and with its exact sign.

    >>> from verify.exact.rational import exact
    >>> float(eigenvalue(exact(np.array([[2, 1], [1, 2]])), Inertia(0, 0, 2), 1, 20))
    3.0
    """
    if signs.negative <= index < signs.negative + signs.zero:
        return ZERO
    wanted = math.ceil((digits + 2) * math.log2(10)) + _ERROR_BITS
    # The smaller the eigenvalue, the more bits it needs. These do for one at the rounding error of floats.
    bits = wanted + _FLOAT_BITS + 2 * _GUARD_BITS
    while True:
        integers, exponent = fixed_point(matrix, bits)
        value = _integer_eigenvalue(integers, index)
        found = value.bit_length()
        if found > wanted:
            return abs(value) * (-1 if index < signs.negative else 1) / fmpq(2) ** exponent
        bits += wanted - found + _GUARD_BITS if found > _ERROR_BITS else bits


def _integer_eigenvalue(matrix: Rationals, index: int) -> int:
    """An eigenvalue of an integer matrix, which is overwritten, to within 2^_ERROR_BITS."""
    found = 0
    while True:
        mean = int(matrix.trace()) // len(matrix)
        np.fill_diagonal(matrix, matrix.diagonal() - mean)
        found += mean
        bits = _bits(matrix)
        if bits <= _FLOAT_BITS:
            return found + round(np.linalg.eigvalsh(matrix.astype(float))[index])
        if len(matrix) <= _MPMATH_ROWS:
            with mpmath.workprec(bits + _GUARD_BITS):
                rows = [[int(entry) for entry in row] for row in matrix]
                return found + int(sorted(mpmath.eigsy(mpmath.matrix(rows), eigvals_only=True))[index])
        matrix, index = _on_cluster(matrix, index, bits + _GUARD_BITS)


def _on_cluster(matrix: Rationals, index: int, bits: int) -> tuple[Rationals, int]:
    """X'MX for an orthonormal basis X of the eigenvalue's cluster, and the eigenvalue's index in it."""
    floats, exponent = leading(matrix)
    values, vectors = np.linalg.eigh(floats)
    inside = _cluster(values, index)
    basis = _orthonormal(_invariant_basis(matrix, values, vectors, inside, exponent, bits), bits)
    projected = _product(basis.transpose(), _product(integer_matrix(matrix), basis, bits), bits)
    return entries(projected + projected.transpose()) >> 1, index - int(inside.argmax())


def _invariant_basis(
    matrix: Rationals, values: Floats, vectors: Floats, inside: Mask, exponent: int, bits: int
) -> fmpz_mat:
    """X times 2^bits, by Newton's method on MX = XH. Its derivative is taken at the float eigenpairs of M / 2^exponent.

    The cluster's eigenvalues err by at most |MX - XH|^2 / gap, so about half of the bits are enough here.
    """
    near, far, gaps = vectors[:, inside], vectors[:, ~inside], values[~inside, None] - values[inside]
    enough = (math.frexp(np.abs(gaps).min())[1] + exponent + _LEVEL_ERROR_BITS) // 2
    dropped = max(0, enough - _GUARD_BITS)
    exponent, bits = exponent - dropped, bits - dropped
    operator, basis = integer_matrix(matrix >> dropped), _integers(near, bits)
    action = _integers(np.diag(values[inside]), exponent)
    while True:
        residual, scale = leading(entries(operator * basis - basis * action) >> bits)
        if math.frexp(np.linalg.norm(residual))[1] + scale + dropped <= enough:
            return basis * (fmpz(1) << dropped)
        action += _integers(near.T @ residual, scale)
        basis -= _integers(far @ (far.T @ residual / gaps), bits + scale - exponent)


def _orthonormal(basis: fmpz_mat, bits: int) -> fmpz_mat:
    """Steps of Newton and Schulz, each of which squares the defect X'X - I."""
    identity = integer_matrix(np.eye(basis.ncols(), dtype=object)) * (fmpz(1) << bits)
    while True:
        defect = _product(basis.transpose(), basis, bits) - identity
        basis -= _product(basis, defect, bits + 1)
        if 2 * _bits(entries(defect)) <= bits:
            return basis


def _cluster(values: Floats, index: int) -> Mask:
    """Which eigenvalues to refine together. Fewer make each step cheaper, and a wider gap makes it gain more bits."""
    gaps, choices = np.diff(values, prepend=values[0]) / np.abs(values).max(), []
    for bits in _GAP_BITS:
        clusters = np.cumsum(gaps > 2.0**-bits)
        inside = clusters == clusters[index]
        choices.append((math.inf if inside.all() else inside.sum() / (_FLOAT_BITS - bits), inside))
    return np.asarray(min(choices, key=lambda choice: choice[0])[1])


def _bits(integers: Rationals) -> int:
    return int(abs(integers).max()).bit_length()


def _product(left: fmpz_mat, right: fmpz_mat, bits: int) -> fmpz_mat:
    """The product, divided by 2^bits."""
    return integer_matrix(entries(left * right) >> bits)


def _integers(floats: Floats, exponent: int) -> fmpz_mat:
    """About ``floats`` times 2^exponent."""
    kept = min(exponent, 62 - math.frexp(np.abs(floats).max())[1])
    return integer_matrix(np.ldexp(floats, kept).astype(np.int64).astype(object) << (exponent - kept))
