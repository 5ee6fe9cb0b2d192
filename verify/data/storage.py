"""Building the symmetric matrix, dense or sparse, from its pairs above the diagonal."""

import numpy as np

from verify.arrays import Floats, Integers, Mask
from verify.case import mirrored_sparse
from verify.data.forms import Matrix
from verify.limits import MAX_DENSE_VERTICES, require_dense

_ALWAYS_DENSE = 1000


def pair_keys(first: Integers, second: Integers) -> Integers:
    """One int64 for each unordered pair of rows, in the order of the upper triangle."""
    keys = np.minimum(first, second).astype(np.int64, copy=False)
    keys <<= 32
    keys |= np.maximum(first, second)
    return keys


def run_starts(keys: Integers) -> Mask:
    """Whether each of the sorted ``keys`` differs from the one before it."""
    return np.append(True, keys[1:] != keys[:-1])[: len(keys)]


def matrix_of_pairs(n: int, keys: Integers, weights: Floats | None, *, dense: bool | None = None) -> Matrix:
    """The symmetric matrix with nonzero ``weights``, or ones, at distinct sorted ``keys`` off the diagonal."""
    columns = keys.astype(np.int32)
    if dense is None:  # An array, if it is small or hardly larger than the sparse form.
        dense = n <= _ALWAYS_DENSE or (n <= MAX_DENSE_VERTICES and 8 * len(keys) >= n * n)
    if dense:
        require_dense(n)
        matrix, rows = np.zeros((n, n)), keys >> 32
        matrix[rows, columns] = matrix[columns, rows] = 1.0 if weights is None else weights
        return matrix
    starts = np.searchsorted(keys, np.arange(n + 1, dtype=np.int64) << 32)
    return mirrored_sparse(starts, columns, weights)
