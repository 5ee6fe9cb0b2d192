"""Proving that a real symmetric matrix is positive definite, from a float matrix close to it."""

from fractions import Fraction

import numpy as np
from scipy.linalg import blas, lapack

from verify.arrays import Floats
from verify.errors import require
from verify.proof.arithmetic.rounding import TINY, UNIT, exactly, gamma, sqrt_above, squares_above
from verify.proof.claims import float_above

# The rows of R'R that are formed at once: an eighth of them, within these limits. Tuned from 200 to 2,500 rows.
_LEAST_PANEL = 96
_MOST_PANEL = 384


def prove_positive_definite(upper: Floats, error: Fraction, name: str) -> None:
    """Reject unless every symmetric matrix within ``error``, in spectral norm, of the given one is positive definite.

    The matrix is the upper triangle of the float64 array ``upper``, whose diagonal is overwritten. It is written as
    c I + R'R + E, with R from an untrusted Cholesky factorisation. R'R is semidefinite whatever R holds, so the least
    eigenvalue is at least c - ||E||.

    >>> prove_positive_definite(np.array([[2.0, 1.0], [0.0, 2.0]]), Fraction(0), "S")
    >>> prove_positive_definite(np.array([[2.0, 2.0], [0.0, 2.0]]), Fraction(0), "S")
    Traceback (most recent call last):
    verify.errors.Rejected: S is not proved to be positive definite
    """
    size, diagonal = len(upper), upper.diagonal().copy()
    # Any c is sound. This one leaves room for the rounding terms below.
    c = float_above(2 * error + 4 * gamma(size + 2) * exactly(np.abs(diagonal).sum()) + Fraction(1, 2**480))
    np.fill_diagonal(upper, diagonal - c)
    # Lowering the diagonal rounded each of its entries once.
    error += 2 * UNIT * exactly(np.abs(upper.diagonal()).max()) + TINY
    factor, failed = lapack.dpotrf(upper.T, lower=True)
    require(
        not failed and error + _residual_above(upper, factor.T) < c, f"{name} is not proved to be positive definite"
    )


def _residual_above(upper: Floats, factor: Floats) -> Fraction:
    """A bound on ||A - R'R||, where A is the symmetric matrix of ``upper`` and R the upper triangle of ``factor``."""
    size, residual_squares, factor_squares = len(upper), Fraction(), Fraction()
    panel = min(max(size // 8, _LEAST_PANEL), _MOST_PANEL)
    for start in range(0, size, panel):
        stop = min(start + panel, size)
        below = np.tri(stop - start, k=-1, dtype=bool)
        factor[start:stop, :start] = 0
        np.copyto(factor[start:stop, start:stop], 0, where=below)
        factor_squares += squares_above(factor[start:stop, start:])
        # R is triangular, so its rows from `stop` on add nothing to these rows of R'R.
        residual = blas.dgemm(1.0, factor[:stop, start:].T, factor[:stop, start:stop].T, trans_b=True).T
        residual -= upper[start:stop, start:]
        np.copyto(residual[:, : stop - start], 0, where=below)
        residual_squares += squares_above(residual)
    # Each entry above the diagonal stands twice in the residual, and its subtraction was rounded once.
    computed = sqrt_above(2 * residual_squares) / (1 - UNIT)
    # The product errs by gamma |R|'|R| entrywise, whose norm is at most gamma ||R||_F^2. Each of its terms may
    # underflow, or be dropped for a subnormal factor, which loses at most TINY times the other factor.
    return computed + gamma(size + 1) * factor_squares + 8 * size**2 * TINY * (1 + factor_squares)
