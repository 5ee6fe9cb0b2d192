"""Nearest points on the convex sets that the splitting methods alternate between. Each keeps its argument's dtype."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from verify.instance import Array


def simplex_threshold(values: Array, totals: Array | float) -> Array:
    """For each row, the t with sum(max(values - t, 0)) equal to the row's total, which is at least 0."""
    descending = np.sort(values, axis=-1)[..., ::-1]
    counts = np.arange(1, values.shape[-1] + 1, dtype=values.dtype)
    levels = (np.cumsum(descending, axis=-1) - np.asarray(totals, dtype=values.dtype)[..., None]) / counts
    return np.asarray(levels.max(axis=-1))


def project_simplex(values: Array, totals: Array | float) -> Array:
    """The nearest nonnegative rows that sum to ``totals``.

    >>> project_simplex(np.array([3.0, 1.0, -1.0]), 3.0)
    array([2.5, 0.5, 0. ])
    """
    return np.asarray(np.maximum(values - simplex_threshold(values, totals)[..., None], 0))


def eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """The increasing eigenvalues of a symmetric matrix and its eigenvectors, as columns, in its own precision."""
    (syevd,) = get_lapack_funcs(("syevd",), (matrix,))
    values, vectors, failed = syevd(matrix.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    return values, vectors


def gram(factor: Array) -> Array:
    """The exactly symmetric product of ``factor`` with its transpose."""
    if factor.shape[1] == 0:
        return np.zeros((len(factor), len(factor)), dtype=factor.dtype)
    (syrk,) = get_blas_funcs(("syrk",), (factor,))
    half = syrk(1.0, factor, lower=True)
    half[np.diag_indices_from(half)] /= 2
    return np.add(half, half.T, order="C")


def project_psd(matrix: Array, trace: float | None = None) -> Array:
    """The nearest semidefinite matrix; with ``trace``, the nearest one of that trace.

    >>> project_psd(np.diag([3.0, 1.0, -1.0]), trace=3.0).diagonal().round(12)
    array([2.5, 0.5, 0. ])
    """
    values, vectors = eigenpairs(matrix)
    kept = np.maximum(values, 0) if trace is None else project_simplex(values, trace)
    first = len(kept) - np.count_nonzero(kept)
    return gram(vectors[:, first:] * np.sqrt(kept[first:]))
