"""The data that a claim is about: one symmetric matrix, with its labels and how it was read."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.limits import require_dense

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]
Label = int | str

_BLOCK_ENTRIES = 2**16


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Split ``rows`` into runs whose entries fit in the processor's cache."""
    height = max(1, _BLOCK_ENTRIES // max(1, columns))
    for start in range(0, rows, height):
        yield slice(start, min(start + height, rows))


def complement(members: Array, n: int) -> Array:
    """The vertices outside ``members``, in increasing order."""
    outside = np.ones(n, dtype=bool)
    outside[members] = False
    return np.flatnonzero(outside)


def rows_by_block(blocks: Array) -> Array:
    """The rows of each block of an equal-size partition, from the block of each row."""
    return np.argsort(blocks, kind="stable").reshape(blocks.max() + 1, -1)


@dataclass(frozen=True)
class Model:
    """The random model behind a generated case.

    ``alpha`` and ``beta`` are the means of an entry inside and outside the community.
    """

    name: str
    alpha: float
    beta: float
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """A weighted graph as ``verify.load`` gives it.

    Attributes:
        matrix: The paper's L: float64, finite, exactly symmetric, with a zero diagonal. Either a C-ordered
            array, or a CSR array with sorted indices and no stored zeros. It is never written to.
        labels: One distinct label for each row: an int64 array, or an object array of strings.
        format: The format that was read.
        notes: What reading dropped, merged or assumed.
        options: The reading options that were given (``format``, ``weight``, ``symmetrize``).
        source: The path that was read, if any.
        community: The rows of a generated case's community, in increasing order.
        partition: The block of each row of a generated case, numbered from 0.
        model: The model of a generated case.
    """

    matrix: Array | csr_array
    labels: Array
    format: str = "array"
    notes: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    source: str | None = None
    community: Array | None = None
    partition: Array | None = None
    model: Model | None = None

    def __repr__(self) -> str:
        return f"Instance(n={self.n}, format={self.format!r})"

    @property
    def n(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @cached_property
    def dense(self) -> Array:
        """The matrix as an array, refused past the dense limit."""
        if isinstance(self.matrix, np.ndarray):
            return self.matrix
        require_dense(self.n)
        return np.asarray(self.matrix.toarray())

    @cached_property
    def sparse(self) -> csr_array:
        """The matrix as a CSR array."""
        from scipy.sparse import csr_array

        return self.matrix if self.is_sparse else csr_array(self.matrix)

    def block(self, rows: Array, columns: Array) -> Array:
        """A fresh dense copy of the given rows and columns."""
        if not isinstance(self.matrix, np.ndarray):
            return np.asarray(self.matrix[rows][:, columns].toarray())
        block = np.empty((len(rows), len(columns)))
        for run in row_blocks(len(rows), self.n):
            self.matrix[rows[run]].take(columns, axis=1, out=block[run], mode="clip")
        return block

    def upper_nonzeros(self) -> Iterator[tuple[Array, Array, Array]]:
        """The nonzeros above the diagonal, for runs of rows: how many each row has, their columns, their weights."""
        matrix, n = self.matrix, self.n
        if isinstance(matrix, np.ndarray):
            for run in row_blocks(n, n):
                part, columns = matrix[run, run.start :], np.arange(run.start, n, dtype=np.uint32)
                kept = (part != 0) & (columns > columns[: len(part), None])
                yield np.count_nonzero(kept, axis=1), np.broadcast_to(columns, kept.shape)[kept], part[kept]
            return
        for run in row_blocks(n, matrix.nnz // max(1, n)):
            starts = matrix.indptr[run.start : run.stop + 1]
            rows = np.repeat(np.arange(run.start, run.stop), np.diff(starts))
            columns, weights = matrix.indices[starts[0] : starts[-1]], matrix.data[starts[0] : starts[-1]]
            kept = columns > rows
            yield np.bincount(rows[kept] - run.start, minlength=len(starts) - 1), columns[kept], weights[kept]

    @cached_property
    def edges(self) -> int:
        """The number of unordered pairs of nonzero weight."""
        matrix = self.matrix
        return int(np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz) // 2

    @cached_property
    def digest(self) -> str:
        """The SHA-256 hash of n and the nonzeros above the diagonal, as docs/proof-format.md defines it."""
        streams = [hashlib.sha256() for _ in range(3)]
        for parts in self.upper_nonzeros():
            for stream, part, dtype in zip(streams, parts, ("<u4", "<u4", "<f8"), strict=True):
                stream.update(np.ascontiguousarray(part, dtype=dtype).data)
        return hashlib.sha256(self.n.to_bytes(8, "little") + b"".join(s.digest() for s in streams)).hexdigest()

    @cached_property
    def labels_digest(self) -> str:
        """The SHA-256 hash of the labels, as docs/proof-format.md defines it."""
        text = json.dumps(list(map(str, self.labels.tolist())), separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    def labels_of(self, rows: Array) -> list[Label]:
        return list(self.labels[rows].tolist())

    def labels_by_block(self, blocks: Array) -> list[list[Label]]:
        """The labels in each block of an equal-size partition, given as the block of each row."""
        return [self.labels_of(rows) for rows in rows_by_block(blocks)]

    def rows_of(self, labels: Iterable[object]) -> Array:
        """The rows that carry ``labels``, in the order given. Labels match as text, so 7 is "7" but not "007"."""
        row_of = dict(zip(map(str, self.labels.tolist()), range(self.n), strict=True))
        rows: dict[str, int] = {}
        for label in map(str, labels):
            if label not in row_of:
                examples = ", ".join(map(repr, self.labels[:3].tolist()))
                raise InputError(f"the data has no vertex labelled {label!r} (its labels start {examples})")
            if label in rows:
                raise InputError(f"the label {label!r} is listed twice")
            rows[label] = row_of[label]
        return np.array(list(rows.values()), dtype=np.int64)
