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

from verify.exact.inertia import Inertia, fixed_point, leading
from verify.exact.rational import ZERO, entries, integer_matrix
from verify.instance import Array

_MPMATH_ROWS = 12
_FLOAT_BITS = 48
_CLUSTER_GAP = 2.0**-20
_LEVEL_ERROR_BITS = 20
_ERROR_BITS = 36
_GUARD_BITS = 16


def eigenvalue(matrix: Array, signs: Inertia, index: int, digits: int) -> fmpq:
    """The eigenvalue that has ``index`` others below it, to ``digits`` significant digits and with its exact sign.

    >>> from verify.exact.rational import exact
    >>> float(eigenvalue(exact(np.array([[2, 1], [1, 2]])), Inertia(0, 0, 2), 1, 20))
    3.0
    """
    if signs.negative <= index < signs.negative + signs.zero:
        return ZERO
    wanted = math.ceil((digits + 2) * math.log2(10)) + _ERROR_BITS
    bits = wanted + _GUARD_BITS
    while True:
        integers, exponent = fixed_point(matrix, bits)
        value = _integer_eigenvalue(integers, index)
        found = value.bit_length()
        if found > wanted:
            return abs(value) * (-1 if index < signs.negative else 1) / fmpq(2) ** exponent
        bits += wanted - found + _GUARD_BITS if found > _ERROR_BITS else bits


def _integer_eigenvalue(matrix: Array, index: int) -> int:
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


def _on_cluster(matrix: Array, index: int, bits: int) -> tuple[Array, int]:
    """X'MX for an orthonormal basis X of the eigenvalue's cluster, and the eigenvalue's index in it."""
    floats, exponent = leading(matrix)
    values, vectors = np.linalg.eigh(floats)
    clusters = np.cumsum(np.diff(values, prepend=values[0]) > _CLUSTER_GAP * np.abs(values).max())
    inside = clusters == clusters[index]
    others, gaps = vectors[:, ~inside], values[~inside, None] - values[inside]
    operator, basis = integer_matrix(matrix), _integers(vectors[:, inside], bits)
    identity = integer_matrix(np.eye(basis.ncols(), dtype=object)) * (fmpz(1) << bits)
    while True:
        defect = _product(basis.transpose(), basis, bits) - identity
        basis -= _product(basis, defect, bits + 1)  # A step of Newton and Schulz, which squares the defect.
        image = _product(operator, basis, bits)
        projected = _product(basis.transpose(), image, bits)
        residual, residual_exponent = leading(entries(image - _product(basis, projected, bits)))
        # The cluster's eigenvalues err by |residual|^2 / gap, and by |M| times the new defect.
        leak = others.T @ residual
        leak_bits = math.frexp(np.vdot(leak, leak) / np.abs(gaps).min())[1] + 2 * residual_exponent - exponent
        if max(leak_bits, 2 * _bits(entries(defect)) - bits) <= _LEVEL_ERROR_BITS:
            return entries(projected + projected.transpose()) >> 1, index - int(inside.argmax())
        basis -= _integers(others @ (leak / gaps), bits + residual_exponent - exponent)


def _bits(integers: Array) -> int:
    return int(abs(integers).max()).bit_length()


def _product(left: fmpz_mat, right: fmpz_mat, bits: int) -> fmpz_mat:
    """The product, divided by 2^bits."""
    return integer_matrix(entries(left * right) >> bits)


def _integers(floats: Array, exponent: int) -> fmpz_mat:
    """About ``floats`` times 2^exponent."""
    kept = min(exponent, 62 - math.frexp(np.abs(floats).max())[1])
    return integer_matrix(np.ldexp(floats, kept).astype(np.int64).astype(object) << (exponent - kept))
