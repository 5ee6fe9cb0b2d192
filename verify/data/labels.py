"""Vertex labels: int64 where every one is an integer in its usual spelling, and the text as typed otherwise."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from verify.data.forms import Table
from verify.errors import InputError
from verify.instance import Array

_TOTALS = ("total", "totals", "grand total", "sum", "all")
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad]")
_WHOLE_FLOAT = re.compile(r"-?[0-9]{1,15}\.0+|-?[0-9](\.[0-9]+)?[eE]\+[0-9]{2}")


def appearance(label: str) -> str:
    """One spelling for labels that a reader takes for the same: in accents, kinds of space, or 1.0 for 1.

    >>> appearance("Zoe\\u0308") == "Zo\\u00eb", appearance("1.20e+01"), appearance("007")
    (True, '12', '007')
    """
    if not label.isascii():
        return re.sub(r"\s", " ", _INVISIBLE.sub("", unicodedata.normalize("NFC", label)))
    whole = _WHOLE_FLOAT.fullmatch(label) and float(label).is_integer() and abs(float(label)) < 2**53
    return str(int(float(label))) if whole else label


def respelled(labels: list[str], known: list[str]) -> list[str]:
    """``labels``, with any that is not ``known`` replaced by the only known one that looks the same."""
    exact = set(known)
    if exact.issuperset(labels):
        return labels
    alike: dict[str, str | None] = {}
    for label in known:
        look = appearance(label)
        alike[look] = None if look in alike else label
    return [label if label in exact else alike.get(appearance(label)) or label for label in labels]


def typed_labels(texts: list[str]) -> Array:
    """The labels as int64 if each is an integer in its usual spelling, and otherwise as text.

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
    if names and len(names) > 2 and names[-1].lower() in _TOTALS and _ends_with_sums(values):
        raise InputError(f"the last row, {names[-1]!r}, holds the totals of the others: remove it and its column")
    if rows is None or columns is None or rows == columns:
        return Table(values, labels)
    position = {label: index for index, label in enumerate(respelled(columns, rows))}
    for label in rows:
        if label not in position:
            raise InputError(f"the matrix has a row labelled {label!r}, but no such column: their labels must agree")
    order = [position[label] for label in rows]
    notes = [] if order == sorted(order) else ["The columns were put in the order of the rows."]
    return Table(values[:, order], labels, notes)


def _ends_with_sums(values: Array) -> bool:
    return values.dtype.kind in "iuf" and np.allclose(values[:-1, :-1].sum(axis=0), values[-1, :-1], rtol=0.01, atol=0)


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
