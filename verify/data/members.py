"""Communities and partitions, from files or from Python objects, as rows of an instance."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from verify.data.forms import counted
from verify.errors import InputError
from verify.instance import Array, Instance

_HEADING = re.compile(r"(labels?|vertex|vertices|nodes?|names?|ids?|members?|community|x)([ _]?(id|name|label))?", re.I)
_WHOLE_FLOAT = re.compile(r"-?[0-9]{1,15}\.0|-?[0-9]\.[0-9]{6,}e\+[0-9]{2}")


def community_rows(instance: Instance, community: Any) -> Array:
    """The sorted rows of a community: a file of labels, the labels themselves, or a boolean mask of the rows."""
    if isinstance(community, str | os.PathLike):
        from verify.data.formats import text_of
        from verify.data.text import naming

        with naming(community):
            return community_rows(instance, _listed_labels(text_of(Path(community)), instance))
    labels = _items(community, "a community is a file's path or a list of labels")
    if not labels:
        raise InputError("the community is empty")
    if all(isinstance(label, bool | np.bool_) for label in labels):
        if len(labels) != instance.n or not any(labels):
            raise InputError(f"a community's mask needs one entry for each of {instance.n} rows, and one that is true")
        return np.flatnonzero(labels)
    return np.sort(_rows(instance, labels))


def partition_blocks(instance: Instance, partition: Any) -> Array:
    """The block of each row, numbered from 0 in the order of the blocks' first rows.

    The partition is a file of ``label block`` lines, lists of labels, a mapping from labels to blocks, or the block
    of each row.
    """
    if isinstance(partition, str | os.PathLike):
        from verify.data.formats import text_of
        from verify.data.text import naming

        with naming(partition):
            return _blocks(instance, _listed_pairs(text_of(Path(partition)), instance))
    if hasattr(partition, "items"):
        return _blocks(instance, list(partition.items()))
    parts = _items(partition, "a partition is a file's path, lists of labels, or a mapping from labels to blocks")
    if all(map(_is_collection, parts)):
        return _blocks(instance, [(label, block) for block, part in enumerate(parts) for label in part])
    if len(parts) != instance.n or any(map(_is_collection, parts)):
        raise InputError(f"a partition given as one list needs a block for each of the {instance.n} rows")
    return _blocks(instance, list(zip(instance.labels.tolist(), parts, strict=True)))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _items(collection: Any, expected: str) -> list[Any]:
    if not _is_collection(collection):
        raise InputError(f"{expected}, not {collection!r}")
    return list(collection.tolist() if isinstance(collection, np.ndarray) else collection)


def _rows(instance: Instance, labels: list[Any]) -> Array:
    if instance.labels.dtype == object:
        return instance.rows_of(labels)
    if not all(type(label) is int for label in labels):
        labels = [_as_integer(str(label)) for label in labels]
    # Rows that are numbered in order need no table of all labels.
    first = int(instance.labels[0])
    if all(type(label) is int and 0 <= label - first < instance.n for label in labels):
        rows = np.array(labels, dtype=np.int64) - first
        if len(set(labels)) == len(labels) and instance.labels[rows].tolist() == labels:
            return rows
    return instance.rows_of(labels)


def _as_integer(text: str) -> str:
    """An integer that was written as a float, as ``numpy.savetxt`` does, in its usual spelling."""
    whole = _WHOLE_FLOAT.fullmatch(text) and float(text).is_integer() and abs(float(text)) < 2**53
    return str(int(float(text))) if whole else text


def _blocks(instance: Instance, pairs: list[tuple[Any, Any]]) -> Array:
    if any(_is_collection(block) for _, block in pairs):
        raise InputError("a partition given as a mapping goes from each label to its block")
    rows = _rows(instance, [label for label, _ in pairs])
    if len(rows) < instance.n:
        missing = instance.labels_of(np.setdiff1d(np.arange(instance.n), rows))
        raise InputError(f"the partition leaves out {counted(len(missing), 'label')}, such as {missing[0]!r}")
    names = [str(pairs[index][1]) for index in np.argsort(rows).tolist()]
    sizes = Counter(names)
    if len(set(sizes.values())) > 1:
        listed = ", ".join(str(sizes[name]) for name in sorted(sizes, key=lambda name: (len(name), name))[:50])
        raise InputError(f"the blocks must be of equal size, and their sizes are {listed}{', ...' * (len(sizes) > 50)}")
    number = {name: index for index, name in enumerate(sizes)}
    return np.array([number[name] for name in names], dtype=np.int64)


def _split_lines(text: str, known: set[str]) -> list[tuple[Any, list[str]]]:
    """Each line with its cells. A line that opens with # or % is a comment, unless it opens with a label."""
    from verify.data.text import content_lines

    split = []
    for line in content_lines(text):
        whole = line.text
        if whole.startswith(("#", "%")) and whole not in known and re.split(r"[\s,;]", whole)[0] not in known:
            continue
        bare = re.sub(r'"[^"]*"', "", whole)
        delimiter = next((mark for mark in "\t;," if mark in bare), None)
        if cells := [cell for cell in line.cells(delimiter) if cell]:
            split.append((line, cells))
    return split


def _listed_labels(text: str, instance: Instance) -> list[str]:
    known = set(map(str, instance.labels.tolist()))
    lines = _split_lines(text, known)
    if lines and lines[0][0].text not in known:
        heading = " ".join(lines[0][1])
        lines = lines[1:] if _HEADING.fullmatch(heading) and not known.issuperset(lines[0][1]) else lines
    if len(lines) == 1:
        return _labels_on_one_line(*lines[0], known)
    labels = []
    for line, cells in lines:
        # The spaces in a label, with no other delimiter on its line, are part of it.
        label = line.text if line.text in known else cells[0] if len(cells) == 1 else None
        if label is None and known.issuperset(cells):
            raise InputError(f"{line.quoted()} has several labels: list one on each line, or all on one line")
        labels.append(label or line.text)
    return labels


def _labels_on_one_line(line: Any, cells: list[str], known: set[str]) -> list[str]:
    if line.text in known:
        if len(cells) > 1 and known.issuperset(cells):
            raise InputError(f"{line.quoted()} could be one label or several: quote it, or list one on each line")
        return [line.text]
    if not known.issuperset(cells) and line.text[0] + line.text[-1] in ("[]", "{}"):  # As Python prints a list.
        return _listed_labels_of_literal(line.text)
    return [
        part for cell in cells for part in ([cell] if cell in known or not known >= {*cell.split()} else cell.split())
    ]


def _listed_labels_of_literal(text: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""", text[1:-1])]


def _listed_pairs(text: str, instance: Instance) -> list[tuple[str, str]]:
    known = set(map(str, instance.labels.tolist()))
    lines = _split_lines(text, known)
    for line, cells in lines:
        spaced = line.text.rsplit(None, 1)
        if len(spaced) == 2 and spaced[0] in known and (len(cells) != 2 or cells[0] not in known):
            cells[:] = spaced
    # Lines above a full list are a title or a header, unless they put something in one of its blocks.
    extra = max(0, len(lines) - instance.n)
    blocks = {cells[-1] for _, cells in lines[extra:]}
    if not any(cells[0] in known or (len(cells) == 2 and cells[1] in blocks) for _, cells in lines[:extra]):
        lines = lines[extra:]
    if lines and lines[0][1][0] not in known and _HEADING.fullmatch(lines[0][1][0]):
        lines = lines[1:]
    for line, cells in lines:
        if len(cells) != 2:
            raise InputError(f"{line.quoted()} should hold a label and its block")
    return [(cells[0], cells[1]) for _, cells in lines]
