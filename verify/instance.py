"""The data that a claim is about: one symmetric matrix, with its labels and how it was read."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.arrays import Floats, Integers, Labels, Rows, frozen, row_blocks
from verify.decimals import are_binary, decimal_places, whole_numbers
from verify.errors import InputError
from verify.limits import require_dense

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Label = int | str


def with_entries(matrix: Floats | csr_array, entries: Floats) -> Any:
    """A matrix with other entries in the same places. A sparse one shares the index arrays."""
    if isinstance(matrix, np.ndarray):
        return entries
    return type(matrix)((entries, matrix.indices, matrix.indptr), shape=matrix.shape)


def _frozen_matrix(matrix: Floats | csr_array) -> Floats | csr_array:
    if isinstance(matrix, np.ndarray):
        return frozen(matrix)
    return type(matrix)(tuple(map(frozen, (matrix.data, matrix.indices, matrix.indptr))), shape=matrix.shape)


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
    """A weighted graph as ``verify.load`` gives it. It is a value: it has its own arrays, and they are read-only.

    Attributes:
        matrix: The paper's L: float64, finite, exactly symmetric, with a zero diagonal. Either a C-ordered
            array, or a CSR array with sorted indices and no stored zeros.
        labels: One distinct label for each row: an int64 array, or an object array of strings.
        format: The format that was read.
        notes: What reading dropped, merged or assumed.
        options: The reading options that were given, as text.
        source: The path that was read, if any.
        community: The rows of a generated case's community, in increasing order.
        partition: The block of each row of a generated case, numbered from 0.
        model: The model of a generated case.
        row_count: For bipartite data, how many vertices are on the first side. They come first.
        samples: For correlations, the standardised table behind them: one row for each vertex.
        places: ``matrix`` is the user's weights times ten to this power. It is 0 in all data as read.
    """

    matrix: Floats | csr_array
    labels: Labels
    format: str = "array"
    notes: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    source: str | None = None
    community: Rows | None = None
    partition: Rows | None = None
    model: Model | None = None
    row_count: int | None = None
    samples: Floats | None = None
    places: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", _frozen_matrix(self.matrix))
        object.__setattr__(self, "options", dict(self.options))
        for name in ("labels", "community", "partition", "samples"):
            if (array := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen(np.asarray(array)))

    def __repr__(self) -> str:
        return f"Instance(n={self.n}, format={self.format!r})"

    @property
    def n(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @property
    def unit(self) -> Fraction:
        """What an entry of 1 weighs in the user's data."""
        return Fraction(1, 10**self.places)

    @property
    def entries(self) -> Floats:
        """The stored numbers, whatever the storage."""
        return self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.data

    @property
    def in_whole_numbers(self) -> Instance:
        """The weights that claims are about: whole multiples where they are typed decimals, and else the floats."""
        return self._decimals or self

    @cached_property
    def _decimals(self) -> Instance | None:
        places = None if self.places else decimal_places(self.entries)
        whole = self._times_ten_to(places) if places else None
        return None if whole is None or are_binary(whole.entries, whole.places) else whole

    def times_ten_to(self, places: int) -> Instance | None:
        """The weights as whole multiples of 10^-places, if they are such decimals."""
        return self._times_ten_to(places) if decimal_places(self.entries, places) == places else None

    def _times_ten_to(self, places: int) -> Instance:
        whole = whole_numbers(self.entries, places)
        matrix = with_entries(self.matrix, whole)
        model, scale = self.model, float(10**places)
        model = model and replace(model, alpha=model.alpha * scale, beta=model.beta * scale)
        return replace(self, matrix=matrix, model=model, places=places)

    @cached_property
    def dense(self) -> Floats:
        """The matrix as an array, refused past the dense limit."""
        if isinstance(self.matrix, np.ndarray):
            return self.matrix
        require_dense(self.n)
        dense: Floats = self.matrix.toarray()
        dense.setflags(write=False)
        return dense

    @cached_property
    def sparse(self) -> csr_array:
        """The matrix as a CSR array."""
        from scipy.sparse import csr_array

        return self.matrix if self.is_sparse else _frozen_matrix(csr_array(self.matrix))

    def block(self, rows: Rows, columns: Rows) -> Floats:
        """A fresh dense copy of the given rows and columns."""
        if not isinstance(self.matrix, np.ndarray):
            return np.asarray(self.matrix[rows][:, columns].toarray())
        block = np.empty((len(rows), len(columns)))
        for run in row_blocks(len(rows), self.n):
            self.matrix[rows[run]].take(columns, axis=1, out=block[run], mode="clip")
        return block

    def upper_nonzeros(self) -> Iterator[tuple[Integers, Integers, Floats]]:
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

    def labels_of(self, rows: Rows) -> list[Label]:
        return list(self.labels[rows].tolist())

    def rows_of(self, labels: Iterable[object]) -> Rows:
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
