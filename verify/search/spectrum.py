"""Quick, untrusted looks at the low end of a symmetric matrix's spectrum."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from verify.arrays import Floats

# Up to this size LAPACK is as quick as so many steps of Lanczos.
_DIRECT_SIZE = 128
LANCZOS_STEPS = 40


def times(matrix: Floats) -> Callable[[Floats], Floats]:
    """Multiplication by a C-ordered symmetric matrix."""
    (gemv,) = get_blas_funcs(("gemv",), (matrix,))
    return lambda vector: gemv(1.0, matrix.T, vector, trans=True)


def lanczos(apply: Callable[[Floats], Floats], start: Floats, steps: int) -> tuple[Floats, Floats]:
    """The increasing Ritz values after ``steps`` products, and how far each may be from an eigenvalue."""
    dot, axpy, norm = get_blas_funcs(("dot", "axpy", "nrm2"), (start,))
    previous = start
    current = start / norm(start)
    beta = 0.0
    alphas, betas = [], []
    noise = 8 * float(np.finfo(start.dtype).eps)
    for _ in range(steps):
        following = axpy(previous, apply(current), a=-beta)
        alphas.append(dot(current, following))
        following = axpy(current, following, a=-alphas[-1])
        last, beta = beta, norm(following)
        betas.append(beta)
        if not beta > noise * (abs(alphas[-1]) + last):
            break
        previous, current = current, following / beta
    (stev,) = get_lapack_funcs(("stev",), dtype=np.float64)
    values, vectors, _ = stev(alphas, betas[: max(1, len(betas) - 1)])
    return values, np.abs(beta * vectors[-1])


def estimated_norm(apply: Callable[[Floats], Floats], size: int, dtype: type, steps: int = LANCZOS_STEPS) -> float:
    """The spectral norm of a symmetric operator: its extreme Ritz values, widened by their doubt."""
    start: Floats = np.random.default_rng(0).standard_normal(size).astype(dtype)
    values, errors = lanczos(apply, start, min(size, steps))
    return float(max(errors[0] - values[0], values[-1] + errors[-1]))


def least_eigenvalue(matrix: Floats, *, accurate: bool = False) -> tuple[float, float]:
    """The least eigenvalue, and by how much that may be too high: not at all if ``accurate``, which takes longer."""
    if accurate or len(matrix) <= _DIRECT_SIZE:
        (syevr,) = get_lapack_funcs(("syevr",), (matrix,))
        values = syevr(matrix.T, compute_v=False, range="I", il=1, iu=1, lower=True, lwork=70 * len(matrix))[0]
        return float(values[0]), 0.0
    start = np.random.default_rng(0).standard_normal(len(matrix)).astype(matrix.dtype)
    values, errors = lanczos(times(matrix), start, LANCZOS_STEPS)
    return float(values[0]), float(errors[0])


def looks_definite(matrix: Floats) -> bool:
    """Whether a Cholesky factorisation goes through. That proves nothing, but it spares the checker most failures."""
    (potrf,) = get_lapack_funcs(("potrf",), (matrix,))
    return not potrf(matrix.T, lower=True, clean=False)[1]


def inner(left: Floats, right: Floats) -> float:
    """The sum of the entrywise products of two matrices, with the rows' sums added in float64."""
    return float(np.einsum("ij,ij->i", left, right).sum(dtype=np.float64))


def add_to_diagonal(matrix: Floats, amount: Floats | float) -> Floats:
    """Add in place, and give the matrix."""
    np.einsum("ii->i", matrix)[...] += amount
    return matrix
