"""The input rules, which make one symmetric matrix with a zero diagonal from a table or from arcs.

Sums and means are those of the typed decimals, so 0.1 + 0.2 is 0.3, and one that would be rounded is refused.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verify.arrays import Floats, Integers, Labels
from verify.case import is_finite_and_symmetric
from verify.data.forms import Arcs, Matrix, ask, counted, pair_name
from verify.data.numbers import EXACT_INTEGERS, Place, exact_floats, require_finite
from verify.data.storage import matrix_of_pairs, pair_keys, run_starts
from verify.decimals import MAX_MULTIPLE, decimal_places, whole_numbers
from verify.instance import Instance
from verify.limits import require_dense, require_sparse

MERGES = ("sum", "mean", "max")
FLOAT_MERGES = ("float-sum", "float-mean")
"""The same in floating point, for users who accept rounding, and for the hash in a proof of version 1."""
UNIT_DIAGONAL = "The diagonal was not zero, and was dropped: it was 1 throughout."

_SUMS = ("sum", "float-sum")
# The relative gap between an entry and its mirror image that rounding explains, by the type that held them.
_ROUNDING: dict[object, float] = {np.dtype(np.float64): 2.0**-44, np.dtype(np.float32): 2.0**-20}
_MIRRORED = "The matrix was given as one triangle, and was mirrored."
_ONE_WAY = "Read {} with no reverse as undirected."
_MERGED = "Repeated and opposite edges were merged by the {} of their weights."
_AVERAGED = "The matrix was asymmetric only by rounding, and was averaged with its transpose."


def from_matrix(values: Matrix, labels: Labels, notes: list[str], symmetrize: str | None) -> Instance:
    """The instance that a square array, or a CSR array with its nonzeros in order, stands for."""
    if isinstance(values, np.ndarray):
        return _from_dense(values, labels, list(notes), symmetrize)
    is_plain = values.dtype == np.float64 and np.isfinite(values.data).all() and not values.diagonal().any()
    if is_plain and symmetrize not in _SUMS and not (values != values.T).nnz:
        return Instance(values, labels, notes=tuple(notes))
    entries = values.tocoo(copy=False)
    arcs = Arcs(entries.row, entries.col, entries.data, labels, notes, entries=True)
    return from_arcs(arcs, symmetrize, dense=False)


def _from_dense(values: NDArray, labels: Labels, notes: list[str], symmetrize: str | None) -> Instance:
    n = len(values)
    require_dense(n, copies=0 if values.dtype == np.float64 else 1.5)

    def place(index: int, noun: str = "cell") -> str:
        return f"the {noun} {pair_name(labels, *divmod(index, n))}"

    matrix = exact_floats(values, place)
    if matrix.diagonal().any():
        require_dense(n)
        is_unit = np.allclose(matrix.diagonal(), 1, rtol=0, atol=1e-6)
        notes.append(UNIT_DIAGONAL if is_unit else "The diagonal was not zero, and was dropped.")
        matrix = matrix.copy() if matrix is values else matrix
        np.fill_diagonal(matrix, 0)
    if symmetrize in _SUMS or not is_finite_and_symmetric(matrix):
        require_dense(n, copies=4)
        require_finite(matrix, place)
        matrix = _symmetrized(matrix, symmetrize, values.dtype, notes, lambda index: place(index, "pair"))
        require_finite(matrix, lambda index: f"the sum at {place(index)}")
    return Instance(matrix.T if np.isfortran(matrix) else matrix, labels, notes=tuple(notes))


def _symmetrized(matrix: Floats, symmetrize: str | None, dtype: np.dtype, notes: list[str], place: Place) -> Floats:
    present = matrix != 0
    if not np.triu(present).any() or not np.tril(present).any():
        notes.append(_MIRRORED)
        return matrix + matrix.T
    if not symmetrize and np.array_equal(matrix, present):
        notes.append(_ONE_WAY.format(counted(int(np.count_nonzero(present > present.T)), "arc")))
        return np.maximum(matrix, matrix.T)
    if not symmetrize:
        at = np.flatnonzero(np.triu(matrix != matrix.T))
        _require_agreement(matrix.flat[at], matrix.T.flat[at], matrix[present], dtype, lambda index: place(at[index]))
    notes.append(_MERGED.format(symmetrize) if symmetrize else _AVERAGED)
    if symmetrize == "max":
        return np.maximum(matrix, matrix.T)
    count = 1 if symmetrize in _SUMS else 2
    if symmetrize in MERGES and (places := decimal_places(matrix)) is not None:
        totals = whole_numbers(matrix, places) + whole_numbers(matrix.T, places)
        return _exact_quotients(totals, np.array(float(count)), places, symmetrize, place)
    with np.errstate(over="ignore"):
        merged = (matrix + matrix.T) / count
        overflowed = np.isinf(merged)
        merged[overflowed] = matrix[overflowed] / count + matrix.T[overflowed] / count
    return merged


def _require_agreement(first: Floats, second: Floats, nonzeros: Floats, dtype: np.dtype | None, place: Place) -> None:
    """Refuse two weights that differ by more than the rounding of ``dtype``, at their own size or a typical one."""
    typical = np.quantile(np.abs(nonzeros[:: 1 + len(nonzeros) // 10_000]), 0.5, method="lower")
    size = np.maximum(np.maximum(np.abs(first), np.abs(second)), typical)
    with np.errstate(over="ignore"):
        apart = np.flatnonzero(np.abs(first - second) > _ROUNDING.get(dtype, 0.0) * size)
    for at in apart[:1]:
        raise ask(f"{place(at)} has the weights {first[at]} and {second[at]}. To merge them", symmetrize=MERGES)


def from_arcs(arcs: Arcs, symmetrize: str | None, *, dense: bool | None = None) -> Instance:
    """The order of the arcs never changes the matrix."""
    n = len(arcs.labels)
    require_sparse(n, len(arcs.tails) // 2)
    notes = list(arcs.notes)
    kept = arcs.tails != arcs.heads
    if loops := len(kept) - int(np.count_nonzero(kept)):
        notes.append(f"Dropped {counted(loops, 'self-loop')} (entries on the diagonal).")
    plain = Arcs(arcs.tails[kept], arcs.heads[kept], None, arcs.labels, notes, arcs.entries)

    def place(index: int) -> str:
        return f"the weight of {pair_name(plain.labels, plain.tails[index], plain.heads[index])}"

    if arcs.weights is not None:
        plain.weights = exact_floats(arcs.weights[kept], place)
        require_finite(plain.weights, place)
    # Only the entries of a matrix may differ by rounding.
    dtype = arcs.weights.dtype if arcs.entries and arcs.weights is not None else None
    keys, weights = _merged(plain, symmetrize, dtype)
    if weights is not None and not weights.all():
        notes.append(f"Left out {counted(len(weights) - int(np.count_nonzero(weights)), 'pair')} of weight 0.")
        keys = keys[weights != 0]
        weights = weights[weights != 0]
    require_sparse(n, len(keys))
    return Instance(matrix_of_pairs(n, keys, weights, dense=dense), arcs.labels, notes=tuple(notes))


def _merged(arcs: Arcs, symmetrize: str | None, dtype: np.dtype | None) -> tuple[Integers, Floats | None]:
    """The sorted keys of the pairs, and one weight for each."""
    keys = pair_keys(arcs.tails, arcs.heads)
    weights = arcs.weights
    if weights is None or np.all(weights == 1):
        keys.sort()
        weights = None
    else:
        order = np.argsort(keys)
        keys = keys[order]
        weights = weights[order]
    first = run_starts(keys)
    pairs = keys[first]
    zeros_count = arcs.entries and bool(np.any(arcs.tails < arcs.heads) and np.any(arcs.tails > arcs.heads))
    if arcs.entries and not zeros_count and len(pairs):
        arcs.notes.append(_MIRRORED)
    elif zeros_count and not symmetrize and len(keys) < 2 * len(pairs):
        arcs.notes.append(_ONE_WAY.format(counted(2 * len(pairs) - len(keys), "arc")))
    if len(pairs) == len(keys) and not (symmetrize and zeros_count):
        return pairs, weights
    starts = np.flatnonzero(first)

    def place(index: int) -> str:
        return f"the pair {pair_name(arcs.labels, *divmod(pairs[index], 2**32))}"

    if symmetrize:
        arcs.notes.append(_MERGED.format(symmetrize))
        weights = np.ones(len(keys)) if weights is None else weights
        merged = _merge(weights, starts, symmetrize, place, zeros_count=zeros_count)
        require_finite(merged, lambda index: f"the sum at {place(index)}")
        return pairs, merged
    if not arcs.entries:
        arcs.notes.append(f"Merged {counted(len(keys) - len(pairs), 'repeated or reversed edge')} of equal weight.")
    if weights is None:
        return pairs, None
    low = np.minimum.reduceat(weights, starts)
    high = np.maximum.reduceat(weights, starts)
    if np.array_equal(low, high):
        return pairs, low
    _require_agreement(low, high, np.sort(weights), dtype, place)
    arcs.notes.append(_AVERAGED)
    return pairs, _merge(weights, starts, "float-mean", place)


def _merge(weights: Floats, starts: Integers, how: str, place: Place, *, zeros_count: bool = False) -> Floats:
    """Merge each run of weights. Where zeros count, a weight that is alone is merged with a zero."""
    sizes = np.diff(starts, append=len(weights))
    if how == "max":
        largest = np.maximum.reduceat(weights, starts)
        return np.where(zeros_count & (sizes == 1), np.maximum(largest, 0), largest)
    counts = np.ones_like(sizes) if how in _SUMS else np.maximum(sizes, 2 if zeros_count else 1)
    if how in MERGES and (places := decimal_places(weights)) is not None:
        whole = whole_numbers(weights, places).astype(np.int64)
        fits = int(sizes.max() + 1) * max(int(np.abs(whole).max()), 5**places) < EXACT_INTEGERS
        kind = float if fits else object
        return _exact_quotients(np.add.reduceat(whole.astype(kind), starts), counts.astype(kind), places, how, place)
    # A rounded sum of three or more terms depends on their order, so put them in increasing order.
    runs = np.repeat(np.arange(len(starts)), sizes)
    long = np.flatnonzero(sizes[runs] > 2)
    weights[long] = weights[long][np.lexsort((weights[long], runs[long]))]
    with np.errstate(over="ignore", invalid="ignore"):
        totals = np.add.reduceat(weights, starts)
        means = np.where(np.isfinite(totals), totals / counts, np.add.reduceat(weights / counts[runs], starts))
    agree = np.minimum.reduceat(weights, starts) == np.maximum.reduceat(weights, starts)
    return np.where(agree & (counts == sizes), weights[starts], means)


def _exact_quotients(totals: NDArray, counts: NDArray, places: int, how: str, place: Place) -> Floats:
    """totals / (counts 10^places), for whole numbers. Claims about these floats must be claims about those values."""
    merged = np.asarray(totals / (counts * 10**places), dtype=np.float64)
    shown = decimal_places(merged)
    # A quotient that is not the decimal shown is at least 1 / (count 10^places) from it, which its float would show.
    if shown is not None and np.abs(merged).max() * 10.0 ** max(shown, places) * counts.max() < EXACT_INTEGERS / 4:
        return merged
    for value, total, count in np.broadcast(merged, totals, counts):
        if Fraction(value if shown is None else str(value)) * int(count) * 10**places != int(total):
            endless = totals % counts * (MAX_MULTIPLE % counts) % counts != 0
            at = int(np.argmax(endless if endless.any() else np.abs(merged)))
            doubt = f"the {how} at {place(at)} is about {merged.flat[at]}, and the weights then need over 15 digits"
            advice = "Rounding can break ties, so merge and round the weights yourself. To merge them as floats"
            raise ask(f"{doubt}. {advice}", symmetrize=f"float-{how}")
    return merged
