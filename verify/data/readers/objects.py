"""Python objects: arrays, sparse matrices, DataFrames, and NetworkX and igraph graphs."""

import sys
from typing import Any

import numpy as np

from verify.data.forms import Arcs, Table, pair_name, require_square
from verify.data.labels import index_labels, labelled_table
from verify.data.readers.columns import choose_columns, ends_by_name
from verify.errors import InputError
from verify.limits import require_dense, require_sparse


def _is_a(data: object, module: str, *classes: str) -> bool:
    """Test a type without importing its library, which is loaded already if the object comes from it."""
    return module in sys.modules and isinstance(data, tuple(getattr(sys.modules[module], name) for name in classes))


def read_object(data: Any, weight: str | None) -> tuple[str, Table | Arcs]:
    """The name of the object's kind, and its contents."""
    if _is_a(data, "networkx", "Graph") or _is_a(data, "igraph", "Graph"):
        from verify.data.readers import graphs

        if _is_a(data, "igraph", "Graph"):
            return "igraph", graphs.igraph_arcs(data, weight)
        return "networkx", graphs.networkx_arcs(data, weight)
    if _is_a(data, "pandas", "DataFrame"):
        return "dataframe", _read_frame(data, weight)
    refuse_weight(weight)
    if _is_a(data, "scipy.sparse", "sparray", "spmatrix"):
        return "sparse", sparse_table(data)
    return "array", _array_table(data)


def refuse_weight(weight: str | None) -> None:
    if weight is not None:
        raise InputError(f"--weight {weight} does not apply: this data has no named columns or attributes")


def _array_table(data: Any) -> Table:
    if not isinstance(data, list | tuple) and not hasattr(data, "__array__"):
        raise InputError(
            f"cannot read a {type(data).__name__}: give an array, a sparse matrix, a DataFrame, a graph or a path"
        )
    # NumPy would round a large integer in a list that also holds floats.
    values = np.array(data, dtype=object) if isinstance(data, list | tuple) else np.asarray(data)
    if values.dtype == object and values.ndim == 1 and values.size and np.ndim(values[0]):
        raise InputError("the rows of the matrix differ in length")
    if _is_a(data, "numpy.ma", "MaskedArray"):
        n = require_square(values.shape)
        masked = np.argwhere(np.ma.getmaskarray(data) & ~np.eye(n, dtype=bool))
        if masked.size:
            raise InputError(f"the cell {pair_name(np.arange(n), *masked[0])} is masked: fill the masked cells first")
    return Table(values)


def sparse_table(matrix: Any) -> Table:
    """A SciPy sparse matrix as a CSR array with no stored zeros. As in SciPy, repeated entries add up."""
    from scipy.sparse import csr_array

    require_sparse(require_square(matrix.shape), matrix.nnz // 2)
    rows = csr_array(matrix)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return Table(rows)


def _read_frame(frame: Any, weight: str | None) -> Table | Arcs:
    names = [str(name) for name in frame.columns]
    index = [str(label) for label in frame.index[: len(names)]]
    if ends_by_name(names) and set(names) != set(index):
        return _frame_arcs(frame, names, weight)
    refuse_weight(weight)
    require_dense(require_square(frame.shape))
    # Columns of several types would be rounded to a common one.
    return labelled_table(frame.to_numpy(dtype=None if frame.dtypes.nunique() == 1 else object), index, names)


def _frame_arcs(frame: Any, names: list[str], weight: str | None) -> Arcs:
    sample = [[str(cell) for cell in row] for row in frame.head(20).itertuples(index=False)]
    chosen = choose_columns(names, len(names), sample, weight)
    ends = frame.iloc[:, list(chosen.ends)]
    if ends.isna().any(axis=None):
        raise InputError(f"row {ends.index[ends.isna().any(axis=1)][0]!r} of the edge list lacks a vertex")
    codes, distinct = sys.modules["pandas"].factorize(ends.to_numpy(dtype=object).T.ravel())
    rows, labels = index_labels(codes, [str(label) for label in distinct])
    weights = None if chosen.weight is None else frame.iloc[:, chosen.weight].to_numpy()
    return Arcs(rows[: len(frame)], rows[len(frame) :], weights, labels, chosen.notes)
