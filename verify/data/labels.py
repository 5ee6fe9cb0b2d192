"""Vertex labels: int64 where every one is an integer in its usual spelling, and the text as typed otherwise."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from verify.data.forms import Table
from verify.errors import InputError
from verify.instance import Array

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def typed_labels(texts: list[str]) -> Array:
    """
    >>> typed_labels(["7", "-1"]).tolist(), typed_labels(["7", "007"]).tolist()
    ([7, -1], ['7', '007'])
    """
    if all(map(INTEGER.fullmatch, texts)):
        numbers = list(map(int, texts))
        if max(map(abs, numbers), default=0) < 2**63:
            return np.array(numbers, dtype=np.int64)
    return np.array(texts, dtype=object)


def distinct_labels(names: Iterable[object]) -> Array:
    """One label for each vertex, in the order given."""
    texts = list(map(str, names))
    if len(set(texts)) < len(texts):
        raise InputError(f"two vertices have the label {Counter(texts).most_common(1)[0][0]!r}")
    return typed_labels(texts)


def counts_up(texts: list[str]) -> bool:
    """Whether the labels only number the rows, from 0 or from 1."""
    return any(texts == list(map(str, range(first, first + len(texts)))) for first in (0, 1))


def labelled_table(values: Array, rows: list[str] | None, columns: list[str] | None) -> Table:
    """A square table with labels on either side or both, its columns put in the order of its rows."""
    if rows and columns and set(rows).isdisjoint(columns) and (counts_up(rows) != counts_up(columns)):
        rows, columns = (None, columns) if counts_up(rows) else (rows, None)
    names = rows or columns
    labels = None if names is None else distinct_labels(names)
    if rows is None or columns is None or rows == columns:
        return Table(values, labels)
    position = {label: index for index, label in enumerate(columns)}
    for label in rows:
        if label not in position:
            raise InputError(f"the matrix has a row labelled {label!r}, but no such column: their labels must agree")
    order = [position[label] for label in rows]
    return Table(values[:, order], labels, ["The columns were put in the order of the rows."])


def index_labels(codes: Array, texts: list[str]) -> tuple[Array, Array]:
    """Number the vertices of an edge list in the order of their labels. Gives the row of each code, and the labels."""
    labels = typed_labels(texts)
    if labels.dtype != object:
        labels, rows = np.unique(labels, return_inverse=True)
    else:
        labels = np.array(sorted(set(texts)), dtype=object)
        row_of = dict(zip(labels.tolist(), range(len(labels)), strict=True))
        rows = np.fromiter(map(row_of.__getitem__, texts), np.int32, len(texts))
    return rows.astype(np.int32)[codes], labels
